import { expect, test } from 'vitest';
import type { Ladder } from '@/lib/core/curriculum';
import { apportion, ladderAfter, pickLevels, randomOf, resultOf, startLadder } from '@/lib/stats/curriculum';
import { meanInterval } from '@/lib/stats/mean-interval';
import { DEFAULTS, poolOf, simulate } from './trainer';

const passes = (count: number) => Array.from({ length: 8 }, (_, index) => Number(index < count));
const PARTIAL = [0, 0.2, 0.4, 0.6, 0, 0.2, 0.4, 0.6];

test.for([
  [5, 1.8],
  [2, 1],
] as const)('at sd %d, it gives at least %d times the useful groups per rollout of uniform sampling', ([sd, least]) => {
  const rows = [1, 2, 3, 4, 5].map((seed) => {
    const [uniform, curriculum] = [simulate('uniform', sd, seed), simulate('curriculum', sd, seed)];
    expect([uniform.rollouts, curriculum.rollouts]).toEqual([76_800, 76_800]);
    const shares = { uniform: uniform.useful / 9600, curriculum: curriculum.useful / 9600 };
    return { sd, seed, ...shares, ratio: curriculum.useful / uniform.useful };
  });
  console.info(rows.map((row) => JSON.stringify(row)).join('\n'));
  for (const { ratio } of rows) expect(ratio).toBeGreaterThanOrEqual(least);
});

test('the same seed draws the same tasks, and another draws others', () => {
  const drawn = (seed: number) => poolOf(100, { ...DEFAULTS, seed }).draw(1, 10);
  expect(drawn(1)).toEqual(drawn(1));
  expect(drawn(1)).not.toEqual(drawn(2));
});

test('a report places its task; partial credit keeps it in the band, and errors say nothing', () => {
  const { report } = poolOf(8);
  const groups = [passes(0), passes(3), passes(6), passes(8), PARTIAL, Array(8).fill(0.5), [null, null], [1, null, 1]];
  expect(groups.map((rewards, position) => report(1, position, rewards).standing).join(' ')).toBe(
    'hard band easy mastered band hard unmeasured unmeasured',
  );
  expect(resultOf([0.5, null, 0.5], 1)).toMatchObject({ scored: 2, errored: 1, useful: false });
});

test("the order of a trainer's sums makes neither a failure nor partial credit", () => {
  expect(resultOf([0.7 + 0.2 + 0.1, 0.999999], 1)).toMatchObject({ passed: 1 });
  expect(resultOf([0.1 + 0.2, 0.3], 1)).toMatchObject({ useful: false, partial: false });
});

test('a mastered task is re-tested ever more rarely, and returns once it is forgotten', () => {
  const { draw, report } = poolOf(40);
  const served: number[] = [];
  for (let step = 1; step <= 500; step++) {
    for (const { position } of draw(step, 10)) {
      if (position === 0) served.push(step);
      report(step, position, passes(position === 0 && step < 250 ? 8 : 4));
    }
  }
  const gaps = served.slice(1).map((step, index) => step - served[index]!);
  expect(gaps.slice(0, 4)).toEqual([20, 40, 80, 160]);
  expect(Math.max(...gaps.slice(4))).toBeLessThan(10);
});

test('a draw is always full, repeats a task only when it must, and brings back what was never reported', () => {
  const { draw } = poolOf(3);
  expect(new Set(draw(1, 3).map(({ position }) => position)).size).toBe(3);
  const again = draw(2, 6).map(({ position }) => position);
  expect(again.sort((a, b) => a - b)).toEqual([0, 0, 1, 1, 2, 2]);
  expect(poolOf(0).draw(1, 4)).toEqual([]);
});

test('weights are met to within one in a draw, and on average in draws of one', () => {
  let first = 0;
  for (let step = 0; step < 2000; step++) {
    const shares = apportion([3, 1, 0.5], 10, randomOf(0, step));
    expect(shares.reduce((sum, share) => sum + share)).toBe(10);
    expect(Math.abs(shares[0]! - 30 / 4.5)).toBeLessThan(1);
    first += apportion([3, 1], 1, randomOf(0, step))[0]!;
  }
  expect(Math.abs(first / 2000 - 0.75)).toBeLessThan(0.03);
});

test('a level moves up or down by one, within its bounds, on its own groups alone', () => {
  function after(level: number, rewards: number[], { groups = 16, of = level } = {}) {
    let ladder: Ladder = startLadder(2, 4, level);
    for (let group = 0; group < groups; group++) ladder = ladderAfter(ladder, of, resultOf(rewards, 1), DEFAULTS);
    return ladder.level;
  }
  expect([passes(8), passes(4), passes(0), PARTIAL].map((rewards) => after(3, rewards))).toEqual([4, 3, 2, 3]);
  expect([after(4, passes(8)), after(2, passes(0))]).toEqual([4, 2]);
  expect([after(2, passes(8), { groups: 15 }), after(2, passes(8), { groups: 64 })]).toEqual([2, 3]);
  expect(after(3, passes(8), { of: 2 })).toBe(3);
  const picks = pickLevels(startLadder(2, 4, 4), 100, DEFAULTS, randomOf(0));
  const lower = picks.filter(({ level }) => level < 4);
  expect([lower.length, new Set(lower.map(({ level }) => level))]).toEqual([10, new Set([2, 3])]);
});

test("a mean reward has Student's interval, and none where the tasks agree", () => {
  const of = (...values: number[]) => meanInterval(values.map((value) => ({ value, group: null })));
  // The standard error is √(5/12), and t with 3 degrees of freedom is 3.182.
  expect(of(1, 2, 3, 4)).toEqual({ mean: 2.5, interval: [expect.closeTo(0.446, 3), expect.closeTo(4.554, 3)] });
  expect([of(1, 1), of()]).toEqual([
    { mean: 1, interval: null },
    { mean: null, interval: null },
  ]);
});
