// For server components: importing this from a client component would ship every grammar to the browser.
import type { ReactNode } from 'react';
import { cn } from './cn';
import { CopyButton } from './copy';
import { highlight } from './highlight';

interface CodeProps {
  children: string;
  language?: string;
  /** Wraps long lines instead of scrolling. */
  wrap?: boolean;
  className?: string;
}

export function Code({ children, language, wrap, className }: CodeProps): ReactNode {
  return (
    <div className={cn('not-prose bg-subtle relative min-w-0 rounded-md border', className)}>
      <pre
        tabIndex={0}
        dir="ltr"
        className={cn('max-h-[inherit] overflow-auto py-2.5 pr-10 pl-3 text-xs/5', wrap && 'user-text')}
      >
        <code>{highlight(children, language)}</code>
      </pre>
      <CopyButton text={children} label="Copy code" className="bg-subtle absolute top-1.5 right-1.5" />
    </div>
  );
}
