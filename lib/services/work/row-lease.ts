// What builds, audits, scans and growths share: each is one row, which a worker holds for as long as it is heard of.
import { setMaxListeners } from 'node:events';
import { config } from '@/lib/infra/config';
import { every } from './chores';

/** Also the longest that cancelled work's calls live on. */
const HEARTBEAT_MS = 500;
/** Work that kills its worker must not go round all of them for good. */
export const MAX_LOSSES = 2;

/** The times last heard at which a lease is lost. */
export function silence(): { lt: Date } {
  return { lt: new Date(Date.now() - config().ENVHUB_LEASE_SECONDS * 1000) };
}

/**
 * `renew` gives false once the row is no longer this worker's. That aborts the work's signal, as `stopping` does, and a
 * database that does not answer does not.
 */
export async function whileLeased<Result>(
  stopping: AbortSignal,
  renew: () => Promise<boolean>,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const stop = (): void => over.abort();
  if (stopping.aborted) stop();
  stopping.addEventListener('abort', stop);
  const stopRenewing = every(HEARTBEAT_MS, 'heartbeat', async () => {
    if (!over.signal.aborted && !(await renew().catch(() => true))) stop();
  });
  try {
    return await work(over.signal);
  } finally {
    stopping.removeEventListener('abort', stop);
    stop();
    await stopRenewing();
  }
}
