// How pages and the CLI word a comparison. A large p is "not distinguishable", never "equal".
import type { Comparison } from './api/comparisons';
import { formatPoints, plural } from './format';

export const TESTS: Record<Comparison['test'], string> = {
  mcnemar: "McNemar's exact test",
  'sign-flip': 'exact sign-flip test',
  t: 'paired t-test',
};

/** Rounding never moves a p across the line of significance. */
export function formatP(p: number): string {
  if (p < 0.0001) return '< 0.0001';
  const rounded = Number(p.toPrecision(3));
  return String(rounded === 0.05 ? p : rounded);
}

export function formatPointRange(range: Comparison['interval']): string {
  return range ? `${formatPoints(range[0])} to ${formatPoints(range[1])}` : 'unknown';
}

export function unsignedPoints(difference: number): string {
  return `${Math.abs(difference * 100).toFixed(1)} points`;
}

type Judged = Pick<Comparison, 'verdict' | 'difference' | 'detectable' | 'tasks'>;

export function describeVerdict({ verdict, difference, detectable, tasks }: Judged): string {
  const shared = plural(tasks, 'shared task');
  if (verdict !== 'not_distinguishable')
    return `A is ${verdict} than B by ${unsignedPoints(difference)}, over ${shared}.`;
  const blind = detectable ? ` A true difference below about ${unsignedPoints(detectable)} could well go unseen.` : '';
  return `A and B are not distinguishable over ${shared}.${blind}`;
}
