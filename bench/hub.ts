// A new hub for one measurement, empty or with the workload published.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '@/lib/cli/client';
import { getAudit, type Audit } from '@/lib/core/api/audits';
import type { ReplyOf } from '@/lib/core/api/operation';
import { publishEnvironment } from '@/lib/core/api/registry';
import { isUnderWay } from '@/lib/core/under-way';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import type { Variables } from '@/lib/launcher/folders';
import { spawnHub, type SpawnedHub } from '@/lib/launcher/spawn';
import { startRedis } from '@/tests/support/redis';
import { writeWorkload } from './workload';

const POLL_MS = 100;
const GIVE_UP_MS = 300_000;

/** Where the workload is published. */
export const WORKLOAD = { owner: 'admin', name: 'bench' };

export interface BenchHub extends SpawnedHub {
  credentials: { url: string; token: string };
}

interface HubOptions {
  queue?: string;
  env?: Variables;
}

export async function withHub<Result>(
  { queue, env }: HubOptions,
  use: (hub: BenchHub) => Promise<Result>,
): Promise<Result> {
  const redis = queue === 'redis' ? await startRedis() : undefined;
  try {
    const hub = await spawnHub({ env: { REDIS_URL: redis?.url, ENVHUB_STARTERS: 'none', ...env } });
    return await use({ ...hub, credentials: { url: hub.url, token: hub.adminToken } }).finally(() => hub.stop());
  } finally {
    await redis?.stop();
  }
}

export async function push({ credentials }: BenchHub, folder: string): Promise<ReplyOf<typeof publishEnvironment>> {
  const { files: packed } = await readFolder(folder);
  const upload = { contentType: 'application/gzip', data: () => packFiles(packed) };
  return call(publishEnvironment, { upload }, credentials);
}

/** Waits for its audit, which would otherwise share the machine with what is measured next. */
export async function publishWorkload(
  hub: BenchHub,
  tasks: number,
  tools?: object[],
): Promise<{ audit: Audit; seconds: number }> {
  const folder = await writeWorkload(tasks, tools);
  const started = performance.now();
  await push(hub, folder).finally(() => rmSync(folder, { recursive: true }));
  for (;;) {
    const audit = await call(getAudit, { params: WORKLOAD }, hub.credentials);
    if (!isUnderWay(audit)) return { audit, seconds: (performance.now() - started) / 1000 };
    if (performance.now() - started > GIVE_UP_MS) throw new Error(`The audit is still ${audit.status}.`);
    await sleep(POLL_MS);
  }
}

export function withWorkload<Result>(
  { tasks, tools, ...options }: HubOptions & { tasks: number; tools?: object[] },
  use: (hub: BenchHub) => Promise<Result>,
): Promise<Result> {
  return withHub(options, async (hub) => {
    await publishWorkload(hub, tasks, tools);
    return use(hub);
  });
}
