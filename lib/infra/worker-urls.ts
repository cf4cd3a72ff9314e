// Where the live workers listen, for the front.
import { config } from './config';
import { plainQuery } from './plain-sql';

const KEEP_MS = 1000;
/** Takes the seconds of a lease. */
export const LIVE_WORKER_URLS =
  'SELECT url FROM "Worker" WHERE url IS NOT NULL AND "seenAt" > now() - make_interval(secs => $1) ORDER BY url';

let known: string[] = [];
let readAt = -Infinity;
let reading: Promise<string[]> | undefined;

async function read(): Promise<string[]> {
  const rows = await plainQuery<{ url: string }>(LIVE_WORKER_URLS, [config().ENVHUB_LEASE_SECONDS]);
  readAt = performance.now();
  return (known = rows.map(({ url }) => url));
}

/** While the database is down, the workers that were last known. */
export async function workerUrls(fresh: boolean): Promise<string[]> {
  if (!fresh && performance.now() - readAt < KEEP_MS) return known;
  return (reading ??= read()
    .catch(() => known)
    .finally(() => (reading = undefined)));
}
