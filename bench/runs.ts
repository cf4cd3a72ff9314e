// A run of the workload on a real hub. Rollouts are counted as stored, and every one must pass.
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '@/lib/cli/client';
import { createRun, getRun, type RunSummary } from '@/lib/core/api/runs';
import { formatCount } from '@/lib/core/format';
import { withWorkload, type BenchHub } from './hub';
import { peakMegabytes } from './memory';
import type { Bench } from './part';

const POLL_MS = 1000;
const GIVE_UP_MS = 20 * 60_000;

export interface Load {
  tasks: number;
  trials: number;
  concurrency: number;
  tools: object[];
}

export function describeLoad({ tasks, trials, concurrency }: Load): string {
  return `${formatCount(tasks)} tasks × ${trials} trials, ${concurrency} in flight`;
}

/** Polls once a second, as the CLI does. Gives the time at which the last result was stored. */
export async function awaitPassing(hub: BenchHub, first: RunSummary, rollouts: number): Promise<number> {
  let run = first;
  for (const deadline = Date.now() + GIVE_UP_MS; run.status === 'running' && Date.now() < deadline;) {
    await sleep(POLL_MS);
    run = await call(getRun, { params: { id: run.id } }, hub.credentials);
  }
  if (run.finishedAt && run.rollouts.passed === rollouts) return Date.parse(run.finishedAt);
  throw new Error(`The run did not pass every rollout: ${JSON.stringify(run)}\n${hub.output()}`);
}

/** From the request that creates the run to its last stored result. */
export async function timeRun(
  hub: BenchHub,
  baseUrl: string,
  { tasks, trials, concurrency }: Load,
  model = 'instant',
): Promise<{ startedAt: number; endedAt: number; rate: number }> {
  const body = { environment: 'admin/bench', model, baseUrl, trials, concurrency };
  const startedAt = Date.now();
  const endedAt = await awaitPassing(hub, await call(createRun, { body }, hub.credentials), tasks * trials);
  return { startedAt, endedAt, rate: (1000 * tasks * trials) / (endedAt - startedAt) };
}

export function measureRun(queue: string, baseUrl: string, load: Load): Promise<{ rate: number; memory: string }> {
  return withWorkload({ ...load, queue }, async (hub) => ({
    rate: (await timeRun(hub, baseUrl, load)).rate,
    memory: peakMegabytes(hub.workerPid()),
  }));
}

export function singleTurnLoad({ tasks, trials, concurrency }: Bench['options']): Load {
  return { tasks: Number(tasks), trials: Number(trials), concurrency: Number(concurrency), tools: [] };
}
