// Whose fault is it when a script gives no score? Once score() has been called it may be running submitted code, so
// whatever such code can bring about scores 0: an agent must not be able to turn a 0 into an error.
import { z } from 'zod';
import { RolloutError, type Mark } from '@/lib/core/outcome';
import type { CommandResult } from '@/lib/core/sandbox';
import type { SpecOf } from '@/lib/core/scoring';
import { excerpt, storableText } from '@/lib/core/text';
import { markedLines } from './marked-lines';
import type { Verdict } from './scorer';

const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['started', 'loaded', 'missing']) }),
  z.object({
    type: z.literal('returned'),
    value: z.number(),
    explanation: z.string().nullable(),
    extracted: z.string().nullable(),
  }),
  z.object({ type: z.literal('invalid'), returned: z.string() }),
  z.object({
    type: z.literal('threw'),
    cause: z.enum(['scorer', 'submitted', 'time', 'memory', 'disk', 'processes']),
    trace: z.string(),
  }),
]);

const TAIL_LENGTH = 2000;
/** Under rlimits nothing is killed: an allocation fails, and the runtime's last words say so. */
const OUT_OF_MEMORY = /out of memory|\bOOM\b|MemoryError|bad_alloc|Cannot allocate memory/i;
const FAILURES = {
  submitted: 'Code that the script ran crashed it.',
  disk: 'The script filled its disk.',
  processes: 'The script started too many processes.',
};

function withDetail(sentence: string, detail: string): string {
  const text = detail.trim();
  return storableText(`${sentence}\n${text.length > TAIL_LENGTH ? `…${text.slice(-TAIL_LENGTH)}` : text}`.trim());
}

/** Throws a RolloutError for a fault of the script or of the platform. */
export function verdictOf(
  spec: SpecOf<'script'>,
  { end, cap, output, report }: CommandResult,
  token: string,
  onImage: boolean,
): Verdict {
  const reports = markedLines(report, token, reportSchema);
  const last = reports.at(-1);
  const printed = `${output.head}${output.tail}`;
  const scoring = reports.some(({ type }) => type === 'loaded');
  const fault = (sentence: string, detail = ''): RolloutError =>
    new RolloutError('environment', withDetail(`${spec.file} ${sentence}`, detail));
  const failed = (mark: Mark | null, sentence: string, detail: string): Verdict => ({
    value: spec.penalty ? 1 : 0,
    extracted: null,
    target: null,
    explanation: withDetail(sentence, detail),
    mark,
  });
  const memoryCap = (): Verdict =>
    failed('memory_cap', `The script hit its memory cap of ${spec.memoryMb} MB.`, printed);

  if (cap === 'memory') return memoryCap();
  if (last?.type === 'returned') {
    const { value, explanation, extracted } = last;
    return {
      value,
      extracted: extracted === null ? null : excerpt(extracted, TAIL_LENGTH),
      target: null,
      explanation: storableText(explanation ?? `${spec.file} returned ${value}.`),
      mark: null,
    };
  }
  if (end.type === 'timeout') return failed('time_cap', `The script hit its time cap of ${spec.seconds} s.`, printed);
  if (cap === 'processes' && scoring) return failed(null, FAILURES.processes, printed);

  switch (last?.type) {
    case 'missing':
      throw fault('does not export a function named score.');
    case 'invalid':
      throw fault(`returned ${last.returned}. Return a finite number, a boolean or {value, explanation}.`);
    case 'threw':
      if (last.cause === 'memory') return memoryCap();
      if (!scoring) throw fault('could not be loaded.', last.trace);
      if (last.cause === 'scorer') throw fault('threw an error.', last.trace);
      if (last.cause === 'time') return failed('time_cap', 'Code that the script ran did not end in time.', last.trace);
      return failed(null, FAILURES[last.cause], last.trace);
    default: {
      if (OUT_OF_MEMORY.test(printed) && !(end.type === 'exit' && end.code === 0)) return memoryCap();
      const how = end.type === 'exit' ? `ended with exit code ${end.code}` : 'wrecked its sandbox';
      if (scoring) return failed(null, `The script, or code that it ran, ${how} before a score was returned.`, printed);
      if (last) throw fault(`${how} while it was being loaded.`, printed);
      const runtime = spec.file.endsWith('.py') ? 'python3' : 'node';
      if (onImage) throw fault(`needs ${runtime}, which did not start in the environment's image.`, printed);
      const advice = `${runtime} did not start in the sandbox. Install it on the worker's machine and restart the hub.`;
      throw new RolloutError('platform', withDetail(advice, printed));
    }
  }
}
