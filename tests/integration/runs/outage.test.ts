import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, it } from 'vitest';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

const { url } = useDatabase({ ...LOOPBACK_MODELS, ENVHUB_LOG_LEVEL: 'silent' });
useWorker();
const { launch } = useLauncher();

/** Longer than a failed write is tried again for. */
const OUTAGE_MS = 9000;

/** Shuts everyone out of this file's database, as a restart of the server does. */
async function duringOutage(meanwhile: () => Promise<unknown>) {
  const name = new URL(url).pathname.slice(1);
  const admin = new pg.Client({ connectionString: process.env.ENVHUB_TEST_DATABASE_URL });
  await admin.connect();
  await admin.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await admin.query('SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [name]);
  await meanwhile();
  await admin.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await admin.end();
}

it('keeps the replies that arrive while the database is down, and pays for none twice', async () => {
  let down = false;
  const slow = async (call) => {
    while (!down) await sleep(20);
    return solveSum(call);
  };
  const run = await launch(slow, { concurrency: 8, price: { input: 1000, output: 0 } }, sums({}, manySums(24)));
  await expect.poll(() => run.model.requests.length).toBe(8);
  await duringOutage(() => {
    down = true;
    return sleep(OUTAGE_MS);
  });

  expect(await run.settled()).toMatchObject({ status: 'completed', rollouts: { passed: 24 }, costUsd: 0.24 });
  expect(run.model.requests).toHaveLength(24);
});
