// A target that cannot be read is the environment's fault, and never a 0 for the agent.
import { jsonText, type Json } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import type { Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { lastMatch } from './patterns';

export function quoted(text: string): string {
  return `"${excerpt(text, 80)}"`;
}

export function unreadableTarget(message: string): RolloutError {
  return new RolloutError('environment', message);
}

/** One answer as text, after the scorer's `target` pattern. */
export function targetText(pattern: string | undefined, answer: Json): string {
  const text = jsonText(answer).trim();
  if (!text) throw unreadableTarget('The answer is empty. Fill it in, or name its column in dataset.fields.answer.');
  if (!pattern) return text;
  const search = lastMatch(pattern, text);
  if (search.kind === 'found') return search.text;
  throw unreadableTarget(
    `The target pattern /${pattern}/ finds nothing in the answer ${quoted(text)}. Correct the pattern or the answer.`,
  );
}

/** An answer that is a list names every acceptable answer. */
export function acceptedAnswers({ answer }: Task): Json[] {
  if (!Array.isArray(answer)) return [answer];
  return answer.length > 0 ? answer : [null];
}

export function targetTexts(pattern: string | undefined, task: Task): string[] {
  return acceptedAnswers(task).map((answer) => targetText(pattern, answer));
}
