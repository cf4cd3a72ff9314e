import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { findCgroups } from '@/lib/adapters/sandboxes/cgroups';
import { testSandboxes } from './driver';
import { openShell, processesMatching, running, score, uniqueSleep } from './support';

test.each(['cgroups', 'rlimits'])(
  'a killed worker leaves no sandbox, and the next clears its traces (%s)',
  async (limits) => {
    const home = await findCgroups();
    const sleep = uniqueSleep();
    const worker = spawn(
      process.execPath,
      ['--import', 'tsx', `${import.meta.dirname}/doomed-worker.ts`, sleep, limits],
      {
        stdio: 'inherit',
      },
    );
    expect(await once(worker, 'exit')).toEqual([null, 'SIGKILL']);

    // bubblewrap outlives everything inside it, and names a folder that carries the worker's id.
    const mark = new RegExp(`envhub-sandbox-\\d+-${worker.pid}-`);
    await expect.poll(() => processesMatching((line) => mark.test(line) || line.includes(sleep))).toEqual([]);

    const traces = async () => {
      await testSandboxes().status();
      const dirs = [tmpdir(), ...(home ? [home.memory, home.pids] : [])];
      return dirs.flatMap((dir) => readdirSync(dir)).filter((name) => mark.test(name));
    };
    await expect.poll(traces).toEqual([]);
  },
);

test('cancelling a run ends its 8 sandboxes and no others', async () => {
  const sandboxes = testSandboxes();
  const run = new AbortController();
  const [doomed, spared] = [uniqueSleep(), uniqueSleep()];
  const other = await openShell(sandboxes);
  await other.bash(`${spared} &`);
  const shells = await Promise.all(Array.from({ length: 8 }, () => openShell(sandboxes, run.signal)));
  const calls = Promise.allSettled(shells.map(({ bash }) => bash(`setsid ${doomed} & ${doomed}`)));
  await expect.poll(() => running(doomed)).toBe(16);

  run.abort('cancelled');
  expect(await calls).toEqual(Array(8).fill({ status: 'rejected', reason: 'cancelled' }));
  expect([running(doomed), running(spared)]).toEqual([0, 1]);
  await expect(shells[0]!.bash('true')).rejects.toBe('cancelled');

  await Promise.all([other.close(), other.close()]);
  expect(running(spared)).toBe(0);
});

test('agents wait for a slot, may give up waiting, and never keep a scorer waiting', async () => {
  const sandboxes = testSandboxes({ sandboxSlots: 1, scorerSlots: 1 });
  const first = await openShell(sandboxes);
  const impatient = new AbortController();
  const second = openShell(sandboxes, impatient.signal);
  let opened = false;
  const third = openShell(sandboxes).finally(() => (opened = true));

  expect(await score(sandboxes, { 'grade.py': 'score = bool' })).toMatchObject({ value: 1 });
  impatient.abort('cancelled');
  await expect(second).rejects.toBe('cancelled');
  expect(opened).toBe(false);

  await first.close();
  expect(await (await third).bash('echo mine')).toEqual({ content: 'mine\n' });
});

test("a sandbox that is killed from the host is the platform's fault, not the agent's", async () => {
  const { bash } = await openShell(testSandboxes());
  const sleep = uniqueSleep();
  const call = bash(`exec ${sleep}`);
  await expect.poll(() => running(sleep)).toBe(1);
  const [pid] = processesMatching((line) => line === sleep);
  const supervisor = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
  expect(readFileSync(`/proc/${supervisor}/cmdline`, 'utf8')).toContain('supervisor.sh');
  process.kill(supervisor, 'SIGKILL');
  await expect(call).rejects.toMatchObject({ kind: 'platform' });
});
