import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '@/lib/infra/log';

/** Repeats a chore, never two at a time, and gives a function that ends it. */
export function every(ms: number, name: string, chore: () => Promise<void>): () => Promise<void> {
  const stopped = new AbortController();
  const loop = (async () => {
    while (await sleep(ms, true, { signal: stopped.signal }).catch(() => false)) {
      await chore().catch((error: unknown) => log().warn({ err: error }, `The worker's ${name} failed`));
    }
  })();
  return () => {
    stopped.abort();
    return loop;
  };
}
