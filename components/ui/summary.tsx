import { ChevronRight } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

/** What opens a <details>. */
export function Summary({ className, children, ...props }: ComponentProps<'summary'>): ReactNode {
  const classes = 'text-muted hover:text-fg flex w-fit list-none items-center gap-1 [&::-webkit-details-marker]:hidden';
  return (
    <summary className={cn(classes, className)} {...props}>
      <ChevronRight className="size-3.5 [[open]>summary>&]:rotate-90" />
      {children}
    </summary>
  );
}
