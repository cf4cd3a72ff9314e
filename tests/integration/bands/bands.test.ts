import { beforeAll, describe, expect, it } from 'vitest';
import { bandsSchema } from '@/lib/core/api/bands';
import { taskPageSchema } from '@/lib/core/api/registry';
import { BAND_PRESETS } from '@/lib/core/band';
import { ANONYMOUS } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { readBands } from '@/lib/services/bands/bands';
import { measuredModels } from '@/lib/services/bands/catalogue';
import { filterTasks } from '@/lib/services/bands/tasks';
import { listEnvironments } from '@/lib/services/registry/environments';
import { useDatabase } from '@/tests/support/database';
import { storeRun } from '@/tests/support/runs';
import { createUser } from '@/tests/support/users';
import { A, B, HIDDEN, ofEight, publishTasks, refused } from './support';

useDatabase();

const BASELINE = { agent: { kind: 'baseline', baseline: 'reference' } } as const;
const ids = async (...args: Parameters<typeof filterTasks>) => (await filterTasks(...args)).tasks.map(({ id }) => id);
const codes = ({ warnings }) => warnings.map(({ code }) => code);

let user, ref, env, a;
beforeAll(async () => {
  user = await createUser();
  ref = await publishTasks(user, 'worked');
  env = parseRef(ref);
  a = await storeRun(user, ref, { model: 'a', rewards: ofEight(A) });
  await storeRun(user, ref, { model: 'b', rewards: ofEight(B) });
  await storeRun(user, ref, { model: 'b', rewards: ofEight(B) });
  await storeRun(user, ref, { setup: BASELINE, rewards: Array(10).fill(Array(30).fill(1)) });
  await storeRun(user, ref, {
    model: 'secret',
    rewards: Array(10).fill(Array(20).fill(0)),
    run: { visibility: 'private' },
  });
});

describe('difficulty', () => {
  it('of one run has the worked counts, a histogram, a gradient share and the labels in order', async () => {
    const bands = bandsSchema.parse(await readBands(ANONYMOUS, env, { run: a }));
    expect(bands).toMatchObject({
      tasks: { total: 10, measured: 10, inBand: 4 },
      presets: { 'sweet-spot': 4, 'has-signal': 6 },
      passRate: expect.closeTo(0.4875),
      gradient: { groupSize: 8, all: expect.closeTo(0.6), method: 'counted' },
      warnings: [],
    });
    expect(bands.histogram.map(({ rate, tasks, inBand }) => `${rate * 8}:${tasks}:${inBand}`).join(' ')).toBe(
      '0:2:0 1:1:1 2:1:1 3:1:1 4:1:1 6:1:0 7:1:0 8:2:0',
    );
    expect(bands.labels).toMatchObject({
      column: 'Difficulty',
      values: [
        { value: 'easy', tasks: 4, inBand: 0, passRate: expect.closeTo(29 / 32) },
        { value: 'medium', tasks: 3, inBand: 3, passRate: expect.closeTo(9 / 24) },
        { value: 'hard', tasks: 3, inBand: 1, passRate: expect.closeTo(1 / 24) },
      ],
    });
  });

  it('comes by default from the best-measured model that the caller may see', async () => {
    const bands = await readBands(ANONYMOUS, env);
    expect(bands).toMatchObject({ source: { kind: 'setup', setup: { model: 'b' } }, trials: { min: 16, max: 16 } });
    expect(bands.setups.map(({ model }) => model)).toEqual(['b', 'a']);
    expect((await readBands(user, env)).source?.setup?.model).toBe('secret');
    await expect(readBands(ANONYMOUS, env, { setup: 'secret' })).rejects.toEqual(refused('not_found'));
  });

  it('does not take many trials of one task for a well-measured split', async () => {
    const other = await publishTasks(user, 'lopsided');
    await storeRun(user, other, { model: 'a', rewards: [Array(200).fill(1)] });
    await storeRun(user, other, { rewards: ofEight(A) });
    expect((await readBands(user, parseRef(other))).tasks.measured).toBe(10);
  });

  it('pools setups with equal weights, and never a baseline', async () => {
    const { source, tasks } = await filterTasks(ANONYMOUS, env, { setup: 'all' });
    expect(source).toMatchObject({ kind: 'pooled', setups: 2 });
    expect(tasks[4].difficulty).toMatchObject({ passed: 8, scored: 24, rate: (4 / 8 + 2 / 8) / 2 });
  });

  it('leaves errors out, and a task with nothing scored unmeasured and in no band', async () => {
    const other = await publishTasks(user, 'errors');
    const run = await storeRun(user, other, { rewards: [[null, 0, 1, null], [null], [0, 0]] });
    const { tasks } = taskPageSchema.parse(await filterTasks(user, parseRef(other), { run, limit: 4 }));
    expect(tasks.map(({ difficulty }) => difficulty)).toMatchObject([
      { passed: 1, scored: 2, passId: `${run}-0-3`, failureId: `${run}-0-2` },
      null,
      { rate: 0, interval: [0, expect.closeTo(0.658, 3)], passId: null },
      null,
    ]);
    expect(await ids(user, parseRef(other), { run, band: '0:1' })).toEqual(['t0', 't2']);
    expect(await ids(user, parseRef(other), { run, sort: 'hardest', limit: 3 })).toEqual(['t2', 't0', 't1']);
  });

  it('warns of a setup near zero, a saturated one, and too few trials', async () => {
    const other = await publishTasks(user, 'extremes');
    const warnings = async (rewards) =>
      codes(await readBands(user, parseRef(other), { run: await storeRun(user, other, { rewards }) }));
    expect(await warnings(ofEight([1, 0, 0, 0, 0]))).toEqual(['near_zero']);
    expect(await warnings(ofEight([7, 8, 8, 8, 6]))).toEqual(['saturated']);
    expect(await warnings([[1], [0]])).toEqual(['few_trials']);
    expect(
      await warnings([
        [1, 0],
        [0.5, 0],
      ]),
    ).toEqual(['few_trials', 'partial_credit']);
  });

  it("places an adaptive run's tasks under its prior, says so, and keeps it out of the pool", async () => {
    const other = await publishTasks(user, 'adaptive', { tasks: 40 });
    const rewards = [[1, 1, 0], ...Array(39).fill([1, 1, 1, 1, 1, 1])];
    const adaptive = { band: BAND_PRESETS['sweet-spot'], maxTrials: 32 };
    const run = await storeRun(user, other, { model: 'adapts', rewards, run: { adaptive } });
    await expect(readBands(user, parseRef(other), { setup: 'all' })).rejects.toThrow(/adaptive/);
    const fixed = await storeRun(user, other, { rewards });
    expect(await ids(user, parseRef(other), { run: fixed, band: 'sweet-spot' })).toEqual(['t0']);
    expect(await ids(user, parseRef(other), { run, band: 'sweet-spot' })).toEqual([]);
    expect(codes(await readBands(user, parseRef(other), { run }))).toContain('adaptive');
    expect((await listEnvironments(user, { model: 'adapts' })).total).toBe(0);
  });

  it('is absent without runs, and a band then says what to do', async () => {
    const bare = parseRef(await publishTasks(user, 'bare'));
    expect(await readBands(user, bare)).toMatchObject({
      source: null,
      tasks: { total: 10, measured: 0 },
      histogram: [],
    });
    await expect(filterTasks(user, bare, { band: 'sweet-spot' })).rejects.toThrow(/envhub eval/);
  });
});

describe('tasks', () => {
  it('are filtered by band, sorted and searched, page by page', async () => {
    expect(await ids(ANONYMOUS, env, { run: a, band: '0.1:0.7' })).toEqual(['t4', 't5', 't6', 't7']);
    const filter = { setup: 'a', band: 'has-signal', sort: 'hardest', limit: 4 } as const;
    const first = await filterTasks(ANONYMOUS, env, filter);
    const second = await filterTasks(ANONYMOUS, env, { ...filter, cursor: first.nextCursor });
    expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(['t7', 't6', 't5', 't4', 't3', 't2']);
    expect([first.total, second.nextCursor]).toEqual([6, null]);
    expect(await ids(ANONYMOUS, env, { ...filter, q: 'easy' })).toEqual(['t3', 't2']);
  });

  it('follow the version and split of a run or a setup, and a hidden split stays with its maintainers', async () => {
    const old = await publishTasks(user, 'moving', HIDDEN);
    const run = await storeRun(user, old, { model: 'older', split: 'secret', rewards: ofEight([4]) });
    const latest = parseRef(await publishTasks(user, 'moving', { manifest: { version: '2.0.0' } }));
    const unpinned = { ...latest, version: undefined };
    for (const source of [{ run }, { setup: 'older' }]) {
      expect(await filterTasks(user, unpinned, { ...source, band: 'sweet-spot' })).toMatchObject({
        ref: old,
        split: 'secret',
        total: 1,
      });
      await expect(filterTasks(ANONYMOUS, unpinned, source)).rejects.toEqual(refused('hidden_split'));
      await expect(readBands(ANONYMOUS, unpinned, source)).rejects.toEqual(refused('hidden_split'));
    }
    for (const wrong of [latest, { ...env, version: undefined }]) {
      await expect(filterTasks(user, wrong, { run })).rejects.toThrow(`This run is of the split "secret" of ${old}.`);
    }
  });
});

describe('the catalogue', () => {
  const found = async (caller, model: string, band?: string) =>
    (await listEnvironments(caller, { model, band })).environments.map(({ name, inBand }) => [name, inBand?.tasks]);

  it('lists what has tasks in a band for a model, from runs that the caller may see', async () => {
    expect(await found(ANONYMOUS, 'a')).toEqual([['worked', 4]]);
    expect(await found(ANONYMOUS, 'b', 'has-signal')).toEqual([['worked', 6]]);
    expect(await found(ANONYMOUS, 'a', '0.9:0.95')).toEqual([]);
    expect([await found(ANONYMOUS, 'secret', '0:0'), await found(user, 'secret', '0:0')]).toEqual([
      [],
      [['worked', 10]],
    ]);
    expect(await measuredModels(ANONYMOUS)).toEqual(['a', 'adapts', 'b', 'model']);
    await expect(listEnvironments(user, { band: 'sweet-spot' })).rejects.toThrow(/Name a model/);
  });

  it('does not tell of a hidden split', async () => {
    await storeRun(user, await publishTasks(user, 'veiled', HIDDEN), {
      model: 'peeks',
      split: 'secret',
      rewards: ofEight([4]),
    });
    expect([await found(ANONYMOUS, 'peeks'), await found(user, 'peeks')]).toEqual([[], [['veiled', 1]]]);
  });

  it('follows a result that changes, as the tasks do', async () => {
    const other = await publishTasks(user, 'changing');
    const run = await storeRun(user, other, { model: 'changes', rewards: [[0, 0]] });
    const both = async () => [await found(user, 'changes'), await ids(user, parseRef(other), { band: 'sweet-spot' })];
    expect(await both()).toEqual([[], []]);
    await db().rollout.update({ where: { id: `${run}-0-1` }, data: { reward: 1, passed: true } });
    await db().run.update({ where: { id: run }, data: { revision: { increment: 1 } } });
    expect(await both()).toEqual([[['changing', 1]], ['t0']]);
  });
});
