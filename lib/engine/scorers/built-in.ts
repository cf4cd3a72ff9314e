// What every built-in scorer shares. The target is read before the reply, so a broken task fails whatever was replied.
import { jsonText } from '@/lib/core/json';
import type { Mark } from '@/lib/core/outcome';
import type { BuiltInSpec, SpecOf } from '@/lib/core/scoring';
import { promptText, type Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { lastMatch, SEARCH_SECONDS } from './patterns';
import type { ScoreInput, Verdict } from './scorer';

const RECORDED_LENGTH = 1000;

export interface Finding {
  value: number;
  /** Null when nothing readable was found. */
  extracted: string | null;
  explanation: string;
}

/** A task's target, ready to be compared with replies. */
export interface Comparison {
  target: string;
  /** Set by scorers that search the text, and so could find the target in a repeated prompt. */
  skipsEcho?: boolean;
  /** `text` is trimmed and never empty. */
  compare(text: string): Finding;
}

export type BuiltIn<Type extends BuiltInSpec['type']> = (
  spec: SpecOf<Type>,
  input: Pick<ScoreInput, 'task' | 'reply'>,
) => Verdict;

export function noAnswer(explanation: string): Finding {
  return { value: 0, extracted: null, explanation };
}

function withoutEcho(reply: string, task: Task): string {
  const prompt = promptText(task.prompt).trim();
  // A one-word prompt may well begin an honest reply.
  const echoed = /\s/.test(prompt) && reply.startsWith(prompt) && prompt !== jsonText(task.answer).trim();
  return echoed ? reply.slice(prompt.length).trim() : reply;
}

function read(
  extract: string | undefined,
  comparison: Comparison,
  reply: string,
  task: Task,
): Finding & { mark?: Mark } {
  if (!reply.trim()) return noAnswer('The reply is empty.');
  if (!extract) {
    const text = comparison.skipsEcho ? withoutEcho(reply.trim(), task) : reply.trim();
    return text ? comparison.compare(text) : noAnswer('The reply only repeats the prompt.');
  }
  const search = lastMatch(extract, reply);
  if (search.kind === 'found') return comparison.compare(search.text);
  if (search.kind === 'none') return noAnswer(`Nothing in the reply matches /${extract}/.`);
  return { ...noAnswer(`Finding every match of /${extract}/ took over ${SEARCH_SECONDS} s.`), mark: 'time_cap' };
}

/** `prepare` throws an environment error when the task's target is unreadable. */
export function builtIn<Spec extends BuiltInSpec>(
  prepare: (spec: Spec, task: Task) => Comparison,
): (spec: Spec, input: Pick<ScoreInput, 'task' | 'reply'>) => Verdict {
  return (spec, { task, reply }) => {
    const comparison = prepare(spec, task);
    const { value, extracted, explanation, mark } = read(spec.extract, comparison, reply, task);
    return {
      value,
      extracted: extracted === null ? null : excerpt(extracted, RECORDED_LENGTH),
      target: excerpt(comparison.target, RECORDED_LENGTH),
      explanation: excerpt(explanation, RECORDED_LENGTH),
      mark: mark ?? (extracted === null ? 'no_answer' : null),
    };
  };
}
