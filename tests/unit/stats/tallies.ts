import type { TaskTally } from '@/lib/core/figures';
import { clusterIds } from '@/lib/stats/clusters';
import { comparePaired } from '@/lib/stats/paired';

/** The worked example of docs/statistics.md: passes out of 8. */
export const A = [8, 8, 7, 6, 4, 3, 2, 1, 0, 0];
export const B = [8, 7, 5, 5, 2, 2, 0, 1, 0, 0];

export const SEEDED = { seed: 20_240_611, numRuns: 200 };

export function tally(passed: number, scored: number, planned = scored, group: string | null = null): TaskTally {
  return { planned, scored, passed, rewardSum: passed, group };
}

export const tallies = (passes: number[], trials: number) => passes.map((passed) => tally(passed, trials));

export const repeat = <Value>(count: number, value: Value) => Array<Value>(count).fill(value);

export const counts = (passed: number[], trials: number) => ({ passed, scored: passed.map(() => trials) });

export const ungrouped = (tasks: number) => clusterIds(repeat(tasks, null));

export function compare(a: number[], b: number[], trials: number, groups?: (string | null)[]) {
  return comparePaired(counts(a, trials), counts(b, trials), groups ? clusterIds(groups) : ungrouped(a.length))!;
}

export const rounded = (values: readonly (number | null | undefined)[] | null, digits = 4) =>
  values?.map((value) => Number(value?.toFixed(digits)));
