// The run interval is this project's own rule, so simulation has to show that it covers the truth.
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { expect, test } from 'vitest';
import { estimate } from '@/lib/stats/estimate';
import { compare, repeat, tally } from './tallies';

const REPEATS = 2000;

function simulation() {
  const generator = xoroshiro128plus(7);
  const random = () => uniformFloat64(generator);
  return { random, passes: (rate: number, trials: number) => repeat(trials, rate).filter((p) => random() < p).length };
}

/** Pools of true pass rates, each as its quantile function and its mean. */
const POOLS: Record<string, [(u: number) => number, number]> = {
  uniform: [(u) => u, 0.5],
  'easy, Beta(5,1)': [(u) => u ** (1 / 5), 5 / 6],
  'all or nothing, Beta(0.5,0.5)': [(u) => Math.sin((u * Math.PI) / 2) ** 2, 0.5],
  'rarely solved, Beta(0.1,1)': [(u) => u ** 10, 1 / 11],
};

const SHAPES = [
  { groups: 10, size: 1, trials: 8 },
  { groups: 50, size: 1, trials: 1 },
  { groups: 50, size: 1, trials: 4 },
  { groups: 200, size: 1, trials: 8 },
  { groups: 8, size: 10, trials: 4 },
  { groups: 30, size: 5, trials: 4 },
];

function coverage(pool: string, { groups, size, trials }: (typeof SHAPES)[number], declared: boolean) {
  const { random, passes } = simulation();
  const [quantile, truth] = POOLS[pool]!;
  let covered = 0;
  for (let run = 0; run < REPEATS; run++) {
    const tasks = Array.from({ length: groups }, () => quantile(random())).flatMap((rate, group) =>
      repeat(size, rate).map((p) => tally(passes(p, trials), trials, trials, declared ? `g${group}` : null)),
    );
    const [low, high] = estimate(tasks).interval!;
    if (low <= truth && truth <= high) covered++;
  }
  return covered / REPEATS;
}

test.each(Object.keys(POOLS).flatMap((pool) => SHAPES.map((shape) => ({ pool, ...shape }))))(
  'covers 92% or more: $pool, $groups groups of $size tasks, $trials trials',
  ({ pool, ...shape }) => {
    const share = coverage(pool, shape, shape.size > 1);
    expect(share).toBeGreaterThanOrEqual(0.92);
  },
);

test('would cover far less if groups were ignored', () => {
  const share = coverage('uniform', { groups: 30, size: 5, trials: 4 }, false);
  expect(share).toBeLessThan(0.8);
});

test('the paired test finds a difference between equally good setups about one time in twenty, groups and all', () => {
  const { random, passes } = simulation();
  const groups = Array.from({ length: 150 }, (_, task) => `g${Math.floor(task / 5)}`);
  const side = () => Array.from({ length: 30 }, random).flatMap((rate) => repeat(5, rate).map((p) => passes(p, 1)));
  const alarms = Array.from({ length: REPEATS }, () => compare(side(), side(), 1, groups)).filter(({ p }) => p < 0.05);
  expect(alarms.length / REPEATS).toBeGreaterThan(0.035);
  expect(alarms.length / REPEATS).toBeLessThan(0.065);
});
