import type { ReactNode } from 'react';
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
  return `${100 * Math.min(1, Math.max(0, share))}%`;
}

/** A score and its 95% interval, always on the scale of 0 to 100%. The mark is thin, so that it hides no narrow band. */
export function IntervalBar({ value, interval, muted, className }: IntervalBarProps): ReactNode {
  const range = interval ? `, 95% interval ${formatInterval(interval)}` : '';
  const label = value === null ? 'No score yet' : `${formatPercent(value)}${range}`;
  return (
    <div
      role="img"
      aria-label={label}
      title={label}
      className={cn('relative flex h-4 min-w-24 items-center', muted ? 'text-muted' : 'text-chart-1', className)}
    >
      <div className="bg-hover h-1 w-full rounded-full" />
      {interval && (
        <div
          className="absolute h-2 rounded-xs bg-current opacity-35"
          style={{ left: place(interval[0]), right: place(1 - interval[1]) }}
        />
      )}
      {value !== null && (
        <div className="absolute h-3.5 w-0.5 -translate-x-1/2 rounded-full bg-current" style={{ left: place(value) }} />
      )}
    </div>
  );
}
