import { expect } from 'vitest';
import type { UserCaller } from '@/lib/core/caller';
import { publishEnvironment, sums, type Files } from '@/tests/support/environments';

/** The worked example of docs/statistics.md, as passes out of 8. */
export const A = [8, 8, 7, 6, 4, 3, 2, 1, 0, 0];
export const B = [8, 7, 5, 5, 2, 2, 0, 1, 0, 0];

export const HIDDEN = {
  manifest: {
    dataset: { splits: { test: { file: 'data/test.jsonl' }, secret: { file: 'data/secret.jsonl', hidden: true } } },
  },
  files: { 'data/secret.jsonl': [{ id: 's0', question: 'What is 40 + 2?', answer: '42' }] },
};

export const ofEight = (passes: number[]) =>
  passes.map((count) => Array.from({ length: 8 }, (_, trial) => Number(trial < count)));
export const refused = (code: string) => expect.objectContaining({ code });

export function publishTasks(
  user: UserCaller,
  name: string,
  { tasks = 10, manifest = {}, files = {} }: { tasks?: number; manifest?: object; files?: Files } = {},
) {
  const rows = Array.from({ length: tasks }, (_, n) => ({
    id: `t${n}`,
    question: `Say ${n}`,
    answer: `${n}`,
    Difficulty: n < 4 ? 'easy' : n < 7 ? 'medium' : 'hard',
  }));
  return publishEnvironment(user, sums({ name, ...manifest }, { 'data/test.jsonl': rows, ...files }));
}
