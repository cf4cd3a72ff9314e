// Adaptive profiling: a task gets another trial only while that is likely enough to change which side of the band it is
// placed on. The rule is the optimal stopping rule under the fitted prior, made just strict enough that placements are
// expected to be as accurate as with 16 trials for every task.
import type { Band } from '@/lib/core/band';
import { chanceInBand, fitPrior, type Prior, type Trials } from './prior';

/** Every task gets these, since the prior has to be fitted to something. */
export const FIRST_TRIALS = 3;

const REFERENCE_TRIALS = 16;
/** The share of tasks that may be misplaced beyond what the reference would misplace. */
const ALLOWANCE = 0.003;
const BISECTIONS = 16;

/** Tables over (trials, passes) are triangular, and stored flat. */
function cell(scored: number, passed: number): number {
  return (scored * (scored + 1)) / 2 + passed;
}

interface Rule {
  /** Whether to go on, as 1 or 0. */
  continues: Uint8Array;
  /** The share of tasks that it is expected to misplace. */
  error: number;
}

interface Problem extends Prior {
  /** The chance of misplacing a task that stops here. */
  doubt: Float64Array;
}

/** Backward induction: between `least` and `most` trials, a task goes on while that saves more error than it costs. */
function solve({ doubt, alpha, beta }: Problem, price: number, least: number, most: number): Rule {
  const continues = new Uint8Array(doubt.length);
  const cost = doubt.slice(cell(most, 0), cell(most + 1, 0));
  const error = cost.slice();
  for (let scored = most - 1; scored >= 0; scored--) {
    for (let passed = 0; passed <= scored; passed++) {
      const pass = (alpha + passed) / (alpha + beta + scored);
      const stopNow = doubt[cell(scored, passed)] ?? 0;
      const onward = price + pass * (cost[passed + 1] ?? 0) + (1 - pass) * (cost[passed] ?? 0);
      const more = scored < least || onward < stopNow;
      continues[cell(scored, passed)] = more ? 1 : 0;
      cost[passed] = more ? onward : stopNow;
      error[passed] = more ? pass * (error[passed + 1] ?? 0) + (1 - pass) * (error[passed] ?? 0) : stopNow;
    }
  }
  return { continues, error: error[0] ?? 0 };
}

function stoppingRule(prior: Prior, band: Band, maxTrials: number): Rule {
  const doubt = new Float64Array(cell(maxTrials + 1, 0));
  for (let scored = FIRST_TRIALS; scored <= maxTrials; scored++) {
    for (let passed = 0; passed <= scored; passed++) {
      doubt[cell(scored, passed)] = 0.5 - Math.abs(chanceInBand({ scored, passed }, prior, band) - 0.5);
    }
  }
  const problem = { ...prior, doubt };
  const reference = Math.min(REFERENCE_TRIALS, maxTrials);
  const allowed = solve(problem, 0, reference, reference).error + ALLOWANCE;
  const atPrice = (logPrice: number): Rule => solve(problem, 10 ** logPrice, FIRST_TRIALS, maxTrials);

  // The dearer a trial, the fewer are taken and the more tasks are misplaced.
  let [cheap, dear] = [-6, -1];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (cheap + dear) / 2;
    if (atPrice(middle).error <= allowed) cheap = middle;
    else dear = middle;
  }
  return atPrice(cheap);
}

/** For each task, whether it should get another trial. */
export function tasksInDoubt(tasks: readonly Trials[], band: Band, maxTrials: number): boolean[] {
  const { continues } = stoppingRule(fitPrior(tasks), band, maxTrials);
  return tasks.map(({ scored, passed }) => continues[cell(scored, passed)] === 1);
}

/** For each task, whether it more likely than not lies in the band. Raw rates mislead where trials stopped early. */
export function placeTasks(tasks: readonly Trials[], band: Band): boolean[] {
  const prior = fitPrior(tasks);
  const placed = new Map<string, boolean>();
  return tasks.map((task) => {
    const key = `${task.passed}/${task.scored}`;
    if (!placed.has(key)) placed.set(key, task.scored > 0 && chanceInBand(task, prior, band) > 0.5);
    return placed.get(key) === true;
  });
}
