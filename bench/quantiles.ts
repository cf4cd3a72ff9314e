/** The value at this share of the sorted values. NaN of none. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * values.length)] ?? NaN;
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}
