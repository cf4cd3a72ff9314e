// A rank claims only what the data shows: entries that no test tells apart share one.
import { comparePaired, SIGNIFICANCE, type TaskCounts } from './paired';

/** Holm's adjusted p-values, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let highest = 0;
  const ascending = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  ascending.forEach(([index, p], place) => {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - place)));
    adjusted[index] = highest;
  });
  return adjusted;
}

/** For each entry, 1 + the number of entries that win a paired test against it, with Holm's correction over all pairs. */
export function rankEntries(entries: readonly TaskCounts[], clusters: Int32Array): number[] {
  const contests = entries.flatMap((a, first) =>
    entries.slice(0, first).flatMap((b, second) => {
      const result = comparePaired(a, b, clusters);
      return result ? [{ p: result.p, loser: result.difference > 0 ? second : first }] : [];
    }),
  );
  const adjusted = holm(contests.map(({ p }) => p));
  const ranks = entries.map(() => 1);
  contests.forEach(({ loser }, index) => {
    if ((adjusted[index] ?? 1) < SIGNIFICANCE) ranks[loser] = (ranks[loser] ?? 1) + 1;
  });
  return ranks;
}
