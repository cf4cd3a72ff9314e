'use client';

import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '@/lib/core/errors';

const RETRY_MS = 3000;
/** After a read, it rests this many times as long as the read took, so that a large run or a busy hub is asked less. */
const REST_FACTOR = 3;

export interface Reading<Value> {
  value: Value;
  /** The state of things when it was asked for. */
  stamp: string;
}

interface LiveOptions<Value> {
  /** What the server rendered. It is shown until there is a later reading under the same key. */
  served: Reading<Value>;
  key: unknown;
  stamp: string;
  outdated: (reading: Reading<Value>) => boolean;
  read: (signal: AbortSignal) => Promise<Value>;
  /** The least time between two reads. */
  restMs: number;
}

interface Held<Value> extends Reading<Value> {
  key: unknown;
  error: string | null;
  restUntil: number;
}

/** Reads a value again for as long as it is outdated: one read at a time, none in a hidden tab, and no gap between. */
export function useLive<Value>(options: LiveOptions<Value>): { value: Value; error: string | null } {
  const { served, key, stamp, outdated, read, restMs } = options;
  const [latest, setLatest] = useState<Held<Value> | null>(null);
  const held = latest?.key === key ? latest : null;
  const shown = held ?? served;
  const due = outdated(shown);

  const readAgain = useEffectEvent(async (signal: AbortSignal) => {
    const started = Date.now();
    try {
      const value = await read(signal);
      const rest = Math.max(restMs, REST_FACTOR * (Date.now() - started));
      if (!signal.aborted) setLatest({ key, value, stamp, error: null, restUntil: Date.now() + rest });
    } catch (error) {
      if (!signal.aborted) setLatest({ ...shown, key, error: messageOf(error), restUntil: Date.now() + RETRY_MS });
    }
  });

  useEffect(() => {
    if (!due) return;
    const stop = new AbortController();
    const { signal } = stop;
    function start(): void {
      if (document.hidden) document.addEventListener('visibilitychange', start, { once: true, signal });
      else void readAgain(signal);
    }
    const timer = setTimeout(start, held ? held.restUntil - Date.now() : 0);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [due, key, held]);

  return { value: shown.value, error: held?.error ?? null };
}
