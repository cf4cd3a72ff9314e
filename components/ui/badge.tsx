import { cva, type VariantProps } from 'class-variance-authority';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

const badge = cva('badge', {
  variants: {
    tone: {
      neutral: 'bg-hover text-muted',
      outline: 'border-line-strong text-muted',
      accent: 'bg-accent-soft text-accent',
      pass: 'bg-pass-soft text-pass',
      fail: 'bg-fail-soft text-fail',
      error: 'bg-error-soft text-error',
    },
  },
  defaultVariants: { tone: 'neutral' },
});

export type BadgeTone = NonNullable<VariantProps<typeof badge>['tone']>;

export function Badge({ tone, className, ...props }: ComponentProps<'span'> & { tone?: BadgeTone }): ReactNode {
  return <span className={cn(badge({ tone }), className)} {...props} />;
}
