// The queue only delivers: a job names a rollout, and PostgreSQL says what is to be done with it. A lost or doubled job
// is therefore harmless.
import { createPostgresBackend, Queue, runMigrations, withBackend, Worker, type JobsOptions } from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';
import { config } from './config';
import { log } from './log';
import { shared } from './shared';

const QUEUE = 'rollouts';

export interface RolloutJob {
  rolloutId: string;
  /** Attempts so far, which tells this delivery from those before. */
  attempt: number;
}

interface Closable {
  close(force?: boolean): Promise<void>;
  on(event: 'error', listener: (error: Error) => void): unknown;
}

type Processor = (job: { data: RolloutJob }) => Promise<void>;

interface Backend {
  queue: Closable & { addBulk(jobs: { name: string; data: RolloutJob; opts: JobsOptions }[]): Promise<unknown> };
  startWorker(processor: Processor, options: ReturnType<typeof workerOptions>): Closable;
  tidy(): Promise<unknown>;
  disconnect(): Promise<void> | void;
}

function warn(error: Error): void {
  log().warn({ err: error }, 'The queue reported an error');
}

function workerOptions(): {
  concurrency: number;
  runRetryDelay: number;
  lockDuration: number;
  stalledInterval: number;
} {
  const leaseMs = config().ENVHUB_LEASE_SECONDS * 1000;
  const concurrency = config().ENVHUB_WORKER_CONCURRENCY;
  return { concurrency, runRetryDelay: 1000, lockDuration: leaseMs, stalledInterval: leaseMs / 2 };
}

function redisBackend(url: string): Backend {
  const connection = new Redis(url, { maxRetriesPerRequest: null }).on('error', warn);
  return {
    queue: new Queue<RolloutJob>(QUEUE, { connection, prefix: 'envhub' }),
    startWorker: (processor, options) => new Worker(QUEUE, processor, { ...options, connection, prefix: 'envhub' }),
    // BullMQ trims its event stream on Redis by itself.
    tidy: () => Promise.resolve(),
    disconnect: () => connection.disconnect(),
  };
}

async function postgresBackend(url: string): Promise<Backend> {
  // Commits need not wait for the disk, since the sweeper delivers again whatever a crash loses.
  const options = '-c search_path=bullmq -c synchronous_commit=off -c jit=off';
  const connection = new pg.Pool({ connectionString: url, options, max: 8, keepAlive: true }).on('error', warn);
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());
  const classes = withBackend(createPostgresBackend);
  return {
    queue: new classes.Queue<RolloutJob>(QUEUE, { connection }),
    startWorker: (processor, options) => new classes.Worker(QUEUE, processor, { ...options, connection }),
    // Nothing reads BullMQ's events, and on PostgreSQL it never trims them.
    tidy: () => connection.query('DELETE FROM event WHERE queue = $1', [QUEUE]),
    disconnect: () => connection.end(),
  };
}

const state = shared<{ opening?: Promise<Backend> | undefined }>('queue', () => ({}));

async function open(): Promise<Backend> {
  const { REDIS_URL, DATABASE_URL } = config();
  try {
    const opened = await (REDIS_URL ? redisBackend(REDIS_URL) : postgresBackend(DATABASE_URL));
    opened.queue.on('error', warn);
    return opened;
  } catch (error) {
    state().opening = undefined;
    throw error;
  }
}

function backend(): Promise<Backend> {
  return (state().opening ??= Promise.resolve().then(open));
}

/** Does not wait, and never fails: what the queue does not take now, the sweeper offers again. */
export function deliver(jobs: readonly RolloutJob[]): void {
  if (jobs.length === 0) return;
  const entries = jobs.map((data) => ({
    name: 'rollout',
    data,
    opts: { jobId: `${data.rolloutId}-${data.attempt}`, removeOnComplete: true, removeOnFail: true },
  }));
  backend()
    .then(({ queue }) => queue.addBulk(entries))
    .catch(warn);
}

/** Gives a function that stops taking jobs, and resolves once those in hand have ended. */
export async function consume(handle: (job: RolloutJob) => Promise<void>): Promise<() => Promise<void>> {
  const worker = (await backend()).startWorker((job) => handle(job.data), workerOptions());
  worker.on('error', warn);
  return () => worker.close();
}

export async function tidyQueue(): Promise<void> {
  await (await backend()).tidy();
}

export async function closeQueue(): Promise<void> {
  const opened = await state().opening;
  state().opening = undefined;
  await opened?.queue.close();
  await opened?.disconnect();
}
