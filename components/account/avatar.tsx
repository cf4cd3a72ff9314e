import type { ReactNode } from 'react';
import { cn } from '../ui/cn';

export function Avatar({ name, className }: { name: string; className?: string }): ReactNode {
  const classes =
    'bg-accent-soft text-accent inline-flex size-6 shrink-0 items-center justify-center rounded-full text-xs font-semibold uppercase';
  return (
    <span aria-hidden className={cn(classes, className)}>
      {name[0]}
    </span>
  );
}
