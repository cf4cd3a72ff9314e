import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

interface TableProps extends ComponentProps<'table'> {
  /** Names the table for screen readers. */
  label: string;
  /** Without its own frame, for use inside a Card. */
  bare?: boolean;
}

/** A table that is too wide scrolls inside its frame, by keyboard too, and never widens the page. */
export function Table({ label, bare, className, ...props }: TableProps): ReactNode {
  return (
    <div tabIndex={0} className={cn('relative overflow-x-auto', !bare && 'bg-surface rounded-lg border')}>
      <table aria-label={label} className={cn('w-full text-left', className)} {...props} />
    </div>
  );
}

/** Takes the Th cells of the one header row. */
export function Thead({ children }: { children: ReactNode }): ReactNode {
  return (
    <thead className="bg-subtle border-b">
      <tr>{children}</tr>
    </thead>
  );
}

export function Tbody({ className, ...props }: ComponentProps<'tbody'>): ReactNode {
  return <tbody className={cn('divide-y', className)} {...props} />;
}

export function Tr({ className, ...props }: ComponentProps<'tr'>): ReactNode {
  return <tr className={cn('hover:bg-subtle/60', className)} {...props} />;
}

export function Th({ numeric, className, ...props }: ComponentProps<'th'> & { numeric?: boolean }): ReactNode {
  const classes = cn('cell text-muted py-2 text-xs font-medium whitespace-nowrap', numeric && 'text-right', className);
  return <th scope="col" className={classes} {...props} />;
}

export function Td({ numeric, className, ...props }: ComponentProps<'td'> & { numeric?: boolean }): ReactNode {
  const figures = numeric ? 'text-right whitespace-nowrap' : 'normal-nums';
  return <td className={cn('cell', figures, className)} {...props} />;
}
