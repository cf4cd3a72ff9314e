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

/** By trials, then passes. */
type Table = Float64Array[];

interface Rule {
  /** Whether to go on, as 1 or 0. */
  continues: Table;
  /** The share of tasks that it is expected to misplace. */
  error: number;
}

function table(maxTrials: number, cell: (trials: Trials) => number): Table {
  return Array.from({ length: maxTrials + 1 }, (_, scored) =>
    Float64Array.from({ length: scored + 1 }, (_, passed) => cell({ scored, passed })),
  );
}

/** Backward induction. `goesOn` is told how much error going on would save, net of `price` for each trial it takes. */
function solve(
  doubt: Table,
  { alpha, beta }: Prior,
  price: number,
  goesOn: (scored: number, gain: number) => boolean,
): Rule {
  const continues = doubt.map((row) => new Float64Array(row.length));
  const cost = Float64Array.from(doubt.at(-1) ?? []);
  const error = Float64Array.from(cost);
  for (let scored = doubt.length - 2; scored >= 0; scored--) {
    const decisions = continues[scored] ?? [];
    doubt[scored]?.forEach((stopNow, passed) => {
      const next = (alpha + passed) / (alpha + beta + scored);
      const expected = (row: Float64Array): number => next * (row[passed + 1] ?? 0) + (1 - next) * (row[passed] ?? 0);
      const onward = price + expected(cost);
      const more = goesOn(scored, stopNow - onward);
      decisions[passed] = Number(more);
      cost[passed] = more ? onward : stopNow;
      error[passed] = more ? expected(error) : stopNow;
    });
  }
  return { continues, error: error[0] ?? 0 };
}

function stoppingRule(prior: Prior, band: Band, maxTrials: number): Rule {
  const doubt = table(maxTrials, (trials) => 0.5 - Math.abs(chanceInBand(trials, prior, band) - 0.5));
  const allowed = solve(doubt, prior, 0, (scored) => scored < REFERENCE_TRIALS).error + ALLOWANCE;
  const atPrice = (logPrice: number): Rule =>
    solve(doubt, prior, 10 ** logPrice, (scored, gain) => scored < FIRST_TRIALS || gain > 0);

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
  return tasks.map(({ scored, passed }) => continues[scored]?.[passed] === 1);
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
