import { expect, it } from 'vitest';
import { db } from '@/lib/infra/db';
import { cancelRun } from '@/lib/services/runs/control';
import { getRun } from '@/lib/services/runs/read';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase({ ...LOOPBACK_MODELS, ENVHUB_WORKER_CONCURRENCY: '2' });
useWorker();
const { launch } = useLauncher();

it('lets a small run past a large one that fills the worker, whose figures keep up', async () => {
  const slowly = (call) => new Promise((done) => setTimeout(done, 50)).then(() => solveSum(call));
  const large = await launch(slowly, { trials: 256, concurrency: 2 }, sums({}, manySums(80)));
  const scored = async () => (await getRun(large.user, large.id)).rollouts.scored;
  await expect.poll(scored).toBeGreaterThan(0);

  const small = await launch(solveSum);
  expect(await small.settled()).toMatchObject({ status: 'completed', rollouts: { passed: 3 } });

  const stored = await db().rollout.count({ where: { runId: large.id, status: 'scored' } });
  const { status, rollouts } = await cancelRun(large.user, large.id);
  expect(status).toBe('cancelled');
  expect(rollouts.scored).toBeGreaterThanOrEqual(stored);
});
