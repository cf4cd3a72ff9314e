import type { ReactNode } from 'react';
import { formatReward, plural } from '@/lib/core/format';
import type { ScoreItem } from '@/lib/core/outcome';
import { storableText } from '@/lib/core/text';
import { OutcomeIcon } from '../ui/outcome';
import { Summary } from '../ui/summary';
import { FoldedText } from './fold';

/** A short list is shown whole and in its order. Of a long one, what went well is folded away. */
const SHOWN = 8;

/** A note of more lines, such as a traceback, starts folded unless it is the first: several would bury the conversation. */
const NOTE_LINES = 3;

function Note({ text, open }: { text: string; open: boolean }): ReactNode {
  const lines = text.split('\n').length;
  const note = <FoldedText text={text} mono={lines > 1} />;
  if (lines <= NOTE_LINES) return note;
  return (
    <details open={open}>
      <Summary className="py-1">{plural(lines, 'line')}</Summary>
      {note}
    </details>
  );
}

function Item({ item, good, first }: { item: ScoreItem; good: boolean; first: boolean }): ReactNode {
  const { name, value, weight, note } = item;
  return (
    <li className="flex gap-2 px-3 py-1.5">
      <OutcomeIcon outcome={good ? 'pass' : 'fail'} className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1">
        <bdi className="wrap-anywhere">{storableText(name)}</bdi>
        {note && (
          <div className="text-muted text-xs">
            <Note text={note} open={first} />
          </div>
        )}
      </div>
      <span className="text-muted shrink-0 text-xs/5 tabular-nums">
        {[value !== 0 && value !== 1 && formatReward(value), weight !== undefined && weight !== 1 && `weight ${weight}`]
          .filter(Boolean)
          .join(' · ')}
      </span>
    </li>
  );
}

/** Under a penalty, an item that is met is the bad news. */
export function ScoreItems({ items, penalty }: { items: ScoreItem[]; penalty: boolean }): ReactNode {
  const good = ({ value, weight = 1 }: ScoreItem): boolean => (penalty || weight < 0 ? value <= 0 : value >= 1);
  const open = items.length <= SHOWN ? items : items.filter((item) => !good(item)).slice(0, SHOWN);
  const folded = items.filter((item) => !open.includes(item));
  const firstNoted = open.find((item) => item.note && !good(item));
  const list = (some: ScoreItem[]): ReactNode => (
    <ul className="divide-y">
      {some.map((item, index) => (
        <Item key={index} item={item} good={good(item)} first={item === firstNoted} />
      ))}
    </ul>
  );
  return (
    <div className="divide-y overflow-clip rounded-md border">
      {open.length > 0 && list(open)}
      {folded.length > 0 && (
        <details>
          <Summary className="bg-subtle w-auto px-3 py-1.5 text-xs">
            {folded.every(good) && !penalty ? `${folded.length} passed` : plural(folded.length, 'more item')}
          </Summary>
          {list(folded)}
        </details>
      )}
    </div>
  );
}
