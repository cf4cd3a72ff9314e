// Trials are reduced per task, then tasks are combined, so each task weighs the same however often it was tried.
import type { Estimates, TaskTally } from '@/lib/core/figures';
import { clusteredMean, clusterIds, type ClusteredMean } from './clusters';
import { criticalT } from './distributions';
import { wilson, type Interval } from './wilson';

/** With fewer clusters than this that pass, or that fail, the standard error is itself too noisy to size an interval. */
const FEW_CLUSTERS = 10;

/** Give a tally for every task, scored or not: those with nothing scored widen the bounds and withhold pass@k. */
export function estimate(tallies: readonly TaskTally[]): Estimates {
  const whole = { bounds: bounds(tallies), ...passCurves(tallies) };
  const tasks = tallies.filter(({ scored }) => scored > 0);
  if (tasks.length === 0) {
    return { passRate: null, meanReward: null, standardError: null, rerunError: null, interval: null, ...whole };
  }
  const clusters = clusterIds(tasks.map(({ group }) => group));
  const rates = clusteredMean(Float64Array.from(tasks, rateOf), clusters);
  return {
    passRate: rates.mean,
    meanReward: sum(tasks, ({ rewardSum, scored }) => rewardSum / scored) / tasks.length,
    standardError: rates.standardError,
    rerunError: rerunError(tasks),
    interval: runInterval(tasks, clusters, rates),
    ...whole,
  };
}

function rateOf({ passed, scored }: TaskTally): number {
  return passed / scored;
}

function sum(tasks: readonly TaskTally[], value: (task: TaskTally) => number): number {
  return tasks.reduce((total, task) => total + value(task), 0);
}

function rerunError(tasks: readonly TaskTally[]): number | null {
  if (tasks.some(({ scored }) => scored < 2)) return null;
  return Math.sqrt(sum(tasks, (task) => (rateOf(task) * (1 - rateOf(task))) / (task.scored - 1))) / tasks.length;
}

/** Wilson at the effective size m(1−m)/SE², which lies between the number of clusters and that of rollouts. */
function runInterval(tasks: readonly TaskTally[], clusters: Int32Array, rates: ClusteredMean): Interval {
  const { mean, standardError, sums } = rates;
  const clustersWith = (holds: (task: TaskTally) => boolean): number => {
    const seen = new Set<number | undefined>();
    tasks.some((task, index) => holds(task) && seen.add(clusters[index]).size >= FEW_CLUSTERS);
    return seen.size;
  };
  const rarer = Math.min(
    clustersWith(({ passed }) => passed > 0),
    clustersWith(({ passed, scored }) => passed < scored),
  );
  if (!standardError || rarer < FEW_CLUSTERS) return wilson(mean, sums.length);

  const rollouts = sum(tasks, ({ scored }) => scored);
  const size = Math.min(Math.max((mean * (1 - mean)) / standardError ** 2, sums.length), rollouts);
  return wilson(mean, size, criticalT(sums.length - 1));
}

/** A task that was never tried could have gone either way. */
function bounds(tallies: readonly TaskTally[]): Interval | null {
  if (tallies.length === 0) return null;
  const low = sum(tallies, ({ planned, passed }) => (planned > 0 ? passed / planned : 0));
  const high = sum(tallies, ({ planned, scored, passed }) => (planned > 0 ? (passed + planned - scored) / planned : 1));
  return [low / tallies.length, high / tallies.length];
}

/** C(c,k)/C(n,k) is a running product of ratios below 1, so nothing overflows however large n is. */
function passCurves(tallies: readonly TaskTally[]): Pick<Estimates, 'passAtK' | 'passAllK'> {
  const passAtK: Record<string, number> = {};
  const passAllK: Record<string, number> = {};
  const reach = tallies.reduce((least, { scored }) => Math.min(least, scored), tallies[0]?.scored ?? 0);
  if (reach === 0) return { passAtK, passAllK };

  const kinds = new Map<string, { scored: number; passed: number; tasks: number; allFail: number; allPass: number }>();
  for (const { scored, passed } of tallies) {
    const kind = kinds.get(`${passed}/${scored}`);
    if (kind) kind.tasks++;
    else kinds.set(`${passed}/${scored}`, { scored, passed, tasks: 1, allFail: 1, allPass: 1 });
  }
  for (let drawn = 0; drawn < reach; drawn++) {
    let some = 0;
    let all = 0;
    for (const kind of kinds.values()) {
      kind.allFail *= Math.max(0, kind.scored - kind.passed - drawn) / (kind.scored - drawn);
      kind.allPass *= Math.max(0, kind.passed - drawn) / (kind.scored - drawn);
      some += kind.tasks * (1 - kind.allFail);
      all += kind.tasks * kind.allPass;
    }
    passAtK[drawn + 1] = some / tallies.length;
    passAllK[drawn + 1] = all / tallies.length;
  }
  return { passAtK, passAllK };
}
