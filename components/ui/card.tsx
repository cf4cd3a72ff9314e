import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

/** Has no padding of its own: put a CardBody, a list or a bare Table in it. */
export function Card({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={cn('bg-surface min-w-0 overflow-clip rounded-lg border', className)} {...props} />;
}

interface CardHeaderProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

export function CardHeader({ title, description, actions }: CardHeaderProps): ReactNode {
  return (
    <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-4 gap-y-1 border-b px-4 py-1.5">
      <div className={cn('min-w-0 py-1', description && 'flex-1 basis-48')}>
        <h2 className="font-semibold wrap-anywhere">{title}</h2>
        {description && <p className="text-muted text-xs">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

export function CardBody({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={cn('p-4', className)} {...props} />;
}
