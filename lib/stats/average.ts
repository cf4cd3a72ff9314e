import type { Interval } from './wilson';

export interface Rate {
  passRate: number;
  interval: Interval;
}

/**
 * The mean of independent rates, each weighing the same. Each side of the interval adds the parts' own margins on that
 * side in quadrature (the method of variance estimates recovery), so a part at 0% or 100% still adds its doubt.
 */
export function averageRates(parts: readonly Rate[]): Rate | null {
  if (parts.length === 0) return null;
  const passRate = parts.reduce((total, part) => total + part.passRate, 0) / parts.length;
  const margin = (side: 0 | 1): number =>
    Math.hypot(...parts.map((part) => part.passRate - part.interval[side])) / parts.length;
  return { passRate, interval: [Math.max(0, passRate - margin(0)), Math.min(1, passRate + margin(1))] };
}
