import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import type { Diagnosis } from '@/lib/launcher/doctor';
import { freePort } from '@/lib/launcher/ports';
import { keepSeedKey } from '@/lib/services/registry/seed-key';
import { clientFor } from '../../support/client';
import { useDatabase } from '../../support/database';
import { scratchFolder } from '../../support/environments';
import { listenOnLoopback } from '../../support/loopback';

const parent = scratchFolder();
const database = useDatabase();

async function doctor(args: string[], settings: Record<string, string> = {}) {
  const env = {
    DATABASE_URL: '',
    REDIS_URL: '',
    ENVHUB_DATA_DIR: join(parent, 'data'),
    PORT: String(await freePort()),
  };
  return clientFor({ url: '' }).cli(['doctor', ...args], { env: { ...env, ...settings } });
}

function checksOf(json: string) {
  return Object.fromEntries((JSON.parse(json) as Diagnosis).checks.map((check) => [check.name, check]));
}

it('finds a working database and sandbox, and changes nothing', async () => {
  const { code, stdout } = await doctor(['--json']);
  expect(checksOf(stdout)).toMatchObject({
    database: { status: 'ok', detail: expect.stringMatching(/^PostgreSQL \d+/) },
    sandbox: { status: 'ok', detail: expect.stringContaining('python') },
  });
  expect(code).toBe(0);
  expect(existsSync(join(parent, 'data'))).toBe(false);
});

it('counts a missing sandbox as a warning', async () => {
  const { code, stdout } = await doctor([], { ENVHUB_BWRAP: '/no/such/bwrap' });
  expect(stdout).toMatch(/^warning +sandbox +.*\/no\/such\/bwrap/m);
  expect(code).toBe(0);
});

it('reports every fault that would stop a hub', async () => {
  const server = createServer();
  onTestFinished(() => void server.close());
  await keepSeedKey();
  const { code, stdout } = await doctor(['--json'], {
    DATABASE_URL: database.url,
    ENVHUB_SECRET: 'mistyped'.repeat(4),
    PORT: new URL(await listenOnLoopback(server)).port,
    REDIS_URL: `redis://127.0.0.1:${await freePort()}`,
  });
  expect(checksOf(stdout)).toMatchObject({
    address: { status: 'failed' },
    queue: { status: 'failed' },
    database: { status: 'failed', detail: expect.stringContaining('ENVHUB_SECRET does not open') },
  });
  expect(code).toBe(1);
});
