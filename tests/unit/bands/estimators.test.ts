import fc from 'fast-check';
import jStat from 'jstat';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { describe, expect, it } from 'vitest';
import { BAND_PRESETS, parseBand } from '@/lib/core/band';
import { difficultyInterval, histogramOf, measureTasks, placeInBand, trialsOf } from '@/lib/stats/bands';
import { countedGradient, gradientShares } from '@/lib/stats/bands-gradient';

const SEEDED = { seed: 7, numRuns: 150 };
const { 'sweet-spot': sweetSpot, 'has-signal': hasSignal } = BAND_PRESETS;

function rewarded(rewards: number[]) {
  const counts = (some: number[]) => [...new Set(some)].map((value) => some.filter((one) => one === value).length);
  return trialsOf(counts(rewards.filter((reward) => reward >= 1)), counts(rewards.filter((reward) => reward < 1)));
}
const passing = (passed: number, of: number) => rewarded(Array.from({ length: of }, (_, n) => Number(n < passed)));
const measured = (...profiles) => measureTasks(profiles, profiles[0].length);
const count = (placed: boolean[]) => placed.filter(Boolean).length;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const someTrials = fc.array(fc.constantFrom(0, 0.5, 1), { minLength: 1, maxLength: 30 }).map(rewarded);
const someProfiles = fc.array(fc.array(fc.option(someTrials), { minLength: 12, maxLength: 12 }), {
  minLength: 1,
  maxLength: 3,
});
const someBand = fc
  .tuple(fc.nat(100), fc.nat(100))
  .map(([a, b]) => ({ low: Math.min(a, b) / 100, high: Math.max(a, b) / 100, inclusive: true }));

describe('bands', () => {
  it.each([
    [[8, 8, 7, 6, 4, 3, 2, 1, 0, 0], 4, 6],
    [[8, 7, 5, 5, 2, 2, 0, 1, 0, 0], 5, 6],
  ])('hold the worked counts of %j out of 8', (passes, sweet, signal) => {
    const tasks = measured(passes.map((passed) => passing(passed, 8)));
    expect([sweetSpot, hasSignal].map((band) => count(placeInBand(tasks, band, false)))).toEqual([sweet, signal]);
  });

  it("give a task Wilson's interval, which is never of no width", () => {
    expect(measured([passing(0, 8), passing(4, 8)]).map(difficultyInterval)).toEqual([
      [0, expect.closeTo(0.324, 3)],
      [expect.closeTo(0.215, 3), expect.closeTo(0.785, 3)],
    ]);
  });

  it('weigh pooled setups equally, and trust the pool no more than its thinner setup allows', () => {
    const [task] = measured([passing(0, 98)], [passing(2, 2)]);
    expect(task).toMatchObject({ passed: 2, scored: 100, rate: 0.5, size: expect.closeTo(7.84) });
  });

  it('find signal in failures whose rewards differ, but no sweet spot', () => {
    const tasks = measured([rewarded([0.2, 0.6]), rewarded([0.4, 0.4]), null]);
    expect(placeInBand(tasks, hasSignal, false)).toEqual([true, false, false]);
    expect(placeInBand(tasks, sweetSpot, false)).toEqual([false, false, false]);
  });

  it('lose no task in the histogram, and keep its ends for never and always', () => {
    fc.assert(
      fc.property(someProfiles, someBand, (profiles, band) => {
        const tasks = measured(...profiles);
        const placed = placeInBand(tasks, band, false);
        const bins = histogramOf(tasks, placed);
        expect(bins.reduce((sum, bin) => sum + bin.tasks, 0)).toBe(tasks.filter(Boolean).length);
        expect(bins.reduce((sum, bin) => sum + bin.inBand, 0)).toBe(count(placed));
        for (const { rate, low, high, tasks: held } of bins) {
          expect([rate === 0, rate === 1]).toEqual([low === 0, high === 1]);
          expect(count(placeInBand(tasks, { low, high, inclusive: true }, false))).toBe(held);
        }
      }),
      SEEDED,
    );
  });
});

describe('the share of groups that give a gradient', () => {
  it('is counted without bias, whatever the true rate', () => {
    const cases = fc.tuple(fc.integer({ min: 1, max: 99 }), fc.integer({ min: 2, max: 12 }), fc.nat(12));
    fc.assert(
      fc.property(cases, ([percent, size, more]) => {
        const [p, n] = [percent / 100, size + more];
        let expected = 0;
        for (let c = 0; c <= n; c++)
          expected += jStat.combination(n, c) * p ** c * (1 - p) ** (n - c) * countedGradient(passing(c, n), size);
        expect(expected).toBeCloseTo(1 - p ** size - (1 - p) ** size, 9);
      }),
      SEEDED,
    );
  });

  it('counts rewards that differ, not passes', () => {
    expect(countedGradient(rewarded([0, 0.5, 0.5]), 2)).toBeCloseTo(2 / 3);
  });

  it('is unknown from single trials', () => {
    expect(gradientShares([[passing(1, 1), passing(0, 1)]], [true, true], 8, false)).toMatchObject({
      all: null,
      band: null,
    });
  });

  it('is a share, and grows with the group', () => {
    fc.assert(
      fc.property(someProfiles, someBand, fc.integer({ min: 2, max: 1000 }), (profiles, band, size) => {
        const placed = placeInBand(measured(...profiles), band, false);
        const [small, large] = [size, size + 1].map((group) => gradientShares(profiles, placed, group, true));
        for (const key of ['all', 'band'] as const) {
          if (small[key] === null) continue;
          expect(small[key]).toBeGreaterThanOrEqual(0);
          expect(large[key]).toBeGreaterThanOrEqual(small[key] - 1e-12);
          expect(large[key]).toBeLessThanOrEqual(1);
        }
      }),
      { ...SEEDED, numRuns: 40 },
    );
  });

  /** `failures` are the rewards that a failure may earn, each as likely as the others. */
  function simulate([alpha, beta]: number[], trials: number, size: number, failures = [0]) {
    const generator = xoroshiro128plus(1);
    generator.jump();
    const random = () => uniformFloat64(generator);
    const rates = Array.from({ length: 4000 }, () => jStat.beta.inv(random(), alpha, beta));
    const reward = (p: number) => (random() < p ? 1 : failures[Math.floor(random() * failures.length)]);
    const profile = rates.map((p) => rewarded(Array.from({ length: trials }, () => reward(p))));
    const placed = placeInBand(measured(profile), parseBand('has-signal'), false);
    const chance = (p: number) => 1 - p ** size - failures.length * ((1 - p) / failures.length) ** size;
    return {
      estimated: gradientShares([profile], placed, size, false),
      all: mean(rates.map(chance)),
      band: mean(rates.filter((_, task) => placed[task]).map(chance)),
      pluggedIn: mean(profile.map(({ passed }) => chance(passed / trials))),
    };
  }

  it.each([
    [[5, 1], 8, 8],
    [[1, 5], 4, 16],
    [[0.5, 0.5], 4, 8],
    [[0.5, 0.5], 8, 4],
  ])('is within 2 points on Beta%j with %i trials and groups of %i, where plugging in is not', (pool, trials, size) => {
    const { estimated, all, band, pluggedIn } = simulate(pool, trials, size);
    expect(Math.abs(estimated.all - all)).toBeLessThan(0.02);
    expect(Math.abs(estimated.band - band)).toBeLessThan(0.02);
    expect(all - pluggedIn).toBeGreaterThan(0.04);
  });

  it('sees the gradient that partial credit gives to tasks that seldom pass', () => {
    const { estimated, all } = simulate([1, 20], 4, 8, [0, 0.25, 0.5, 0.75]);
    expect(estimated.method).toBe('fitted');
    expect(Math.abs(estimated.all - all)).toBeLessThan(0.03);
  });
});
