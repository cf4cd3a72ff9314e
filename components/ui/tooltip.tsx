'use client';

import { Tooltip as Primitive } from 'radix-ui';
import type { ReactNode } from 'react';

/** Explains a word or an icon on hover and on focus. A phone shows none, so nothing essential goes here alone. */
export function Tooltip({ content, children }: { content: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Primitive.Provider delayDuration={250}>
      <Primitive.Root>
        <Primitive.Trigger asChild>
          <span tabIndex={0} className="inline-flex max-w-full cursor-default items-center rounded-sm align-middle">
            {children}
          </span>
        </Primitive.Trigger>
        <Primitive.Portal>
          <Primitive.Content
            sideOffset={6}
            collisionPadding={8}
            className="bg-fg text-canvas z-50 max-w-72 rounded-md px-2.5 py-1.5 text-xs shadow-md"
          >
            {content}
          </Primitive.Content>
        </Primitive.Portal>
      </Primitive.Root>
    </Primitive.Provider>
  );
}
