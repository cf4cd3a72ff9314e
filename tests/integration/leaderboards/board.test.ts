import { beforeAll, describe, expect, test } from 'vitest';
import { leaderboardSchema } from '@/lib/core/api/leaderboards';
import { ANONYMOUS, type Caller, type UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { bestScores } from '@/lib/services/leaderboards/best';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { useDatabase } from '../../support/database';
import { createUser } from '../../support/users';
import { boardRun, hosted, passing, publishTasks, upload } from './runs';

useDatabase();

let ada: UserCaller;
let bob: UserCaller;
beforeAll(async () => {
  [ada, bob] = [await createUser(), await createUser()];
});

async function board(ref: string, caller: Caller = ANONYMOUS, query = {}) {
  return leaderboardSchema.parse(await readLeaderboard(caller, parseRef(ref), { limit: 100, ...query }));
}

async function best(ref: string) {
  const { id } = await resolveVersion(ada, parseRef(ref));
  return (await bestScores([id])).get(id);
}

const places = (entries: { rank: number | null; model: string }[]) => entries.map(({ rank, model }) => [rank, model]);

describe('ranking', () => {
  test('setups are ordered by score, and those that cannot be told apart share a rank', async () => {
    const ref = await publishTasks(ada, 40);
    for (const [model, passes] of Object.entries({ weak: 5, close: 33, strong: 35, middling: 20 })) {
      await boardRun(ada, ref, hosted(model), passing(passes, 40));
    }
    const { entries } = await board(ref);
    expect(places(entries)).toEqual([
      [1, 'strong'],
      [1, 'close'],
      [3, 'middling'],
      [4, 'weak'],
    ]);
    expect(entries[0]).toMatchObject({ passRate: 0.875, rollouts: { total: 40, scored: 40, passed: 35 } });
    expect(await best(ref)).toEqual({ model: 'strong', passRate: 0.875, origin: 'custom' });
  });

  test("everyone's runs of a setup are pooled, and abandoned ones are counted beside them", async () => {
    const ref = await publishTasks(ada, 2);
    const lucky = await boardRun(ada, ref, hosted('m'), [[1], [1]]);
    expect((await board(ref)).entries[0]?.passRate).toBe(1);

    const unlucky = await boardRun(bob, ref, hosted('m'), [
      [0, 0, 0],
      [1, 0, 0],
    ]);
    await boardRun(ada, ref, hosted('m'), [[0], [0]], { status: 'cancelled' });
    await boardRun(ada, ref, hosted('m'), [[0], [null]]);
    const { entries } = await board(ref);
    expect(entries).toMatchObject([
      { passRate: 0.375, trials: { min: 4, max: 4 }, cancelledRuns: 1, incompleteRuns: 1 },
    ]);
    expect(entries[0]?.runs.map(({ id }) => id).sort()).toEqual([lucky, unlucky].sort());
    expect(await best(ref)).toEqual({ model: 'm', passRate: 0.375, origin: 'custom' });
  });

  test('a changed result shows at once, in score and in rank', async () => {
    const ref = await publishTasks(ada, 20);
    await boardRun(ada, ref, hosted('steady'), passing(10, 20));
    const id = await boardRun(ada, ref, hosted('regraded'), passing(0, 20));
    expect(places((await board(ref)).entries)).toEqual([
      [1, 'steady'],
      [2, 'regraded'],
    ]);

    await db().rollout.updateMany({ where: { runId: id }, data: { reward: 1, passed: true } });
    await db().run.update({ where: { id }, data: { revision: { increment: 1 } } });
    expect(places((await board(ref)).entries)).toEqual([
      [1, 'regraded'],
      [2, 'steady'],
    ]);
  });

  test('a lead that rests on two templates is a tie', async () => {
    const ref = await publishTasks(ada, 40, { group: (task) => `template-${Math.floor(task / 10)}` });
    await boardRun(ada, ref, hosted('a'), passing(30, 40));
    await boardRun(ada, ref, hosted('b'), passing(10, 40));
    expect((await board(ref)).entries).toMatchObject([{ rank: 1, standardError: 0.25 }, { rank: 1 }]);
  });

  test('each version and split has a board of its own', async () => {
    const old = await publishTasks(ada, 2, { name: 'versioned' });
    const latest = await publishTasks(ada, 2, { name: 'versioned', version: '2.0.0' });
    await boardRun(ada, old, hosted('on-old'), passing(2, 2));
    await boardRun(ada, latest, hosted('on-train'), passing(2, 2), { split: 'train' });
    expect((await board(`${ada.name}/versioned`)).entries).toEqual([]);
    expect(await best(latest)).toBeUndefined();
    expect(places((await board(old)).entries)).toEqual([[1, 'on-old']]);
    expect(places((await board(latest, ANONYMOUS, { split: 'train' })).entries)).toEqual([[1, 'on-train']]);
    await expect(board(latest, ANONYMOUS, { split: 'dev' })).rejects.toThrow('Its splits are: test, train');
  });
});

describe('what does not rank', () => {
  test('one pass and 39 provider errors is no perfect score', async () => {
    const ref = await publishTasks(ada, 40);
    await boardRun(ada, ref, hosted('flaky'), [[1], ...Array(39).fill([null])]);
    expect(await board(ref)).toMatchObject({
      entries: [],
      unranked: [
        {
          reasons: ['incomplete'],
          bounds: [0.025, 1],
          explanation: '1 pass and 39 provider errors: incomplete and unranked, bounds 2.5–100%.',
        },
      ],
    });
    expect(await best(ref)).toBeUndefined();
  });

  test.each([
    ['running', { status: 'running' }, 'still running'],
    ['paused', { status: 'paused' }, 'paused and unranked'],
    ['cancelled', { status: 'cancelled' }, 'cancelled and unranked'],
    ['sample', { selection: 'sample', taskCount: 2 }, 'A sample of 2 of 3 tasks'],
    ['subset', { selection: 'subset', taskCount: 2 }, 'A subset of 2 of 3 tasks'],
    ['adaptive', { adaptive: {} }, 'Adaptive profiling'],
    ['not_standard', { standard: false }, 'not like for like'],
  ] as const)('a run that is %s is listed with the reason', async (reason, columns, words) => {
    const ref = await publishTasks(ada, 3);
    await boardRun(ada, ref, hosted('m'), passing(3, 3), columns);
    expect(await board(ref)).toMatchObject({
      entries: [],
      unranked: [{ reasons: [reason], explanation: expect.stringContaining(words) }],
    });
    expect(await best(ref)).toBeUndefined();
  });

  test('unranked runs come a page at a time', async () => {
    const ref = await publishTasks(ada, 1);
    const ids = [];
    for (const model of 'abc') ids.push(await boardRun(ada, ref, hosted(model), [[null]]));
    const first = await board(ref, ANONYMOUS, { limit: 2 });
    const second = await board(ref, ANONYMOUS, { limit: 2, cursor: first.nextCursor });
    expect([...first.unranked, ...second.unranked].map(({ runId }) => runId).sort()).toEqual(ids.sort());
    expect(second).toMatchObject({ unrankedCount: 3, nextCursor: null });
    await expect(board(ref, ANONYMOUS, { cursor: '-1' })).rejects.toMatchObject({ code: 'invalid_request' });
  });
});

describe('origins', () => {
  test('baselines take no rank, and uploads rank only among uploads', async () => {
    const ref = await publishTasks(ada, 20);
    await db().verifiedEndpoint.create({ data: { baseUrl: 'https://trusted.example/v1' } });
    await boardRun(ada, ref, hosted('trusted', { baseUrl: 'https://trusted.example/v1' }), passing(2, 20));
    await boardRun(ada, ref, hosted('own'), passing(10, 20));
    await boardRun(ada, ref, upload('claimed', ada), passing(20, 20));
    await boardRun(ada, ref, { agent: { kind: 'baseline', baseline: 'reference' } }, passing(20, 20));
    expect(await board(ref)).toMatchObject({
      entries: [
        { model: 'own', rank: 1, origin: 'custom' },
        { model: 'trusted', rank: 2, origin: 'verified' },
      ],
      uploads: [{ model: 'claimed', rank: 1, origin: 'upload', uploader: ada.name }],
      baselines: [{ model: 'Reference answers', rank: null, origin: 'baseline', frontier: false }],
    });
    expect(await best(ref)).toEqual({ model: 'own', passRate: 0.5, origin: 'custom' });
    await boardRun(ada, ref, hosted('own', { baseUrl: 'https://trusted.example/v1' }), passing(15, 20));
    expect(await best(ref)).toEqual({ model: 'own', passRate: 0.75, origin: 'verified' });
  });

  test('an upload may have uneven trials, but one that misses tasks only has bounds', async () => {
    const ref = await publishTasks(ada, 4);
    await boardRun(ada, ref, upload('uneven', ada), [[1, 1, 1, 1, 1], [0], [0], [1, 0]]);
    await boardRun(ada, ref, upload('picky', ada), [[1]]);
    expect(await board(ref)).toMatchObject({
      uploads: [{ model: 'uneven', passRate: 0.375, trials: { min: 1, max: 5 } }],
      unranked: [{ explanation: 'Has results for only 1 of 4 tasks: incomplete and unranked, bounds 25–100%.' }],
    });
  });

  test('namesakes show what differs, and no more of an endpoint than its host', async () => {
    const ref = await publishTasks(ada, 4);
    const judge = { provider: 'openai', baseUrl: 'https://judge.example/secret-c', model: 'j' } as const;
    await boardRun(ada, ref, hosted('m', { sampling: { temperature: 0, maxTokens: 9 } }), passing(4, 4));
    await boardRun(ada, ref, hosted('m', { sampling: { maxTokens: 9, seed: 5 } }), passing(3, 4));
    await boardRun(ada, ref, hosted('twin', { baseUrl: 'https://gpu.example:8443/secret-a' }), passing(2, 4));
    await boardRun(ada, ref, hosted('twin', { baseUrl: 'https://gpu.example:8443/secret-b' }), passing(1, 4));
    await boardRun(ada, ref, { ...hosted('m'), judge }, passing(1, 4), { standard: false });

    const reply = await board(ref);
    expect(reply.entries).toMatchObject([
      { differences: ['temperature 0'] },
      { differences: ['default temperature'] },
      { host: 'gpu.example:8443', differences: [expect.stringMatching(/^setup [0-9a-f]{8}$/)] },
      { host: 'gpu.example:8443' },
    ]);
    expect(reply.entries[2]?.differences).not.toEqual(reply.entries[3]?.differences);
    expect(reply.unranked[0]?.differences).toContain('judge j at judge.example');
    expect(JSON.stringify(reply)).not.toContain('secret');
  });
});

test('cost is that of one trial of one task, and unknown if any pooled run has none', async () => {
  const ref = await publishTasks(ada, 4);
  const usage = (costUsd: number, unpricedCalls = 0) => ({ inputTokens: 90, outputTokens: 10, costUsd, unpricedCalls });
  await boardRun(ada, ref, hosted('partly priced'), passing(4, 4), { usage: usage(0.25) });
  await boardRun(ada, ref, hosted('partly priced'), passing(4, 4), { usage: usage(0, 1) });
  await boardRun(ada, ref, hosted('good'), passing(3, 4, 2), { usage: usage(0.5) });
  await boardRun(ada, ref, hosted('dear'), passing(2, 4), { usage: usage(2) });
  await boardRun(ada, ref, hosted('free'), passing(1, 4), { usage: usage(0) });
  await boardRun(ada, ref, hosted('unmetered'), passing(0, 4), {
    usage: { inputTokens: 0, outputTokens: 0, costUsd: 0 },
  });
  const { entries } = await board(ref);
  expect(entries.map((entry) => [entry.model, entry.costPerTask, entry.tokensPerTask, entry.frontier])).toEqual([
    ['partly priced', null, 100, false],
    ['good', 0.5, 100, true],
    ['dear', 2, 100, false],
    ['free', 0, 100, true],
    ['unmetered', null, null, false],
  ]);
});

describe('privacy', () => {
  test('private runs change nothing on a public board, whoever reads it', async () => {
    const ref = await publishTasks(ada, 2);
    await boardRun(ada, ref, hosted('m'), passing(1, 2));
    const before = await board(ref);
    await boardRun(bob, ref, hosted('m'), passing(2, 2), { visibility: 'private' });
    await boardRun(bob, ref, hosted('m'), passing(0, 2), { visibility: 'private', status: 'cancelled' });
    expect(await board(ref)).toEqual(before);
    expect(await board(ref, await createUser({ admin: true }))).toEqual(before);
    expect(await board(ref, bob)).toEqual({ ...before, ownPrivateRuns: 2 });
    expect(await best(ref)).toEqual({ model: 'm', passRate: 0.5, origin: 'custom' });
  });

  test("a private environment's board is its owner's alone, and counts their private runs", async () => {
    const ref = await publishTasks(ada, 2, { visibility: 'private' });
    await boardRun(ada, ref, hosted('m'), passing(1, 2), { visibility: 'private' });
    expect(await board(ref, ada)).toMatchObject({ entries: [{ model: 'm' }], ownPrivateRuns: 0 });
    await expect(board(ref, bob)).rejects.toMatchObject({ code: 'not_found' });
  });
});
