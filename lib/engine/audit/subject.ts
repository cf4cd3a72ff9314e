// What the audit knows of a task: how it is solved, and how to give another answer in the same form.
import type { TaskKey } from '@/lib/core/audit';
import type { Definition } from '@/lib/core/definition';
import { canonicalJson } from '@/lib/core/json';
import type { Manifest } from '@/lib/core/manifest';
import { RolloutError } from '@/lib/core/outcome';
import { agentsTask } from '@/lib/core/parts/seats';
import type { ScorerSpec, Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { leadScorer, referenceReply, targetOf } from '../reference';
import { isBuiltIn } from '../scorers/built-ins';
import { folded, placesOf } from '../scorers/words';
import { solutionCalls, type PlannedStep } from '../solution';
import { orNull, PATTERN_SYNTAX, shortTargets } from './target';

export interface SplitTask {
  split: string;
  task: Task;
}

export interface Work {
  calls: PlannedStep[];
  reply: string;
  /** Default 0. */
  seed?: number | undefined;
}

export interface Subject extends SplitTask {
  key: TaskKey;
  /** Null for a task that has neither a solution nor a reply that ought to pass. */
  reference: Work | null;
  /** Why the reference may fail though the task is sound. */
  doubt: string | null;
  /** Equal for tasks that want the same answer. */
  wants: string;
  /** Null where the answer is code, prose or a state rather than a short value. */
  target: string | null;
  /** The target and its accepted alternatives, folded. */
  accepted: string[];
}

export function readsReply({ type }: ScorerSpec): boolean {
  return ![
    'tests',
    'state',
    'actions',
    'page',
    'steps',
    'forbidden',
    'asked',
    'needless',
    'corrected',
    'stopped',
    'deadlines',
  ].includes(type);
}

export function sameTask(a: TaskKey, b: TaskKey): boolean {
  return a.split === b.split && a.id === b.id;
}

function doubtOf({ scoring, harness }: Manifest, { calls, reply }: Work): string | null {
  const counted = scoring.rubric.filter(({ weight, penalty }) => weight > 0 && !penalty);
  if (harness.tools.length > 0 && calls.length === 0 && !counted.every(isBuiltIn))
    return 'It has no solution, and its answer alone does not pass.';
  if (scoring.reference !== undefined) return null;
  if (counted.some(({ type }) => type === 'package'))
    return 'A package has no reference, and the answer alone does not pass.';
  if (counted.some((spec) => spec.type === 'judge' && spec.pairwise)) return 'Its answer can only tie with itself.';
  const patterned = counted.some((spec) => spec.type === 'regex' && !spec.pattern) && PATTERN_SYNTAX.test(reply);
  return patterned ? 'Its answer is a pattern, and not a reply.' : null;
}

/** A solution that ends by saying the target may end the episode with that, so it is the reply that controls must vary. */
function lastWord({ harness }: Manifest, steps: PlannedStep[], target: string | null): Work | null {
  const last = steps.at(-1);
  const answered = harness.tools.some((spec) => spec.type === 'functions' && spec.respond);
  if (!answered || !last || !('say' in last) || target === null || placesOf(target, last.say).length === 0) return null;
  return { calls: steps.slice(0, -1), reply: last.say };
}

export async function subjectOf(definition: Definition, { split, task }: SplitTask): Promise<Subject> {
  const { manifest } = definition;
  const { scoring } = manifest;
  const calls = await solutionCalls(definition, task).catch((error: unknown) => {
    if (error instanceof RolloutError) return [];
    throw error;
  });
  const seated = agentsTask(manifest.harness.tools, task, 0);
  const targets = shortTargets(scoring, seated);
  const [target = null] = targets;
  const work = lastWord(manifest, calls, target) ?? {
    calls,
    reply: orNull(() => referenceReply(scoring, seated)) ?? '',
  };
  const known = calls.length > 0 || (work.reply.trim() !== '' && scoring.rubric.some(readsReply));
  return {
    split,
    task,
    key: { split, id: task.id },
    reference: known ? work : null,
    doubt: doubtOf(manifest, work),
    wants: canonicalJson(known ? [calls, folded(target ?? work.reply)] : [split, task.id]),
    target,
    accepted: targets.map(folded),
  };
}

/** Whether the reference of `source` ought to fail on `subject`. */
export function wantsAnother(subject: Subject, source: Subject): boolean {
  return (
    subject.wants !== source.wants && !(source.target !== null && subject.accepted.includes(folded(source.target)))
  );
}

/** The tasks that follow it in the draw, so that no few tasks supply every wrong answer. */
export function following(
  subject: Subject,
  all: readonly Subject[],
  count: number,
  fits: (other: Subject) => boolean = () => true,
): Subject[] {
  const start = all.indexOf(subject) + 1;
  const others: Subject[] = [];
  for (let step = 0; step < all.length && others.length < count; step += 1) {
    const other = all[(start + step) % all.length];
    if (other && other !== subject && fits(other)) others.push(other);
  }
  return others;
}

/** The task that `subject` would be with the target of `other`, wherever in the task a scorer reads it from. */
export function shuffled(subject: Subject, other: Subject): Task {
  return { ...other.task, prompt: subject.task.prompt };
}

/** The reference with another answer in the target's place; null where it does not hold the target. */
export function answering({ reference, target, task }: Subject, answer: string, scoring: Scoring): Work | null {
  if (!reference || target === null) return null;
  const template = scoring.reference;
  // Through the template, so that the "A" of "A: {target}" is never taken for the choice A.
  if (template?.includes('{target}') && targetOf(leadScorer(scoring), task) === target) {
    const parts = template.split('{target}').map((part) => referenceReply({ ...scoring, reference: part }, task));
    return { ...reference, reply: parts.join(answer) };
  }
  const text = reference.reply;
  const starts = placesOf(target, text);
  if (starts.length === 0) return null;
  const pieces = [0, ...starts.map((at) => at + target.length)].map((from, index) => text.slice(from, starts[index]));
  return { ...reference, reply: pieces.join(answer) };
}
