import type { UserCaller } from '@/lib/core/caller';
import { db } from '@/lib/infra/db';
import { publishEnvironment, sums } from '../../support/environments';

/** Tasks t0, t1, … in a visible split, and the same number in a hidden one. */
export function publishTasks(
  owner: UserCaller,
  name: string,
  count: number,
  metadata = (_task: number): object => ({}),
) {
  const rows = (prefix: string) =>
    Array.from({ length: count }, (_, n) => ({
      id: `${prefix}${n}`,
      question: `Say ${n}`,
      answer: `${n}`,
      ...metadata(n),
    }));
  const splits = { test: { file: 'data/test.jsonl' }, secret: { file: 'data/secret.jsonl', hidden: true } };
  return publishEnvironment(
    owner,
    sums({ name, dataset: { splits } }, { 'data/test.jsonl': rows('t'), 'data/secret.jsonl': rows('s') }),
  );
}

export function passesOf(trials: number, passes: number[]): number[][] {
  return passes.map((count) => Array.from({ length: trials }, (_, trial) => (trial < count ? 1 : 0)));
}

export async function storeGrading(
  rolloutId: string,
  scores: [name: string, weight: number, value: number][],
  createdAt = new Date(),
) {
  const create = scores.map(([name, weight, value], index) => ({ index, name, weight, value, explanation: '' }));
  const id = `${rolloutId}-${createdAt.getTime()}`;
  await db().grading.create({
    data: { id, rolloutId, scoringHash: '', reward: 0, passed: false, createdAt, scores: { create } },
  });
}
