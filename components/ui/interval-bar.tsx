import type { CSSProperties, ReactNode } from 'react';
import { formatInterval, formatPercent } from '@/lib/core/format';
import { cn } from './cn';

interface IntervalBarProps {
  /** From 0 to 1; null when nothing is scored. */
  value: number | null;
  interval: readonly [number, number] | null;
  /** Grey, for what must not look like a ranked model. */
  muted?: boolean;
  className?: string;
}

function place(share: number): string {
  return `${(100 * Math.min(1, Math.max(0, share))).toFixed(2)}%`;
}

/** A score and its 95% interval, always on the scale of 0 to 100%. The mark is thin, so that it hides no narrow band. */
export function IntervalBar({ value, interval, muted, className }: IntervalBarProps): ReactNode {
  const range = interval ? `, 95% interval ${formatInterval(interval)}` : '';
  const label = value === null ? 'No score yet' : `${formatPercent(value)}${range}`;
  const marks: CSSProperties & Record<`--${string}`, string | undefined> = {
    '--low': interval ? place(interval[0]) : undefined,
    '--high': interval ? place(interval[1]) : undefined,
    '--value': value === null ? undefined : place(value),
  };
  const classes = cn(
    'interval-bar',
    !interval && 'before:hidden',
    value === null && 'after:hidden',
    muted && 'text-muted',
    className,
  );
  return <div role="img" aria-label={label} title={label} className={classes} style={marks} />;
}
