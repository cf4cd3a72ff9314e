'use client';

import { usePathname } from 'next/navigation';
import { Fragment, useEffect, useRef, type ReactNode, type RefObject } from 'react';
import { formatCount } from '@/lib/core/format';
import { cn } from './cn';
import { Link } from './link';

export interface NavItem {
  href: string;
  label: string;
  icon?: ReactNode;
  count?: number;
  /** In a column, the heading over this item and those after it that have the same. */
  section?: string;
  /** By default the current item is the one whose path is the longest start of the page's. */
  current?: boolean;
}

interface NavProps {
  label: string;
  items: NavItem[];
  className?: string;
}

function useCurrentItem(items: NavItem[]): NavItem | undefined {
  const pathname = usePathname();
  if (items.some(({ current }) => current !== undefined)) return items.find(({ current }) => current);
  const pathOf = ({ href }: NavItem): string => href.replace(/[?#].*/, '');
  return items
    .filter((item) => `${pathname}/`.startsWith(`${pathOf(item)}/`))
    .sort((a, b) => pathOf(b).length - pathOf(a).length)[0];
}

/** A row of links scrolls sideways, and a long column down. The current link must not start out of sight. */
function useRevealCurrent(href: string | undefined): RefObject<HTMLElement | null> {
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const list = nav.current;
    const link = list?.querySelector<HTMLElement>('[aria-current]');
    if (!list || !link) return;
    const below = link.offsetTop - list.scrollTop;
    const inSight = below >= 0 && below + link.offsetHeight <= list.clientHeight;
    list.scrollTo({
      left: link.offsetLeft - (list.clientWidth - link.offsetWidth) / 2,
      top: inSight ? list.scrollTop : link.offsetTop - list.clientHeight / 2,
    });
  }, [href]);
  return nav;
}

export function LinkTabs({ label, items, className }: NavProps): ReactNode {
  const current = useCurrentItem(items);
  const nav = useRevealCurrent(current?.href);
  return (
    <nav
      ref={nav}
      aria-label={label}
      className={cn('relative flex gap-0.5 overflow-x-auto shadow-[inset_0_-1px_var(--line)]', className)}
    >
      {items.map((item) => (
        <Link
          key={item.href}
          href={item.href}
          aria-current={item === current ? 'page' : undefined}
          className="text-muted hover:text-fg hover:border-line-strong aria-[current]:border-accent aria-[current]:text-fg flex h-10 shrink-0 items-center gap-1.5 border-b-2 border-transparent px-2 font-medium -outline-offset-2 max-xl:[&_svg]:hidden"
        >
          {item.icon}
          {item.label}
          {item.count !== undefined && (
            <span className="bg-hover text-muted rounded-full px-1.5 text-xs">{formatCount(item.count)}</span>
          )}
        </Link>
      ))}
    </nav>
  );
}

/** A column from the md breakpoint up, and a scrolling row below it. */
export function SideNav({ label, items, className }: NavProps): ReactNode {
  const current = useCurrentItem(items);
  const nav = useRevealCurrent(current?.href);
  return (
    <nav ref={nav} aria-label={label} className={cn('relative flex gap-0.5 overflow-x-auto md:flex-col', className)}>
      {items.map((item, index) => (
        <Fragment key={item.href}>
          {item.section !== items[index - 1]?.section && item.section && (
            <p className="mt-3 px-2.5 py-1 text-xs font-semibold max-md:hidden">{item.section}</p>
          )}
          <Link
            href={item.href}
            aria-current={item === current ? 'page' : undefined}
            className="text-muted hover:bg-subtle hover:text-fg aria-[current]:bg-hover aria-[current]:text-fg flex shrink-0 items-center gap-2 rounded-md px-2.5 py-1.5 -outline-offset-2 aria-[current]:font-medium"
          >
            {item.icon}
            {item.label}
            {item.count !== undefined && <span className="ml-auto text-xs">{formatCount(item.count)}</span>}
          </Link>
        </Fragment>
      ))}
    </nav>
  );
}
