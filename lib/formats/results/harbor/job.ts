// A Harbor job's folder: one folder for each trial, with its result.json and its agent's trajectory.
import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { z } from 'zod';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { HubError } from '@/lib/core/errors';
import { mainReward } from '@/lib/core/harbor';
import type { Score } from '@/lib/core/outcome';
import { excerpt, storableText } from '@/lib/core/text';
import type { Message } from '@/lib/core/transcript';
import { byPath } from '../../bundle/digest';
import type { BundleFile } from '../../bundle/files';
import { decodeText } from '../../encoding';
import { conversationEvents } from '../chat';
import { malformed, MAX_TOKENS, tooLarge, type ReadOptions, type Result, type ResultFile } from '../result';
import { shaped } from '../shape';
import { HARBOR_ERROR_RULE, STOP_REASONS, voidingKind } from './errors';
import { stepMessages, trajectorySchema, type Trajectory } from './trajectory';

/** All that is read of a job. */
export const JOB_FILE = /(^|\/)(result\.json|agent\/trajectory[^/]*\.json)$/;

const MAX_SCORES = 100;

const label = z.string().min(1).max(256).transform(storableText);
const count = z.number().nonnegative().nullish();
const exceptionSchema = z.object({
  exception_type: z.string(),
  exception_message: z.string().default(''),
  policy_override: z.object({ has_valid_reward: z.boolean().nullish() }).nullish(),
});
const phaseSchema = z.object({
  agent_result: z.object({ n_input_tokens: count, n_output_tokens: count, cost_usd: count }).nullish(),
  agent_execution: z.object({ started_at: z.string().nullish(), finished_at: z.string().nullish() }).nullish(),
  exception_info: exceptionSchema.nullish(),
});
const trialSchema = phaseSchema.extend({
  task_name: label,
  trial_name: label,
  agent_info: z.object({ name: label, model_info: z.object({ name: label }).nullish() }),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number()).nullish() }).nullish(),
  step_results: z.array(phaseSchema.extend({ step_name: z.string() })).nullish(),
});
type Trial = z.infer<typeof trialSchema>;

type Files = ReadonlyMap<string, BundleFile>;

async function jsonOf({ path: file, size, location }: BundleFile): Promise<unknown> {
  if (size > IMPORT_LIMITS.sampleBytes) throw tooLarge({ file }, 'One file of a job', IMPORT_LIMITS.sampleBytes);
  const text = decodeText(await readFile(location));
  try {
    return JSON.parse(text);
  } catch {
    throw malformed({
      file,
      message: 'It is not JSON, or is cut short.',
      fix: 'Copy it again, once the job has finished.',
    });
  }
}

/** A trajectory that was cut at a summary names its continuation, which repeats what it copied. */
async function trajectoriesOf(files: Files, folders: string[], options: ReadOptions): Promise<Trajectory[]> {
  const found: Trajectory[] = [];
  for (const folder of folders) {
    const seen = new Set<BundleFile>();
    let file = files.get(posix.join(folder, 'agent/trajectory.json'));
    while (file && !seen.has(file)) {
      try {
        const trajectory = shaped(trajectorySchema, await jsonOf(file), { file: file.path }, 'an ATIF agent');
        const steps = trajectory.steps.filter((step) => seen.size === 0 || !step.is_copied_context);
        found.push({ ...trajectory, steps });
        seen.add(file);
        file = files.get(posix.join(folder, 'agent', trajectory.continued_trajectory_ref ?? ''));
      } catch (error) {
        // An agent that was killed leaves half a file, and its trial counts all the same.
        if (!(error instanceof HubError)) throw error;
        options.onWarning({
          file: file?.path,
          message: 'A trajectory is not valid ATIF, so its trial has no transcript of it.',
        });
        break;
      }
    }
  }
  return found;
}

function outcomeOf(
  trial: Trial,
  exceptions: z.infer<typeof exceptionSchema>[],
  scorer: string | undefined,
): Result['outcome'] {
  const rewards = trial.verifier_result?.rewards ?? {};
  const reward =
    scorer === undefined ? mainReward(rewards) : Object.hasOwn(rewards, scorer) ? (rewards[scorer] ?? null) : null;
  const voiding = exceptions.find(
    (each) => !(each.policy_override?.has_valid_reward ?? !voidingKind(each.exception_type)),
  );
  if (reward === null || voiding) {
    const cause = voiding ?? exceptions[0];
    const message = cause ? `${cause.exception_type}: ${cause.exception_message}` : 'The trial has no reward.';
    return {
      reward: null,
      kind: voidingKind(cause?.exception_type ?? '') ?? 'environment',
      message: storableText(message),
    };
  }
  const counted = scorer ?? ('reward' in rewards ? 'reward' : undefined);
  const explanation = storableText(
    exceptions.map((each) => `The trial ended with ${excerpt(each.exception_type, 100)}.`).join(' '),
  );
  const scores = Object.entries(rewards).map(([name, value]): Score => {
    const weight = counted === undefined || counted === name ? 1 : 0;
    return {
      name: storableText(excerpt(name, 100)),
      weight,
      value,
      extracted: null,
      target: null,
      explanation,
      mark: null,
    };
  });
  return { reward, scores: scores.slice(0, MAX_SCORES) };
}

function usageOf(phases: z.infer<typeof phaseSchema>[], trajectories: Trajectory[]): Result['usage'] {
  const total = (values: (number | null | undefined)[]): number | null =>
    values.some((value) => typeof value === 'number')
      ? values.reduce<number>((sum, value) => sum + (value ?? 0), 0)
      : null;
  const [own, final] = [phases.map((phase) => phase.agent_result), trajectories.at(-1)?.final_metrics];
  const tokens = (value: number | null | undefined): number => Math.min(Math.round(value ?? 0), MAX_TOKENS);
  const spans = phases.map(
    ({ agent_execution: span }) => Date.parse(span?.finished_at ?? '') - Date.parse(span?.started_at ?? ''),
  );
  return {
    inputTokens: tokens(total(own.map((each) => each?.n_input_tokens)) ?? final?.total_prompt_tokens),
    outputTokens: tokens(total(own.map((each) => each?.n_output_tokens)) ?? final?.total_completion_tokens),
    costUsd: total(own.map((each) => each?.cost_usd)) ?? final?.total_cost_usd ?? null,
    seconds: (total(spans.filter((ms) => ms > 0)) ?? 0) / 1000,
  };
}

async function readTrial(file: BundleFile, files: Files, options: ReadOptions): Promise<Result> {
  const place = { file: file.path };
  const trial = shaped(trialSchema, await jsonOf(file), place, 'Harbor');
  const steps = trial.step_results ?? [];
  const folder = posix.dirname(file.path);
  const folders = [folder, ...steps.map(({ step_name }) => posix.join(folder, 'steps', step_name))];
  const trajectories = await trajectoriesOf(files, folders, options);
  const messages: Message[] = trajectories.flatMap((trajectory) => trajectory.steps.flatMap(stepMessages));
  const exceptions = [trial, ...steps].flatMap(({ exception_info }) => exception_info ?? []);
  const outcome = outcomeOf(trial, exceptions, options.scorer);
  const { name: agent, model_info: model } = trial.agent_info;
  const stopped = exceptions.flatMap(({ exception_type }) => STOP_REASONS.get(exception_type) ?? []);
  return {
    place,
    // An agent moves a score as much as its model does.
    model: excerpt(model ? `${model.name} (${agent})` : agent, IMPORT_LIMITS.modelCharacters - 1),
    // The prompt is left out, since each agent wraps the instruction in words of its own.
    task: { id: trial.task_name.replace(/^[^/]+\/(?=.)/, ''), prompt: '', answer: null, metadata: {}, group: null },
    trial: trial.trial_name,
    outcome,
    events: conversationEvents(messages),
    stopReason: stopped[0] ?? (outcome.reward === null ? null : 'finished'),
    usage: usageOf(trial.agent_result ? [trial] : [trial, ...steps], trajectories),
  };
}

/** Null for a folder that holds no trial. A job's own result.json only sums its trials up, and is not read. */
export async function harborJob(all: BundleFile[], options: ReadOptions): Promise<ResultFile | null> {
  const files = new Map(all.map((file) => [file.path, file]));
  const trials: BundleFile[] = [];
  const damaged: HubError[] = [];
  const rewardNames = new Set<string>();
  let planned = 0;
  for (const file of all.filter(({ path }) => /^([^/]+\/){0,3}result\.json$/.test(path)).sort(byPath)) {
    // What an agent made may lie inside a trial, under any name.
    if (/(^|\/)(agent|artifacts|verifier)\//.test(file.path)) continue;
    const value = await jsonOf(file).catch((error: unknown) =>
      error instanceof HubError ? void damaged.push(error) : Promise.reject(error),
    );
    planned += z.object({ n_total_trials: z.number() }).safeParse(value).data?.n_total_trials ?? 0;
    if (!z.object({ trial_name: z.string() }).safeParse(value).success) continue;
    trials.push(file);
    for (const name of Object.keys(trialSchema.safeParse(value).data?.verifier_result?.rewards ?? {}))
      rewardNames.add(name);
  }
  if (trials.length === 0) return null;
  if (damaged[0]) throw damaged[0];
  const { scorer } = options;
  const names = excerpt([...rewardNames].join(', '), 300);
  if (scorer !== undefined && !rewardNames.has(scorer)) {
    throw HubError.of('invalid_request', [
      { field: 'scorer', message: `No trial has a reward "${scorer}".`, fix: `They have: ${names}.` },
    ]);
  }
  if (scorer === undefined && rewardNames.size > 1 && !rewardNames.has('reward')) {
    options.onWarning({
      message: `A trial's reward is the mean of its rewards (${names}).`,
      fix: 'To choose one, name it as the scorer.',
    });
  }
  if (planned > trials.length)
    options.onWarning({ message: `Only ${trials.length} of the job's ${planned} trials have a result.` });
  return {
    format: 'harbor',
    errorRule: HARBOR_ERROR_RULE,
    columns: {
      model: 'agent_info',
      task: 'task_name',
      trial: 'trial_name',
      reward: 'verifier_result.rewards',
      messages: 'agent/trajectory.json',
    },
    async *read() {
      for (const file of trials) yield readTrial(file, files, options);
    },
  };
}
