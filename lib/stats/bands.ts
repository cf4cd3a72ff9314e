// How hard each task is for one setup or for several, and which tasks lie in a band. docs/bands.md gives the method.
import { inBand, type Band } from '@/lib/core/band';
import { placeTasks } from './adaptive';
import type { Trials } from './prior';
import { wilson, type Interval } from './wilson';

/** One setup's scored trials of one task. */
export interface TaskTrials extends Trials {
  /** How often each distinct reward came up among the passes, and among the failures. */
  passes: readonly number[];
  failures: readonly number[];
}

/** One setup's trials by task position; null where nothing is scored. */
export type Profile = readonly (TaskTrials | null)[];

export interface Difficulty extends Trials {
  rate: number;
  /** The number of trials of one setup that would measure the rate as well. */
  size: number;
  /** Whether some setup's failures earned different rewards. */
  partial: boolean;
}

export function trialsOf(passes: readonly number[], failures: readonly number[]): TaskTrials {
  const sum = (counts: readonly number[]): number => counts.reduce((total, count) => total + count, 0);
  return { passes, failures, passed: sum(passes), scored: sum(passes) + sum(failures) };
}

/** Each setup that has scored a task weighs the same in its rate, however many trials it ran. */
export function measureTasks(profiles: readonly Profile[], tasks: number): (Difficulty | null)[] {
  return Array.from({ length: tasks }, (_, position) => {
    let [setups, scored, passed, rates, inverses, partial] = [0, 0, 0, 0, 0, false];
    for (const profile of profiles) {
      const trials = profile[position];
      if (!trials) continue;
      setups++;
      scored += trials.scored;
      passed += trials.passed;
      rates += trials.passed / trials.scored;
      inverses += 1 / trials.scored;
      partial ||= trials.failures.length > 1;
    }
    return setups > 0 ? { scored, passed, rate: rates / setups, size: setups ** 2 / inverses, partial } : null;
  });
}

export function difficultyInterval({ rate, size }: Difficulty): Interval {
  return wilson(rate, size);
}

/** For each task, whether it lies in the band. An unmeasured task lies in none. */
export function placeInBand(tasks: readonly (Difficulty | null)[], band: Band, adaptive: boolean): boolean[] {
  const measured = tasks.filter((task) => task !== null);
  const likely = adaptive ? placeTasks(measured, band) : [];
  let next = 0;
  return tasks.map((task) => {
    if (!task) return false;
    const placed = adaptive ? likely[next++] === true : inBand(task.rate, band);
    // "Has signal" leaves out 0 because equal rewards teach nothing. Failures with different rewards do teach.
    return placed || (!band.inclusive && task.passed === 0 && task.partial);
  });
}

export interface Bin {
  rate: number;
  low: number;
  high: number;
  tasks: number;
  inBand: number;
}

const MOST_STEPS = 20;

/** A step for each count of passes where nearly all tasks have the same few trials, else one every 5%. */
function stepsOf(tasks: readonly (Difficulty | null)[]): number {
  const counts = tasks.filter((task) => task !== null).map(({ scored }) => scored);
  for (let trials = 2; trials < MOST_STEPS; trials++) {
    if (counts.filter((scored) => scored === trials).length >= 0.8 * counts.length) return trials;
  }
  return MOST_STEPS;
}

/** Empty bins are left out. */
export function histogramOf(tasks: readonly (Difficulty | null)[], placed: readonly boolean[]): Bin[] {
  const steps = stepsOf(tasks);
  const bins = new Map<number, Bin>();
  tasks.forEach((task, position) => {
    if (!task) return;
    const { rate, passed, scored } = task;
    // The two ends hold only the tasks that are never, and always, solved.
    const step = passed % scored === 0 ? rate * steps : Math.min(steps - 1, Math.max(1, Math.round(rate * steps)));
    const bin = bins.get(step) ?? { rate: step / steps, low: rate, high: rate, tasks: 0, inBand: 0 };
    bin.low = Math.min(bin.low, rate);
    bin.high = Math.max(bin.high, rate);
    bin.tasks++;
    bin.inBand += Number(placed[position]);
    bins.set(step, bin);
  });
  return [...bins.values()].sort((a, b) => a.rate - b.rate);
}
