'use client';

import { ChevronDown, ChevronUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '@/lib/core/format';
import { storableText } from '@/lib/core/text';
import { Button } from '../ui/button';
import { cn } from '../ui/cn';
import { holdsCode } from '../ui/holds-code';
import { foldOf } from './fold-of';

/** Plain text, never Markdown: a transcript shows exactly what was sent and what came back. */
export function FoldedText({ text, mono = holdsCode(text) }: { text: string; mono?: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const fold = foldOf(text);
  const show = (part: string): ReactNode => (
    <div className={cn('user-text', mono ? 'font-mono text-xs/5' : 'leading-6')}>{storableText(part)}</div>
  );
  if (!fold) return show(text);
  return (
    <>
      {show(open ? text : fold.head)}
      <div className="my-1.5 flex items-center gap-2">
        <Button size="sm" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronUp /> : <ChevronDown />}
          {open ? 'Fold' : `Show ${plural(fold.hidden.length, 'more character')}`}
        </Button>
        {!open && <span aria-hidden className="flex-1 border-t border-dashed" />}
      </div>
      {!open && show(fold.tail)}
    </>
  );
}
