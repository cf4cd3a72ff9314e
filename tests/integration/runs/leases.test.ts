// The test plays the part of workers that die, freeze and repeat themselves.
import { beforeEach, describe, expect, it } from 'vitest';
import { rolloutId } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { book } from '@/lib/services/live/bookings';
import { loadVersion } from '@/lib/services/registry/resolve';
import { cancelRun } from '@/lib/services/runs/control';
import { findRun } from '@/lib/services/runs/find';
import { getRun } from '@/lib/services/runs/read';
import { getRollout } from '@/lib/services/runs/rollouts';
import { reserve } from '@/lib/services/work/budget';
import { claim, heartbeat, MAX_FAULTS, sweep } from '@/lib/services/work/lease';
import { record } from '@/lib/services/work/record';
import { useDatabase } from '@/tests/support/database';
import { LOOPBACK_MODELS, solveSum, useLauncher } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
const { launch } = useLauncher();

let run;
let id;
beforeEach(async () => {
  run = await launch(solveSum, { trials: 2, concurrency: 2, price: { input: 1, output: 1 }, budgetUsd: 100 });
  id = rolloutId(run.id, 0, 1);
});

const take = (which = id) => claim({ rolloutId: which, attempt: 0 });
const billed = (costUsd) => ({
  type: 'call',
  role: 'agent',
  usage: { inputTokens: 1, cachedTokens: 0, outputTokens: 1 },
  costUsd,
});
const scored = (reward) => ({ kind: 'scored', scoringHash: 'h', grade: { reward, passed: reward === 1, scores: [] } });
const write = (claimed, events, ending = null) =>
  record({ claim: claimed, fromSeq: claimed.eventCount, events, unconfirmedUsd: 0, ending }).then(
    ({ applied }) => applied,
  );
const withStatus = async (status) =>
  (await run.rollouts()).filter((one) => one.status === status).map((one) => [one.position, one.trial]);

async function fallSilent() {
  await db().rollout.update({ where: { id }, data: { touchedAt: new Date(0) } });
  await sweep();
}

describe('dispatch', () => {
  it('keeps a window of the concurrency, with trial 1 of every task first', async () => {
    expect(await withStatus('queued')).toEqual([
      [0, 1],
      [1, 1],
    ]);
    await write(await take(), [], scored(1));
    expect(await withStatus('queued')).toEqual([
      [1, 1],
      [2, 1],
    ]);
  });

  it('hands the next rollout straight to a worker that offers to take it', async () => {
    const ending = { fromSeq: 0, events: [], unconfirmedUsd: 0, ending: scored(1), takesNext: true };
    const { next } = await record({ claim: await take(), ...ending });
    expect(next).toMatchObject({ id: rolloutId(run.id, 2, 1), attempt: 1, taskKey: 't3' });
    expect(await withStatus('running')).toEqual([[2, 1]]);
    expect(await take(next!.id)).toBeNull();
  });

  it('queues the places that nobody takes, when rollouts end together', async () => {
    const claims = await Promise.all([take(), take(rolloutId(run.id, 1, 1))]);
    const ending = { fromSeq: 0, events: [], unconfirmedUsd: 0, ending: scored(1) };
    await Promise.all(claims.map((one, index) => record({ claim: one, ...ending, takesNext: index === 0 })));
    expect(await withStatus('running')).toEqual([[2, 1]]);
    expect(await withStatus('queued')).toHaveLength(1);
  });

  it.each([{ concurrency: 1 }, { status: 'paused' as const }])(
    'hands nothing on in a run changed to %j',
    async (data) => {
      const claimed = await take();
      await db().run.update({ where: { id: run.id }, data });
      const ending = { fromSeq: 0, events: [], unconfirmedUsd: 0, ending: scored(1), takesNext: true };
      expect(await record({ claim: claimed, ...ending })).toEqual({ applied: true, next: undefined });
      expect(await withStatus('running')).toEqual([]);
    },
  );

  it('says that the run waits for a worker', async () => {
    await expect.poll(async () => (await getRun(run.user, run.id)).waiting).toMatch(/No worker is running/);
  });
});

describe('a lease', () => {
  it('goes to one of many workers that get the same job', async () => {
    const claims = await Promise.all([take(), take(), take()]);
    expect(claims.filter(Boolean)).toMatchObject([{ attempt: 1, taskKey: 't1' }]);
    expect(await take()).toBeNull();
  });

  it('is kept by heartbeats', async () => {
    const beat = { ...(await take()), waitingOn: null };
    await db().rollout.update({ where: { id }, data: { touchedAt: new Date(0) } });
    expect(await heartbeat([beat])).toEqual([]);
    await sweep();
    expect(await withStatus('running')).toEqual([[0, 1]]);
  });

  it("shuts out a frozen worker once it has passed on, and keeps the lost attempt's cost", async () => {
    const frozen = await take();
    await write(frozen, [billed(3)]);
    await fallSilent();
    const successor = await take();

    expect(await heartbeat([{ ...frozen, waitingOn: null }])).toHaveLength(1);
    expect(await write({ ...frozen, eventCount: 1 }, [], scored(0))).toBe(false);
    expect(await write(successor, [billed(2)], scored(1))).toBe(true);
    expect(await getRollout(run.user, id)).toMatchObject({
      reward: 1,
      attempts: 2,
      costUsd: 5,
      events: [billed(2)],
      abandonedEvents: [billed(3)],
    });
    expect((await getRun(run.user, run.id)).costUsd).toBe(5);
  });

  it('applies a repeated write once', async () => {
    const claimed = await take();
    expect([await write(claimed, [billed(3)]), await write(claimed, [billed(3)])]).toEqual([true, false]);
    expect((await getRun(run.user, run.id)).costUsd).toBe(3);
  });

  it("only grades after a death in grading, since the agent's work was saved", async () => {
    await write(await take(), [billed(1), { type: 'stop', reason: 'finished' }]);
    await fallSilent();
    expect(await take()).toMatchObject({ agentDone: true, firstEvent: 0, eventCount: 2 });
  });

  it("counts a dead worker's hold against the budget", async () => {
    expect(await reserve((await take())!, 60)).toEqual({ kind: 'held' });
    expect(await reserve((await take(rolloutId(run.id, 1, 1)))!, 60)).toEqual({ kind: 'wait' });
    await fallSilent();
    expect(await reserve((await take())!, 60)).toMatchObject({ kind: 'exhausted', unconfirmedUsd: 60 });
  });

  it.each([
    ['workers keep dying', () => take().then(fallSilent)],
    [
      'the sandbox will not start',
      async () => write(await take(), [], { kind: 'errored', errorKind: 'platform', message: 'No sandbox.' }),
    ],
  ])('ends as a platform error when %s', async (_, loseAttempt) => {
    for (let lost = 1; lost < MAX_FAULTS; lost += 1) await loseAttempt();
    expect((await getRollout(run.user, id)).status).toBe('queued');
    await loseAttempt();
    expect(await getRollout(run.user, id)).toMatchObject({
      status: 'errored',
      reward: null,
      error: { kind: 'platform' },
    });
  });

  it('is called off when the run is cancelled, though a result already in hand still counts', async () => {
    const claimed = await take();
    await cancelRun(run.user, run.id);
    expect(await take(rolloutId(run.id, 1, 1))).toBeNull();
    expect(await heartbeat([{ ...claimed, waitingOn: null }])).toHaveLength(1);
    expect(await write(claimed, [], scored(1))).toBe(true);
    expect(await withStatus('queued')).toEqual([]);
  });
});

it("a live episode's new attempt counts none of the lost one's turns or faults", async () => {
  const where = { id: rolloutId(run.id, 2, 1) };
  await db().rollout.update({ where, data: { attempt: 1, turns: 3, badToolCalls: 1, injectedFaults: 2 } });
  const found = await findRun(run.user, run.id);
  const booking = await book(found, await loadVersion(found.versionId), { taskId: 't3' }, new Set());
  expect(booking).toMatchObject({ rolloutId: where.id, task: { id: 't3' } });
  expect(await db().rollout.findUnique({ where })).toMatchObject({
    attempt: 2,
    turns: 0,
    badToolCalls: 0,
    injectedFaults: 0,
  });
});
