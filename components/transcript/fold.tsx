'use client';

import { ChevronDown, ChevronUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '@/lib/core/format';
import { storableText } from '@/lib/core/text';
import { Button } from '../ui/button';
import { cn } from '../ui/cn';
import { holdsCode } from '../ui/holds-code';

const HEAD = { characters: 1200, lines: 14 };
const TAIL = { characters: 400, lines: 4 };
/** Hiding less than this would save no room. */
const WORTH_FOLDING = { characters: 500, lines: 6 };

/** The end is kept in view as well as the start, since that is where an answer or an error is. */
function foldOf(text: string): { head: string; hidden: string; tail: string } | null {
  // A cut can fall between the two halves of a character, such as an emoji.
  const start = text.slice(0, HEAD.characters).replace(/\p{Surrogate}$/u, '');
  const end = text.slice(-TAIL.characters).replace(/^\p{Surrogate}/u, '');
  const head = start.split('\n').slice(0, HEAD.lines).join('\n');
  const tail = end.split('\n').slice(-TAIL.lines).join('\n');
  const hidden = text.slice(head.length, text.length - tail.length);
  const long = hidden.length > WORTH_FOLDING.characters || hidden.split('\n').length > WORTH_FOLDING.lines;
  return long ? { head, hidden, tail } : null;
}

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
