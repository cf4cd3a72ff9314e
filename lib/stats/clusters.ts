// Tasks that share a group are one observation between them. A task with no group is a cluster of its own.

/** Rates are ratios of small counts, so anything below this is rounding and not a difference. */
export const ROUNDING = 1e-12;

/** Numbers each task's cluster, from 0 and without gaps. */
export function clusterIds(groups: readonly (string | null)[]): Int32Array {
  const known = new Map<string, number>();
  let count = 0;
  return Int32Array.from(groups, (group) => {
    if (group === null) return count++;
    const id = known.get(group) ?? count++;
    known.set(group, id);
    return id;
  });
}

export interface ClusteredMean {
  mean: number;
  /** Null with fewer than two clusters. */
  standardError: number | null;
  /** The sum of the values in each cluster that has any. */
  sums: Float64Array;
}

/**
 * The mean of one value a task, where NaN marks a task without one.
 * SE² = G/(G−1) × Σ_g (Σ_{i∈g} (x_i − mean))² / T², which is sd²/T when every task stands alone.
 */
export function clusteredMean(values: Float64Array, clusters: Int32Array): ClusteredMean {
  const sums = new Float64Array(values.length);
  const sizes = new Int32Array(values.length);
  let total = 0;
  let tasks = 0;
  for (let task = 0; task < values.length; task++) {
    const value = values[task] ?? NaN;
    if (Number.isNaN(value)) continue;
    const cluster = clusters[task] ?? task;
    sums[cluster] = (sums[cluster] ?? 0) + value;
    sizes[cluster] = (sizes[cluster] ?? 0) + 1;
    total += value;
    tasks++;
  }
  const mean = total / tasks;

  let count = 0;
  let squares = 0;
  for (let cluster = 0; cluster < sizes.length; cluster++) {
    const size = sizes[cluster] ?? 0;
    if (size === 0) continue;
    const sum = sums[cluster] ?? 0;
    squares += (sum - size * mean) ** 2;
    sums[count++] = sum;
  }
  const error = Math.sqrt((count / (count - 1)) * squares) / tasks;
  return { mean, standardError: count < 2 ? null : error < ROUNDING ? 0 : error, sums: sums.subarray(0, count) };
}
