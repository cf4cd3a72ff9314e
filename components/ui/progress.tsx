import type { ReactNode } from 'react';
import { cn } from './cn';

const FILLS = { accent: 'bg-accent-solid', pass: 'bg-pass', fail: 'bg-fail', error: 'bg-error' };

interface ProgressProps {
  label: string;
  /** One amount, or several that stack. */
  value: number | { value: number; tone: keyof typeof FILLS }[];
  max: number;
  className?: string;
}

export function Progress({ label, value, max, className }: ProgressProps): ReactNode {
  const parts = typeof value === 'number' ? [{ value, tone: 'accent' as const }] : value;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={parts.reduce((sum, part) => sum + part.value, 0)}
      aria-valuemax={max}
      className={cn('bg-hover flex h-1.5 overflow-hidden rounded-full', className)}
    >
      {parts.map((part) => (
        <div
          key={part.tone}
          className={cn('transition-[width] duration-500', FILLS[part.tone])}
          style={{ width: `${max > 0 ? (100 * part.value) / max : 0}%` }}
        />
      ))}
    </div>
  );
}
