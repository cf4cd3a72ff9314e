// The spread of true pass rates over a run's tasks, as a Beta distribution fitted to the run itself.
import jStat from 'jstat';
import type { Band } from '@/lib/core/band';

export interface Trials {
  scored: number;
  passed: number;
}

export interface Prior {
  alpha: number;
  beta: number;
}

/** How far, in natural logarithms, the parameters are expected to lie from 1. It steadies a fit to few tasks. */
const LOG_SPREAD = 1;
const FINEST_STEP = 0.005;
const MOVES = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => [x, y] as const));

/** The sum over tasks of ln x(x+1)…(x+n−1), where n is each task's count. */
function logRising(counts: number[]): (x: number) => number {
  const exceeding: number[] = [];
  for (const count of counts) for (let k = 0; k < count; k++) exceeding[k] = (exceeding[k] ?? 0) + 1;
  return (x) => exceeding.reduce((total, tasks, k) => total + tasks * Math.log(x + k), 0);
}

/** By the beta-binomial likelihood, which stays valid when the number of trials depended on their outcomes. */
export function fitPrior(tasks: readonly Trials[]): Prior {
  const ofPasses = logRising(tasks.map(({ passed }) => passed));
  const ofFailures = logRising(tasks.map(({ scored, passed }) => scored - passed));
  const ofTrials = logRising(tasks.map(({ scored }) => scored));

  function fit(x: number, y: number): number {
    const [alpha, beta] = [Math.exp(x), Math.exp(y)];
    return ofPasses(alpha) + ofFailures(beta) - ofTrials(alpha + beta) - (x ** 2 + y ** 2) / (2 * LOG_SPREAD ** 2);
  }

  let best = { x: 0, y: 0, value: fit(0, 0) };
  for (let step = 1; step > FINEST_STEP;) {
    const from = best;
    for (const [dx, dy] of MOVES) {
      const [x, y] = [from.x + dx * step, from.y + dy * step];
      const value = fit(x, y);
      if (value > best.value) best = { x, y, value };
    }
    if (best === from) step /= 2;
  }
  return { alpha: Math.exp(best.x), beta: Math.exp(best.y) };
}

/**
 * No number of trials tells a rate of exactly 0 from a tiny one, so a band that leaves out 0 or 1 is taken to leave out
 * what 16 trials would most likely show as 0 or 1.
 */
const NEARLY_NEVER = 1 - 0.5 ** (1 / 16);

/** The probability that a task's true pass rate lies in the band, given its trials. */
export function chanceInBand(
  { scored, passed }: Trials,
  { alpha, beta }: Prior,
  { low, high, inclusive }: Band,
): number {
  const below = (rate: number): number => jStat.ibeta(rate, alpha + passed, beta + scored - passed);
  const margin = inclusive ? 0 : NEARLY_NEVER;
  return Math.max(0, below(Math.min(high, 1 - margin)) - below(Math.max(low, margin)));
}
