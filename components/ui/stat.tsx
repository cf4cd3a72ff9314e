import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

/** A framed row of Stats that wraps on a phone. */
export function Stats({ className, ...props }: ComponentProps<'dl'>): ReactNode {
  return <dl className={cn('bg-surface flex flex-wrap overflow-clip rounded-lg border', className)} {...props} />;
}

export function Stat({ label, value, hint }: { label: ReactNode; value: ReactNode; hint?: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 flex-1 basis-40 px-4 py-3 shadow-[-1px_0_var(--line),0_-1px_var(--line)]">
      <dt className="text-muted text-xs font-medium">{label}</dt>
      <dd className="mt-1 text-xl font-semibold tracking-tight tabular-nums">{value}</dd>
      {hint && <dd className="text-muted mt-0.5 text-xs">{hint}</dd>}
    </div>
  );
}

/** A list of Facts: a label on the left, its value on the right. */
export function Facts({ className, ...props }: ComponentProps<'dl'>): ReactNode {
  return <dl className={cn('space-y-2', className)} {...props} />;
}

export function Fact({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-baseline justify-between gap-4">
      <dt className="text-muted max-w-3/5 shrink-0 wrap-anywhere">{label}</dt>
      <dd className="min-w-0 text-right wrap-anywhere">{children}</dd>
    </div>
  );
}
