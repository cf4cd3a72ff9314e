// Counts over a fixed window. Processes share them through Redis where there is one. Without it, the processes of one
// web server share them. While it is down each counts for itself, so a limit never stops the hub from serving.
import cluster from 'node:cluster';
import { once } from 'node:events';
import type { Redis } from 'ioredis';
import { RateLimiterCluster, RateLimiterMemory, RateLimiterRedis, type RateLimiterRes } from 'rate-limiter-flexible';
import { config } from './config';
import { shared } from './shared';

/** Past this, a Redis that does not answer counts as down until it has been connected to again. */
const PATIENCE_MS = 1000;

export interface Limit {
  /** Counts one more. Gives the seconds to wait if that is one too many, and else 0. */
  take(key: string): Promise<number>;
  /** Seconds until the key has room again; 0 when it has now. */
  waitSeconds(key: string): Promise<number>;
  forget(key: string): Promise<void>;
}

async function connect(url: string): Promise<Redis> {
  // A bundle's chunk of a CommonJS package has only its default export.
  const { default: Redis } = await import('ioredis');
  const patience = { commandTimeout: PATIENCE_MS, socketTimeout: PATIENCE_MS, connectTimeout: PATIENCE_MS };
  const client = new Redis(url, { ...patience, enableOfflineQueue: false, maxRetriesPerRequest: 0 });
  client.on('error', () => 'The queue reports it.').on('connect', () => client.stream.unref());
  await once(client, 'ready').catch(() => 'It keeps trying.');
  return client;
}

type Counter = RateLimiterMemory | RateLimiterCluster | RateLimiterRedis;

const clients = shared('limit-clients', () => new Map<string, Promise<Redis>>());

async function counter(name: string, points: number, duration: number): Promise<Counter> {
  const options = { points, duration, keyPrefix: `envhub:limit:${name}` };
  const { REDIS_URL: url } = config();
  if (!url) return cluster.isWorker ? new RateLimiterCluster(options) : new RateLimiterMemory(options);
  const client = clients().get(url) ?? connect(url);
  clients().set(url, client);
  const fallback = { rejectIfRedisNotReady: true, insuranceLimiter: new RateLimiterMemory(options) };
  return new RateLimiterRedis({ ...options, ...fallback, storeClient: await client });
}

export async function closeLimits(): Promise<void> {
  for (const client of clients().values()) (await client).disconnect();
  clients().clear();
}

export function limit(name: string, { most, seconds }: { most: number; seconds: number }): Limit {
  const counts = shared(`limit.${name}.${most}`, () => counter(name, most, seconds));
  const wait = (state: RateLimiterRes | null, allowed: number): number =>
    state && state.consumedPoints > allowed ? Math.max(1, Math.ceil(state.msBeforeNext / 1000)) : 0;
  return {
    take: async (key) => wait(await (await counts()).penalty(key), most),
    waitSeconds: async (key) => wait(await (await counts()).get(key), most - 1),
    forget: async (key) => void (await (await counts()).delete(key)),
  };
}
