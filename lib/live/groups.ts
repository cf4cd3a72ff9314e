// Groups of rollouts against a trainer's endpoint: ordinary episodes and gradings, handed back instead of stored.
import {
  REWARD_LIMITS,
  type Group,
  type GroupRollout,
  type GroupsRequest,
  type PlayedGroups,
  type RewardResult,
} from '@/lib/core/api/rewards';
import { HubError } from '@/lib/core/errors';
import type { ToolSpec, TurnTokens } from '@/lib/core/model';
import type { Task } from '@/lib/core/task';
import { messagesOf, stopReasonOf, type TranscriptEvent } from '@/lib/core/transcript';
import { driverOf, type Actor } from '@/lib/engine/drivers/agent';
import { toolSpecsOf } from '@/lib/engine/drivers/playable';
import { memoryJournal } from '@/lib/engine/journal';
import type { Players } from '@/lib/engine/players';
import { playRollout } from '@/lib/engine/rollout';
import { advantagesOf } from '@/lib/stats/advantages';
import { failed, Failures } from './failures';
import { inLanes } from './lanes';
import type { BatchContext } from './scoring';
import { streamTasks } from './streams';

const NO_TOKENS: TurnTokens = { promptTokenIds: null, tokenIds: null, logprobs: null, tokens: null };

type Played = Omit<GroupRollout, 'advantage'>;
type Plan = Pick<GroupsRequest, 'size' | 'seed' | 'advantage' | 'tokens' | 'concurrency'> & { ids: readonly string[] };

/** Each reply is one step of the episode, so `kept` follows the agent's messages one for one. */
function keepingTokens(agent: Actor, kept: TurnTokens[]): Actor {
  if (agent.kind !== 'model') return agent;
  return {
    ...agent,
    async model(request, msLeft) {
      const result = await agent.model({ ...request, tokens: true }, msLeft);
      if (result.kind === 'reply') kept.push(result.tokens ?? NO_TOKENS);
      return result;
    },
  };
}

function experienceOf(events: readonly TranscriptEvent[], kept: TurnTokens[]): Omit<Played, keyof RewardResult> {
  const turns: Played['turns'] = [];
  let message = 0;
  let costUsd: number | null = 0;
  for (const event of events) {
    const last = turns.at(-1);
    if (event.type === 'reward' && last) last.reward = (last.reward ?? 0) + event.value;
    if (event.type === 'call') costUsd = costUsd === null || event.costUsd === null ? null : costUsd + event.costUsd;
    if (event.type !== 'message') continue;
    if (event.message.role === 'assistant' && !event.given) {
      turns.push({ message, reward: null, ...(kept[turns.length] ?? NO_TOKENS) });
    }
    message += 1;
  }
  const messages = messagesOf(events).map((each) =>
    each.role === 'assistant' ? { ...each, providerState: undefined } : each,
  );
  return { messages, turns, costUsd };
}

export async function playGroups(
  { ids, size, seed, advantage, tokens, concurrency }: Plan,
  { taskOf, players, onBug, ...context }: BatchContext & { players: Players },
): Promise<PlayedGroups> {
  const { definition, signal } = context;
  const failures = new Failures(signal, onBug);
  const fromStream = streamTasks(ids, context);
  const tools = new Map<string, ToolSpec[]>();
  let begun = 0;
  let room = REWARD_LIMITS.replyMegabytes * 1024 * 1024;

  function requireRoom(): void {
    if (room >= 0) return;
    const message = `A reply holds ${REWARD_LIMITS.replyMegabytes} MB of transcripts and tokens. Ask for fewer groups at once.`;
    throw new HubError('too_large', message);
  }

  /** The place in the whole request is the trial, so that a task that is named twice is not sampled alike. */
  async function play(id: string, place: number): Promise<Played> {
    const journal = memoryJournal();
    const kept: TurnTokens[] = [];
    try {
      if (failures.halted) throw failures.halted;
      requireRoom();
      const task: Task = taskOf(id, undefined) ?? (await fromStream(id));
      const { agent, ...others } = players.seat(journal, signal);
      const drive = driverOf(tokens ? keepingTokens(agent, kept) : agent, definition, task, place + 1);
      begun += 1;
      const { events, grade } = await playRollout(
        task,
        (episode) => {
          tools.set(id, toolSpecsOf(episode));
          return drive(episode);
        },
        { ...context, ...others, harness: players.harness, journal, seed },
      );
      const played = { ...grade, stopReason: stopReasonOf(events), error: null, ...experienceOf(events, kept) };
      room -= JSON.stringify(played).length;
      requireRoom();
      return played;
    } catch (error) {
      const { costUsd, messages } = experienceOf(journal.events, []);
      return { ...failed(failures.of(error)), messages: room < 0 ? [] : messages, turns: [], costUsd };
    }
  }

  const places = ids.flatMap((id) => Array.from({ length: size }, () => id));
  const played = await inLanes(places, { lanes: concurrency, signal }, play);
  const groups = ids.map((task, index): Group => {
    const own = played.slice(index * size, (index + 1) * size);
    const rewards = own.map(({ reward }) => reward);
    const { advantages, ...summary } = advantagesOf(rewards, advantage);
    return {
      task,
      ...summary,
      errored: rewards.filter((reward) => reward === null).length,
      tools: tools.get(task) ?? [],
      rollouts: own.map((rollout, at) => ({ advantage: advantages[at] ?? null, ...rollout })),
    };
  });
  const { halted } = failures;
  return { groups, begun, halted: halted && { reason: halted.reason, message: halted.message } };
}
