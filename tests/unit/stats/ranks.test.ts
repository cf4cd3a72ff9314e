import fc from 'fast-check';
import { expect, test } from 'vitest';
import { averageRates } from '@/lib/stats/average';
import { costFrontier } from '@/lib/stats/frontier';
import { holm, rankEntries } from '@/lib/stats/ranks';
import { counts, rounded, SEEDED, ungrouped } from './tallies';

/** Each entry passes the first so many of 100 tasks. */
function ranksOf(passes: number[]) {
  const entries = passes.map((passed) =>
    counts(
      Array.from({ length: 100 }, (_, task) => Number(task < passed)),
      1,
    ),
  );
  return rankEntries(entries, ungrouped(100));
}

test("Holm's correction steps down, never falls, and keeps the order given", () => {
  expect(rounded(holm([0.01, 0.04, 0.03, 0.005]))).toEqual([0.03, 0.06, 0.06, 0.02]);
  expect(holm([0.9, 0.6])).toEqual([1, 1]);
  expect(holm([])).toEqual([]);
});

test('entries that no test tells apart share a rank', () => {
  expect(ranksOf([90, 88, 50, 10])).toEqual([1, 1, 3, 4]);
  expect(ranksOf([50, 50])).toEqual([1, 1]);
});

test('a win that is significant alone may not be among many comparisons', () => {
  // Six tasks to none is p = 0.031.
  expect(ranksOf([56, 50])).toEqual([1, 2]);
  expect(ranksOf([56, 53, 50])).toEqual([1, 1, 1]);
});

test('ranks do not depend on the order of entries, and the best score is always first', () => {
  const orderless = fc.property(fc.array(fc.nat(100), { minLength: 1, maxLength: 7 }), (passes) => {
    const ranks = ranksOf(passes);
    expect(ranksOf(passes.toReversed())).toEqual(ranks.toReversed());
    expect(ranks[passes.indexOf(Math.max(...passes))]).toBe(1);
  });
  fc.assert(orderless, SEEDED);
});

test('the frontier holds what nothing beats for the price, and never an unknown cost', () => {
  const points = [
    { name: 'free', score: 0.1, cost: 0 },
    { name: 'cheap', score: 0.5, cost: 1 },
    { name: 'twin', score: 0.5, cost: 1 },
    { name: 'dearer, no better', score: 0.5, cost: 2 },
    { name: 'worse, no cheaper', score: 0.4, cost: 1 },
    { name: 'best', score: 0.9, cost: 9 },
    { name: 'unpriced', score: 1, cost: null },
  ];
  expect(costFrontier(points).map(({ name }) => name)).toEqual(['free', 'cheap', 'twin', 'best']);
});

test('a mean of rates carries the doubt of each, even of one at 100%', () => {
  const mean = averageRates([
    { passRate: 0.5, interval: [0.2, 0.8] },
    { passRate: 1, interval: [0.6, 1] },
  ])!;
  expect(rounded([mean.passRate, ...mean.interval])).toEqual([0.75, 0.5, 0.9]);
  expect(averageRates([])).toBeNull();
});
