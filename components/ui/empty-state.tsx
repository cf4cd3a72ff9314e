import type { ReactNode } from 'react';
import { cn } from './cn';

interface EmptyStateProps {
  icon?: ReactNode;
  title: ReactNode;
  /** Why there is nothing, and what to do next. */
  children?: ReactNode;
  action?: ReactNode;
  className?: string;
}

export function EmptyState({ icon, title, children, action, className }: EmptyStateProps): ReactNode {
  return (
    <div className={cn('bg-surface flex flex-col items-center rounded-lg border px-6 py-14 text-center', className)}>
      {icon && <div className="bg-subtle text-muted mb-4 rounded-lg border p-2.5 [&_svg]:size-5">{icon}</div>}
      <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
      {children && <div className="text-muted mt-1 max-w-md text-pretty wrap-anywhere">{children}</div>}
      {action && <div className="mt-5 flex max-w-full flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}
