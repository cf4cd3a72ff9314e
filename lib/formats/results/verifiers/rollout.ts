// One rollout of verifiers as ours: a row of the older API, an episode of v1, or either as it is uploaded.
import { isExactNumber, isJsonObject, jsonText, type Json } from '@/lib/core/json';
import type { Score } from '@/lib/core/outcome';
import type { Prompt } from '@/lib/core/task';
import type { Message, TranscriptEvent } from '@/lib/core/transcript';
import type { Place, Values } from '../../tables/row';
import { conversationEvents } from '../chat';
import { malformed, MAX_TOKENS, type Result } from '../result';
import { shaped } from '../shape';
import { readDecimal, readReward } from '../values';
import { endingOf, type Ending } from './ending';
import { episodeSchema, sampleSchema, taskDataSchema, type SavedUsage, type Timing, type Trace } from './schemas';

const TOOL = 'verifiers';
const NOT_A_METRIC = /^(id|example_id|rollout_number|answer|reward|score|(generation|scoring|total)_ms)$/;
const UNEXPLAINED = { type: 'Error', message: 'verifiers marks the episode as failed, and gives no cause.' };

function sum(numbers: (number | null)[]): number {
  return numbers.reduce<number>((total, one) => total + (one ?? 0), 0);
}

function scoreOf(name: string, value: number, weight: number, answer: Json = null): Score {
  const explanation = `The package ${weight === 0 ? 'measured' : 'scored it'} ${value}.`;
  return { name, value, weight, extracted: null, target: jsonText(answer) || null, explanation, mark: null };
}

function metricScores(metrics: Record<string, number | null> | null | undefined): Score[] {
  return Object.entries(metrics ?? {}).flatMap(([name, value]) => (value === null ? [] : scoreOf(name, value, 0)));
}

/** Before it had `metrics`, verifiers wrote each as a column. */
function metricColumns(values: Values): Record<string, number | null> {
  const numbers = Object.entries(values).filter(
    ([name, value]) => (typeof value === 'number' || isExactNumber(value)) && !NOT_A_METRIC.test(name),
  );
  return Object.fromEntries(numbers.map(([name, value]) => [name, readDecimal(value) ?? null]));
}

function usageOf(calls: SavedUsage[], timing: Timing, place: Place): Result['usage'] {
  function count(numbers: (number | null)[]): number {
    const total = Math.round(sum(numbers));
    if (total >= 0 && total <= MAX_TOKENS) return total;
    throw malformed({ ...place, message: `A rollout cannot have used ${total} tokens.`, fix: 'Correct its usage.' });
  }
  const span = timing?.agent ?? timing?.generation;
  const seconds = span?.start && span.end ? span.end - span.start : (timing?.generation_ms ?? 0) / 1000;
  return {
    // v1's prompt_tokens leaves out what was read from a cache.
    inputTokens: count(calls.map((one) => one.input_tokens ?? sum([one.prompt_tokens, one.cached_input_tokens]))),
    outputTokens: count(calls.map((one) => one.output_tokens ?? one.completion_tokens)),
    costUsd:
      calls.length > 0 && calls.every(({ cost }) => cost !== null && cost >= 0)
        ? sum(calls.map(({ cost }) => cost))
        : null,
    seconds: Math.max(0, seconds),
  };
}

/** verifiers leaves the tool's name off its result. */
function eventsOf(messages: Message[], given?: number): TranscriptEvent[] {
  const calls = messages.flatMap((one) => (one.role === 'assistant' ? (one.toolCalls ?? []) : []));
  const names = new Map(calls.map(({ id, name }) => [id, name]));
  const named = messages.map((one) =>
    one.role === 'tool' && !one.name ? { ...one, name: names.get(one.callId) ?? '' } : one,
  );
  return conversationEvents(named, given);
}

function promptOf(messages: Message[]): Prompt {
  const turns = messages.flatMap(({ role, content }) => (role === 'tool' ? [] : [{ role, content }]));
  const [first] = turns;
  return turns.length > 1 || (first && first.role !== 'user') ? turns : (first?.content ?? '');
}

function taskOf(data: Values, place: Place): Result['task'] {
  const { idx, prompt } = shaped(taskDataSchema, data, place, TOOL);
  return { id: idx, prompt: promptOf(prompt), answer: data.answer ?? null, metadata: {}, group: null };
}

function concluded(ending: Ending, reward: number | null, scores: Score[]): Pick<Result, 'outcome' | 'stopReason'> {
  if ('kind' in ending) return { outcome: { reward: null, ...ending }, stopReason: null };
  const unscored = {
    reward: null,
    kind: 'environment',
    message: 'The package gave no reward that is a number.',
  } as const;
  return { ...ending, outcome: reward === null ? unscored : { reward, scores } };
}

function readSample(values: Values, place: Place): Result {
  const sample = shaped(sampleSchema, values, place, TOOL);
  const { prompt, completion, error } = sample;
  // Prime's own SDK takes a score or a verdict in place of a reward.
  const reward = 'reward' in values ? sample.reward : (readReward(values.score ?? values.correct ?? null) ?? null);
  const id = sample.example_id ?? sample.id;
  const task = isJsonObject(sample.task)
    ? { ...taskOf(sample.task, place), id }
    : { id, prompt: promptOf(prompt), answer: sample.answer || null, metadata: {}, group: null };
  const turns = completion.filter(({ role }) => role === 'assistant').length;
  const ending = endingOf(error, sample.stop_condition, { turns, cut: sample.is_truncated ?? false });
  const metrics = sample.metrics ?? metricColumns(values);
  const scores = [scoreOf('reward', reward ?? 0, 1, task.answer), ...metricScores(metrics)];
  return {
    place,
    model: null,
    task,
    trial: sample.rollout_number,
    ...concluded(ending, reward, scores),
    // A flattened v1 trace has its prompt within the completion.
    events: eventsOf([...prompt, ...completion], prompt.length || undefined),
    usage: usageOf(
      sample.token_usage ? [sample.token_usage] : [],
      sample.timing ?? { generation_ms: sample.generation_ms },
      place,
    ),
  };
}

/** Messages form a tree, since a harness may rewrite its context. As in verifiers, the last branch is the transcript. */
function transcriptOf({ nodes }: Trace): TranscriptEvent[] {
  const branch: Trace['nodes'] = [];
  for (let at = nodes.length - 1, node = nodes[at]; node; node = nodes[at]) {
    branch.push(node);
    at = (node.parent ?? at) < at ? (node.parent ?? -1) : -1;
  }
  const firstReply = branch.reverse().findIndex(({ sampled }) => sampled);
  const messages = branch.map(({ message }) => message);
  return eventsOf(messages, firstReply === -1 ? undefined : firstReply);
}

/** verifiers stores no total: it is the weighted sum, and not our weighted mean. */
function rewardOf({ rewards }: Trace): number | null {
  const given = Object.values(rewards).flatMap((one) => one ?? []);
  if (given.some(({ score }) => score === null)) return null;
  return sum(given.map(({ score, weight }) => (score ?? 0) * (weight ?? 1)));
}

function traceScores(trace: Trace, answer: Json): Score[] {
  const late = trace.stop_condition === 'scoring_timeout';
  const rewards = Object.entries(trace.rewards).flatMap(([name, one]): Score[] => {
    if (one) return [scoreOf(name, one.score ?? 0, one.weight ?? 1, answer)];
    return late ? [{ ...scoreOf(name, 0, 1), explanation: 'Scoring ran out of time.', mark: 'time_cap' }] : [];
  });
  return [...rewards, ...metricScores(trace.metrics)];
}

/** Of several agents, the reward is the mean over the trainable ones, and the transcript that of the first. */
function readEpisode(values: Values, place: Place): Result {
  const { task: asked, ok, errors, traces } = shaped(episodeSchema, values, place, TOOL);
  const trainable = traces.filter(({ agent }) => agent?.trainable !== false);
  const counted = trainable.length > 0 ? trainable : traces;
  const [main] = counted;
  const task = taskOf((asked ?? main?.task)?.data ?? {}, place);

  // A trace keeps the errors of attempts that were retried, so only `ok` tells whether it failed.
  const broken = traces.find((trace) => trace.ok === false);
  const failed = ok === false || !main || (ok !== true && broken);
  const failure = failed ? (broken?.errors.at(-1) ?? errors.at(-1) ?? UNEXPLAINED) : null;
  const ending = endingOf(failure, main?.stop_condition, {
    turns: main?.calls.length ?? 0,
    cut: main?.calls.at(-1)?.finish_reason === 'length',
  });
  const rewards = counted.map(rewardOf);
  const scores = counted.flatMap((trace, index) =>
    traceScores(trace, task.answer).map((score) =>
      counted.length === 1
        ? score
        : { ...score, name: `${trace.agent?.name ?? index + 1}.${score.name}`, weight: score.weight / counted.length },
    ),
  );
  const calls = counted.flatMap((trace) => trace.calls.flatMap(({ usage }) => usage ?? []));
  return {
    place,
    model: main?.agent?.config?.model ?? main?.calls[0]?.model ?? null,
    task,
    trial: null,
    ...concluded(ending, !main || rewards.includes(null) ? null : sum(rewards) / rewards.length, scores),
    events: main ? transcriptOf(main) : [],
    usage: usageOf(calls, main?.timing, place),
  };
}

/** An upload carries the whole episode beside its flattened first trace, where that fits. */
function episodeIn(values: Values): Values | undefined {
  if (Array.isArray(values.traces)) return values;
  if (Array.isArray(values.nodes)) return { traces: [values] };
  const wrapped = isJsonObject(values.info) ? values.info.native_wrapper : undefined;
  return isJsonObject(wrapped) ? wrapped : undefined;
}

/**
 * Whether a row is one of verifiers', and not of a table that merely has some of the same columns. `vouched` is for a
 * row that has verifiers' metadata.json beside it.
 */
export function isRollout(values: Values, vouched = false): boolean {
  if (Array.isArray(values.traces)) return 'ok' in values || 'env' in values;
  if (Array.isArray(values.nodes)) return 'rewards' in values && 'task' in values;
  const has = (...names: string[]): boolean => names.every((name) => name in values);
  // A table's own column of models would be lost.
  if (!has('prompt', 'completion', 'reward') || has('model')) return false;
  if (has('example_id')) return vouched || ['timing', 'metrics', 'info', 'generation_ms'].some((name) => has(name));
  return has('id') && (vouched || has('generation_ms', 'scoring_ms'));
}

/** `values` come from `parseJson` or `JSON.parse`. Throws `invalid_results`, naming the field. */
export function readRollout(values: Values, place: Place): Result {
  const episode = episodeIn(values);
  return episode ? readEpisode(episode, place) : readSample(values, place);
}
