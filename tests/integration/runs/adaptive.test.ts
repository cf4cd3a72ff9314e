import { expect, it } from 'vitest';
import { retryRun } from '@/lib/services/runs/control';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { launch } = useLauncher();

it('spends further trials only on tasks near an edge of the band, and none on an outage', async () => {
  const calls = new Map<string, number>();
  let outage = true;
  // Tasks 0 to 4 pass three times in four, which is close to the band's upper edge. Of the others, the even ones never pass.
  const run = await launch(
    (call) => {
      const task = Number(solveSum(call)) / 2;
      if (task === 0 && outage) return { status: 500, body: {} };
      calls.set(call.prompt, (calls.get(call.prompt) ?? 0) + 1);
      const fails = task < 5 ? calls.get(call.prompt)! % 4 === 2 : task % 2 === 0;
      return fails ? '-1' : solveSum(call);
    },
    { adaptive: { band: '0.1:0.7' } },
    sums({}, manySums(20)),
  );
  const trialsOf = async (taskId) => (await run.rollouts()).filter((rollout) => rollout.taskId === taskId).length;

  expect(await run.settled()).toMatchObject({
    status: 'completed',
    adaptive: { maxTrials: 32 },
    rollouts: { errored: 3 },
  });
  expect(await trialsOf('t0')).toBe(3);
  expect(await trialsOf('t1')).toBeGreaterThan(12);
  expect(await trialsOf('t19')).toBeLessThan(8);

  outage = false;
  await retryRun(run.user, run.id);
  const { rollouts, trials } = await run.settled();
  expect(await trialsOf('t0')).toBe(trials);
  expect(rollouts.scored).toBe(rollouts.total);
});

it.each([
  [{ adaptive: { band: '70:10' } }, /not a band/],
  [{ adaptive: {}, trials: 2 }, /3 trials to begin with/],
])('refuses %j', async (request, message) => {
  await expect(launch(solveSum, request)).rejects.toThrow(message);
});
