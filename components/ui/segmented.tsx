import { ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatCount } from '@/lib/core/format';
import { cn } from './cn';
import { Link } from './link';

const GROUP = 'bg-hover/70 inline-flex max-w-full gap-0.5 overflow-x-auto rounded-md p-0.5';
const ITEM =
  'text-muted hover:text-fg data-[state=on]:bg-surface data-[state=on]:text-fg data-[state=on]:ring-line-strong flex h-7 shrink-0 items-center gap-1.5 rounded-[5px] px-2.5 text-[13px] font-medium whitespace-nowrap -outline-offset-2 data-[state=on]:ring [&_svg]:size-3.5';

function Count({ count }: { count: number | undefined }): ReactNode {
  if (count === undefined) return null;
  return (
    <>
      {' '}
      <span className="text-muted text-xs font-normal tabular-nums">{formatCount(count)}</span>
    </>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: ReactNode; count?: number }[];
  onChange: (value: Value) => void;
  className?: string;
}

/** One choice of a few, held in a client component's state. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  const { label, value, options, onChange, className } = props;
  function choose(next: string): void {
    const option = options.find((candidate) => candidate.value === next);
    if (option) onChange(option.value);
  }
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={choose}
      className={cn(GROUP, className)}
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value} className={ITEM}>
          {option.label}
          <Count count={option.count} />
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

interface SegmentedLinksProps {
  label: string;
  items: readonly { href: string; label: ReactNode; count?: number; current: boolean }[];
  className?: string;
}

/** One choice of a few, held in the URL. */
export function SegmentedLinks({ label, items, className }: SegmentedLinksProps): ReactNode {
  return (
    <nav aria-label={label} className={cn(GROUP, className)}>
      {items.map((item) => (
        <Link
          key={item.href}
          href={item.href}
          scroll={false}
          aria-current={item.current ? 'true' : undefined}
          data-state={item.current ? 'on' : 'off'}
          className={ITEM}
        >
          {item.label}
          <Count count={item.count} />
        </Link>
      ))}
    </nav>
  );
}
