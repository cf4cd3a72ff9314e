// What a process keeps in memory. Nothing is ever invalidated: a value is good while its stamp stays the same.
import { LRUCache } from 'lru-cache';
import { shared } from './shared';

const ENTRY_BYTES = 500;

interface Entry<Value> {
  stamp: string;
  /** A promise only while it is being made: one holds on to the request that made it, with its whole page. */
  value: Value | Promise<Value>;
}

/** Without a stamp, for what never changes. The value is shared, so never change it. */
export type Remember<Value> = (key: string, make: () => Promise<Value>, stamp?: string) => Promise<Value>;

/** Readers who arrive together share one computation, and a failed one is forgotten. `make` is called at once or never. */
export function remembering<Value>(
  name: string,
  megabytes: number,
  bytesOf: (value: Value) => number = () => 0,
): Remember<Value> {
  const held = shared(`remembered.${name}`, () => new LRUCache<string, Entry<Value>>({ maxSize: megabytes * 2 ** 20 }));
  return (key, make, stamp = '') => {
    const cache = held();
    const known = cache.get(key);
    if (known?.stamp === stamp) return Promise.resolve(known.value);
    const [value, size] = [make(), ENTRY_BYTES + 2 * (key.length + stamp.length)];
    const isCurrent = (): boolean => cache.peek(key)?.value === value;
    cache.set(key, { stamp, value }, { size });
    value.then(
      (made) => isCurrent() && cache.set(key, { stamp, value: made }, { size: size + Math.ceil(bytesOf(made)) }),
      () => isCurrent() && cache.delete(key),
    );
    return value;
  };
}
