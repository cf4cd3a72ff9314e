// The results that tau-bench's run.py saves: task_id, trial, reward, info and traj for each episode.
import { z } from 'zod';
import { jsonSchema } from '@/lib/core/json';
import type { Message } from '@/lib/core/transcript';
import type { Row } from '../tables/row';
import { conversationEvents, conversationSchema } from './chat';
import { NO_USAGE, type Result } from './result';
import { shaped } from './shape';
import { readDecimal, readLabel } from './values';

const label = jsonSchema.transform((value) => readLabel(value)).pipe(z.string());

const episodeSchema = z.object({
  task_id: label,
  trial: label.optional(),
  reward: jsonSchema.transform(readDecimal).pipe(z.number().nullable()),
  traj: conversationSchema,
  info: z.object({
    task: z
      .object({
        instruction: z.string().default(''),
        user_id: jsonSchema.default(null),
        actions: jsonSchema.default([]),
        outputs: jsonSchema.default([]),
      })
      .nullish(),
    reward_info: z.unknown().optional(),
    error: z.string().nullish(),
  }),
});

export const TAU_COLUMNS = {
  task: 'task_id',
  trial: 'trial',
  reward: 'reward',
  prompt: 'info.task.instruction',
  messages: 'traj',
};

export function isTauBench(names: string[]): boolean {
  return ['task_id', 'reward', 'info', 'traj'].every((name) => names.includes(name));
}

/** run.py writes STRATEGY-MODEL-TEMPERATURE_range_….json, and the published files are MODEL-DOMAIN.json. */
export function modelInName(fileName: string): string | undefined {
  const stem = fileName.replace(/^.*[\\/]/, '').replace(/\.jsonl?(\.gz)?$/i, '');
  const [, ran] = /^(?:tool-calling|act|react|few-shot)-(.+)-[\d.]+_range_/.exec(stem) ?? [];
  return ran ?? /^(.+)-(?:airline|retail)$/.exec(stem)?.[1];
}

function withToolError(message: Message): Message {
  if (message.role !== 'tool') return message;
  if (message.content.startsWith('Unknown action')) return { ...message, error: 'bad_call' };
  return message.content.startsWith('Error:') ? { ...message, error: 'failed' } : message;
}

export function readEpisode({ place, values }: Row): Result {
  const { task_id, trial, reward, traj, info } = shaped(episodeSchema, values, place, 'tau-bench');
  const { task } = info;
  return {
    place,
    model: null,
    task: {
      id: task_id,
      prompt: task?.instruction ?? '',
      answer: task ? { actions: task.actions, outputs: task.outputs } : null,
      metadata: task ? { user_id: task.user_id } : {},
      group: null,
    },
    trial: trial ?? null,
    // run.py writes a reward of 0 for an exception, which is not the agent's doing.
    outcome:
      reward === null || typeof info.error === 'string'
        ? { reward: null, kind: 'provider', message: info.error || 'The file gives no reward for this trial.' }
        : { reward, scores: [] },
    events: conversationEvents(traj.map(withToolError)),
    // An episode that runs out of steps is never evaluated.
    stopReason: info.reward_info === null ? 'turn_limit' : info.error ? null : 'finished',
    // The one cost that the file has is the simulated user's.
    usage: NO_USAGE,
  };
}
