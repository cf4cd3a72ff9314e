'use client';

import { DropdownMenu as Primitive } from 'radix-ui';
import type { ComponentProps, ReactElement, ReactNode } from 'react';
import { cn } from './cn';

interface DropdownMenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function DropdownMenu({ trigger, align = 'end', children }: DropdownMenuProps): ReactNode {
  return (
    <Primitive.Root modal={false}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className="bg-surface z-50 max-h-[min(24rem,var(--radix-dropdown-menu-content-available-height))] max-w-80 min-w-44 overflow-y-auto rounded-lg border p-1 shadow-lg outline-none"
        >
          {children}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DropdownItem({ className, ...props }: ComponentProps<typeof Primitive.Item>): ReactNode {
  const classes =
    'data-highlighted:bg-hover [&_svg]:text-muted flex cursor-pointer items-center gap-2 rounded-md px-2 py-1.5 outline-none data-disabled:opacity-55';
  return <Primitive.Item className={cn(classes, className)} {...props} />;
}

export function DropdownLabel({ children }: { children: ReactNode }): ReactNode {
  return <Primitive.Label className="text-muted truncate px-2 py-1.5 text-xs">{children}</Primitive.Label>;
}

export function DropdownSeparator(): ReactNode {
  return <Primitive.Separator className="bg-line -mx-1 my-1 h-px" />;
}
