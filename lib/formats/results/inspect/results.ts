// An Inspect log as results: a sample is a task, and an epoch a trial.
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { HubError } from '@/lib/core/errors';
import { jsonText, nestsWithin } from '@/lib/core/json';
import { excerpt } from '@/lib/core/text';
import { LIMITS } from '../../limits';
import { malformed, NO_USAGE, type ReadOptions, type Result, type ResultFile } from '../result';
import { shaped } from '../shape';
import type { Log, Part } from './log';
import { attachmentResolver, eventsOf, promptOf, stopOf } from './messages';
import { headerSchema, sampleSchema, type Header, type LogUsage, type Sample } from './schemas';
import { claimFor, defaultScore, scoresOf } from './scores';

const PROVIDER_ERROR = /RateLimit|API\w*Error|BadRequest|Authentication|Overloaded|RetryError|ModelGenerate|Error code/;

function sampleOf({ place, value }: Part): Sample {
  return shaped(sampleSchema, value, place, 'Inspect');
}

function usageOf({ model_usage, output, working_time }: Sample): Result['usage'] {
  const calls = Object.values(model_usage ?? {});
  // Early logs have only the last reply's usage.
  if (calls.length === 0 && output?.usage) calls.push(output.usage);
  const sum = (value: (usage: LogUsage) => number): number => calls.reduce((total, one) => total + value(one), 0);
  // Older logs count cached tokens in input_tokens and newer ones do not; the total tells which.
  const input = (usage: LogUsage): number => {
    const [plain, cached] = [usage.input_tokens ?? 0, usage.input_tokens_cache_read ?? 0];
    const counted = usage.total_tokens === plain + (usage.output_tokens ?? 0);
    return counted ? plain : plain + cached + (usage.input_tokens_cache_write ?? 0);
  };
  const priced = calls.length > 0 && calls.every(({ total_cost }) => typeof total_cost === 'number');
  return {
    inputTokens: sum(input),
    outputTokens: sum(({ output_tokens }) => output_tokens ?? 0),
    costUsd: priced ? sum(({ total_cost }) => total_cost ?? 0) : null,
    seconds: working_time ?? 0,
  };
}

function outcomeOf(sample: Sample, header: Header, rewarded: string): Result['outcome'] {
  const scores = scoresOf(sample, header);
  const main = scores.find(({ name }) => name === rewarded);
  if (main && main.value !== null) {
    const target = [sample.target ?? ''].flat().join('\n') || null;
    const kept = scores.flatMap(({ raw: _raw, value, ...score }) =>
      value === null ? [] : [{ ...score, value, target, weight: score.name === rewarded ? 1 : 0 }],
    );
    return { reward: main.value, scores: kept };
  }
  const gave = main?.raw ? `"${excerpt(jsonText(main.raw), 80)}", which is not a number` : 'no score';
  const message = sample.error?.message ?? `The scorer ${rewarded} gave ${gave}.`;
  return { reward: null, kind: PROVIDER_ERROR.test(message) ? 'provider' : 'environment', message };
}

async function chooseScore(log: Log, header: Header, wanted: string | undefined): Promise<string> {
  const names = new Set<string>();
  let samples = 0;
  for await (const part of log.samples()) {
    samples++;
    const scores = scoresOf(sampleOf(part), header);
    for (const { name, value, raw } of scores) if (value !== null || raw === null) names.add(name);
    if (wanted === undefined ? scores.some(({ value }) => value !== null) : names.has(wanted)) break;
  }
  const { file } = log.header.place;
  if (samples === 0) {
    const message = 'The log holds no samples, and a score is only ever computed from them.';
    throw malformed({ file, message, fix: 'Run the eval again without --no-log-samples.' });
  }
  const name = wanted ?? defaultScore([...names], header);
  if (name === undefined) {
    throw malformed({
      file,
      message: 'No sample has a score that is a number.',
      fix: 'Run `inspect score` on the log.',
    });
  }
  if (names.has(name)) return name;
  const fix = `Its scores are: ${excerpt([...names].join(', '), 500) || 'none'}.`;
  throw HubError.of('invalid_request', [{ field: 'scorer', message: `The log has no score "${name}".`, fix }]);
}

/** What an unfinished run never got to is an error each, or the part that it did would pass for the whole. */
function* missingResults({ status, eval: spec }: Header, seen: Set<string>, file?: string): Generator<Result> {
  if (status === 'success') return;
  for (const id of spec.dataset?.sample_ids ?? []) {
    for (let epoch = 1; epoch <= Math.min(spec.config?.epochs ?? 1, IMPORT_LIMITS.trials + 1); epoch++) {
      if (seen.has(`${epoch} ${id}`)) continue;
      yield {
        place: { file, field: 'eval.dataset.sample_ids' },
        model: spec.model,
        task: { id, prompt: '', answer: null, metadata: {}, group: null },
        trial: String(epoch),
        outcome: { reward: null, kind: 'environment', message: 'The log ends before this sample was run.' },
        events: [],
        stopReason: null,
        usage: NO_USAGE,
      };
    }
  }
}

export async function inspectResults(log: Log, options: ReadOptions): Promise<ResultFile> {
  const { file } = log.header.place;
  const header = shaped(headerSchema, log.header.value, log.header.place, 'Inspect');
  const rewarded = await chooseScore(log, header, options.scorer);
  const claim = claimFor(rewarded, header);
  if (header.status !== 'success') {
    options.onWarning({ file, message: `The log is unfinished: its status is "${excerpt(header.status, 40)}".` });
  }
  if (header.invalidated) options.onWarning({ file, message: 'The log marks some of its samples as invalidated.' });

  async function* read(): AsyncGenerator<Result> {
    const seen = new Set<string>();
    for await (const part of log.samples()) {
      const { place } = part;
      const sample = sampleOf(part);
      const { id, epoch, choices, target } = sample;
      if (!nestsWithin([sample.metadata, sample.scores, sample.messages], LIMITS.nesting)) {
        throw malformed({ ...place, message: `It is nested more than ${LIMITS.nesting} deep.`, fix: 'Flatten it.' });
      }
      const resolve = attachmentResolver(sample, place);
      const metadata = { ...sample.metadata, ...(choices && { choices }) };
      seen.add(`${epoch} ${id}`);
      yield {
        place,
        model: header.eval.model,
        task: { id, prompt: promptOf(sample, resolve), answer: target || null, metadata, group: null },
        trial: String(epoch),
        outcome: outcomeOf(sample, header, rewarded),
        events: eventsOf(sample, resolve),
        stopReason: stopOf(sample),
        usage: usageOf(sample),
        claim,
      };
    }
    yield* missingResults(header, seen, file);
  }
  const columns = {
    model: 'eval.model',
    task: 'id',
    trial: 'epoch',
    reward: `scores.${rewarded}`,
    messages: 'messages',
  };
  return { format: 'inspect', columns, read };
}
