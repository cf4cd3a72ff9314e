// Native controls, so that forms, autofill and phones' own pickers work as people expect.
import { ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

const CONTROL =
  'border-line-strong bg-surface text-fg placeholder:text-muted aria-invalid:border-fail disabled:bg-subtle disabled:text-muted w-full min-w-0 rounded-md border px-2.5 text-sm shadow-xs focus-visible:-outline-offset-1';

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return <input className={cn(CONTROL, 'h-8', className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return <textarea rows={4} className={cn(CONTROL, 'py-1.5', className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<'select'>): ReactNode {
  return (
    <span className={cn('relative block min-w-0', className)}>
      <select className={cn(CONTROL, 'h-8 appearance-none truncate pr-8')} {...props} />
      <ChevronDown className="text-muted pointer-events-none absolute top-2 right-2" />
    </span>
  );
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'type'> {
  /** Without it, give an aria-label. */
  label?: ReactNode;
  hint?: ReactNode;
  type?: 'checkbox' | 'radio';
}

export function Checkbox({ label, hint, className, type = 'checkbox', ...props }: CheckboxProps): ReactNode {
  const box = 'accent-accent-solid size-4 shrink-0';
  if (!label) return <input type={type} className={cn(box, 'align-middle', className)} {...props} />;
  return (
    <label className={cn('flex items-start gap-2', className)}>
      <input type={type} className={cn(box, 'mt-0.5')} {...props} />
      <span className="min-w-0">
        {label}
        {hint && <span className="text-muted block text-xs">{hint}</span>}
      </span>
    </label>
  );
}
