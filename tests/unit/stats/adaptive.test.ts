import jStat from 'jstat';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { describe, expect, it } from 'vitest';
import { BAND_PRESETS, bandText, inBand, parseBand } from '@/lib/core/band';
import { FIRST_TRIALS, placeTasks, tasksInDoubt } from '@/lib/stats/adaptive';
import { fitPrior } from '@/lib/stats/prior';

const band = BAND_PRESETS['sweet-spot'];
const POOLS = [
  [5, 1],
  [1, 5],
  [0.5, 0.5],
];
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

/** Both ways of profiling see the same stream of outcomes for each task. */
function simulate([alpha, beta], seed, count = 1000) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  const random = () => uniformFloat64(generator);
  const rates = Array.from({ length: count }, () => jStat.beta.inv(random(), alpha, beta));
  const outcomes = rates.map((rate) => Array.from({ length: 32 }, () => random() < rate));
  const after = (task, scored) => ({ scored, passed: outcomes[task].slice(0, scored).filter(Boolean).length });
  const accuracy = (placed) => mean(placed.map((inside, task) => inside === inBand(rates[task], band)));

  let tasks = rates.map((_, task) => after(task, FIRST_TRIALS));
  for (let doubt = tasksInDoubt(tasks, band, 32); doubt.includes(true); doubt = tasksInDoubt(tasks, band, 32)) {
    tasks = tasks.map((known, task) => (doubt[task] ? after(task, known.scored + 1) : known));
  }
  const sixteen = rates.map((_, task) => after(task, 16));
  return {
    tasks,
    trials: mean(tasks.map(({ scored }) => scored)),
    adaptive: accuracy(placeTasks(tasks, band)),
    // Sixteen trials for all are read both ways, by raw rate and under a fitted prior, and the better one counts.
    raw: accuracy(sixteen.map(({ passed }) => inBand(passed / 16, band))),
    fitted: accuracy(placeTasks(sixteen, band)),
  };
}

describe('adaptive profiling', () => {
  it.each([
    [1000, 10],
    [100, 30],
  ])(
    'places %i tasks within a point of 16 trials for all, with 35 in 100 fewer rollouts on average',
    (count, seeds) => {
      const pools = POOLS.map((pool) => {
        const runs = Array.from({ length: seeds }, (_, seed) => simulate(pool, seed, count));
        const [trials, adaptive, raw, fitted] = ['trials', 'adaptive', 'raw', 'fitted'].map((key) =>
          mean(runs.map((run) => run[key])),
        );
        return { pool, trials, adaptive, raw, fitted };
      });
      console.table(pools);
      for (const { adaptive, raw, fitted } of pools) expect(adaptive).toBeGreaterThan(Math.max(raw, fitted) - 0.01);
      expect(mean(pools.map(({ trials }) => trials))).toBeLessThan(16 * 0.65);
    },
  );

  it('gives some tasks more than 16 trials, and none more than the most allowed', () => {
    const most = Math.max(...simulate([1, 5], 1).tasks.map(({ scored }) => scored));
    expect(most).toBeGreaterThan(16);
    expect(most).toBeLessThanOrEqual(32);
  });

  it('recovers the prior even from trials that stopped on their outcomes', () => {
    const { alpha, beta } = fitPrior(simulate([0.5, 0.5], 2, 4000).tasks);
    expect([alpha, beta]).toEqual([expect.closeTo(0.5, 1), expect.closeTo(0.5, 1)]);
  });

  it('never places an unsolved or untried task in the band that has signal', () => {
    const tasks = [
      ...Array(50).fill({ scored: 12, passed: 0 }),
      ...Array(50).fill({ scored: 8, passed: 4 }),
      { scored: 0, passed: 0 },
    ];
    const placed = placeTasks(tasks, BAND_PRESETS['has-signal']);
    expect([placed[0], placed[50], placed[100]]).toEqual([false, true, false]);
  });
});

describe('bands', () => {
  const passesOfEight = (text) => [0, 1, 2, 3, 4, 5, 6, 7, 8].filter((passes) => inBand(passes / 8, parseBand(text)));

  it('hold the passes that their presets promise', () => {
    expect(passesOfEight('sweet-spot')).toEqual([1, 2, 3, 4, 5]);
    expect(passesOfEight('has-signal')).toEqual([1, 2, 3, 4, 5, 6, 7]);
    expect([inBand(7 / 10, band), inBand(9 / 10, BAND_PRESETS['has-signal'])]).toEqual([true, false]);
  });

  it.each(['0.1:0.7', '10%:70%', ' .1 : .70 ', 'Sweet-Spot'])('are read from %j', (text) => {
    expect(bandText(parseBand(text))).toBe('0.1:0.7');
  });

  it.each(['10:70', '0.7:0.1', '0.1', ':', '0:1:2', 'constructor'])('are refused as %j', (text) => {
    expect(() => parseBand(text)).toThrow(/Write low:high/);
  });
});
