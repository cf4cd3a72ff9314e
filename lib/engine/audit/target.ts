// A task's target, where it is a short value that the audit can vary, and how to find one in a text.
import { jsonText } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import type { ScorerSpec, Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { targetOf } from '../reference';
import { isBuiltIn } from '../scorers/built-ins';
import { statedAnswers } from '../scorers/final-answer';
import { acceptedAnswers } from '../scorers/targets';

const LONGEST_VALUE = 600;
/** A script or a judge may want a meaning and not a text, which only a few words pin down. */
const LONGEST_PHRASE = 40;
const CODE = /\b(def|return|lambda|function|select|print)\b|=>|\w\(/i;

export const PATTERN_SYNTAX = /[\\^$*+?()[\]{}|]/;

export function orNull<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof RolloutError) return null;
    throw error;
  }
}

/** The scorer that holds the reply against the task's answer. One that checks only a format is passed over. */
export function comparer({ rubric, solution }: Scoring): ScorerSpec | undefined {
  const counted = rubric.filter(({ weight, penalty }) => weight > 0 && !penalty);
  const builtIn = counted.find((spec) => isBuiltIn(spec) && !(spec.type === 'regex' && spec.pattern));
  if (builtIn ?? solution) return builtIn;
  return counted.find((spec) => spec.type === 'script' || (spec.type === 'judge' && !spec.pairwise));
}

function shortValue(spec: ScorerSpec, text: string): string | null {
  if (spec.type === 'regex' && PATTERN_SYNTAX.test(text)) return null;
  if (spec.type === 'json' || (spec.type === 'script' && /^[[{]/.test(text)))
    return text.length <= LONGEST_VALUE ? text : null;
  // A worked solution says where its answer stands. Other text with a line break is code or prose.
  const worked = ['number', 'math', 'script'].includes(spec.type);
  const value = ((worked && statedAnswers(text).find(({ kind }) => kind !== 'phrase')?.text) || text).trim();
  const short = isBuiltIn(spec) ? value.length <= LONGEST_VALUE : value.length <= LONGEST_PHRASE && !CODE.test(value);
  return value && short && !value.includes('\n') ? value : null;
}

/** Every answer that the task accepts. Empty where the answer is code, prose or a state. */
export function shortTargets(scoring: Scoring, task: Task): string[] {
  const spec = comparer(scoring);
  if (!spec) return [];
  const oneOfMany = isBuiltIn(spec) && spec.type !== 'json' && !(spec.type === 'contains' && spec.require === 'all');
  const texts = oneOfMany
    ? acceptedAnswers(task).map((answer) => orNull(() => targetOf(spec, { ...task, answer })))
    : [orNull(() => targetOf(spec, task))];
  const values = texts.map((text) => (text === null ? null : shortValue(spec, text)));
  return values[0] === null ? [] : values.filter((value) => value !== null);
}

/** The task with a target that no reply of the audit gives. */
export function withForeignTarget(task: Task, target: string): Task {
  const foreign = 918_273_645;
  const text = jsonText(task.answer).replaceAll(target, String(foreign));
  return { ...task, answer: typeof task.answer === 'number' ? foreign : text };
}
