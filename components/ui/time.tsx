'use client';

import { useSyncExternalStore, type ReactNode } from 'react';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TICK = 10_000;

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'always' });
const day = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium' });

function subscribe(onTick: () => void): () => void {
  const timer = setInterval(onTick, TICK);
  return () => clearInterval(timer);
}

function describe(date: Date, now: number, upcoming?: boolean): string {
  const offset = date.getTime() - now;
  const distance = Math.abs(offset);
  if (upcoming && offset < MINUTE) return 'shortly';
  if (distance < MINUTE) return 'just now';
  if (distance < HOUR) return relative.format(Math.trunc(offset / MINUTE), 'minute');
  if (distance < DAY) return relative.format(Math.trunc(offset / HOUR), 'hour');
  if (distance < 30 * DAY) return relative.format(Math.round(offset / DAY), 'day');
  return day.format(date);
}

function clock(): number {
  return Math.floor(Date.now() / TICK) * TICK;
}

/** Null during hydration, which keeps the server's words; the reader's own clock and zone then take over. */
function serverClock(): number | null {
  return typeof window === 'undefined' ? clock() : null;
}

interface TimeProps {
  value: string;
  /** Of what is still to happen, though its time may have come. */
  upcoming?: boolean;
  className?: string;
}

/** "5 minutes ago", with the full time on hover. */
export function Time({ value, upcoming, className }: TimeProps): ReactNode {
  const now = useSyncExternalStore(subscribe, clock, serverClock);
  const date = new Date(value);
  return (
    <time
      dateTime={value}
      title={now === null ? value : date.toLocaleString()}
      className={className}
      suppressHydrationWarning
    >
      {now === null ? value : describe(date, now, upcoming)}
    </time>
  );
}
