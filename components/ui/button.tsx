import { cva, type VariantProps } from 'class-variance-authority';
import { LoaderCircle } from 'lucide-react';
import { Slot } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

const button = cva('button', {
  variants: {
    variant: {
      primary: 'bg-accent-solid text-on-accent border-transparent shadow-xs hover:brightness-95',
      secondary: 'border-line-strong bg-surface text-fg hover:bg-subtle shadow-xs',
      ghost: 'text-muted hover:bg-hover hover:text-fg border-transparent',
      danger: 'border-line-strong bg-surface text-fail hover:border-fail hover:bg-fail-soft shadow-xs',
    },
    size: { sm: 'h-7 px-2.5 text-xs [&_svg]:size-3.5', md: 'h-8 px-3 text-sm', icon: 'size-8' },
  },
  defaultVariants: { variant: 'secondary', size: 'md' },
});

export interface ButtonProps extends ComponentProps<'button'>, VariantProps<typeof button> {
  /** Styles its one child, such as a Link, instead of making a button. */
  asChild?: boolean;
  pending?: boolean;
}

export function Button({ variant, size, asChild, pending, className, children, ...props }: ButtonProps): ReactNode {
  const classes = cn(button({ variant, size }), className);
  if (asChild) {
    return (
      <Slot.Root className={classes} {...props}>
        {children}
      </Slot.Root>
    );
  }
  return (
    <button type="button" {...props} className={classes} disabled={props.disabled || pending} aria-busy={pending}>
      {pending && <LoaderCircle className="animate-spin [&+svg]:hidden" />}
      {children}
    </button>
  );
}
