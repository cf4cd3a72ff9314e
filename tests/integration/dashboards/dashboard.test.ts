import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { dashboardSchema, rolloutClassSchema, type RolloutClass } from '@/lib/core/api/dashboards';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { familyCounts } from '@/lib/core/dashboard-text';
import { rolloutId } from '@/lib/core/names';
import { db, type Prisma } from '@/lib/infra/db';
import { getDashboard } from '@/lib/services/dashboards/dashboard';
import { getGrid, getPreviews } from '@/lib/services/dashboards/grid';
import { useDatabase } from '../../support/database';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { passesOf, publishTasks, storeGrading } from './support';

useDatabase();

const WORKED = passesOf(8, [8, 8, 7, 6, 4, 3, 2, 1, 0, 0]);
const UNSCORED = { reward: null, passed: null, stopReason: null };
let owner: UserCaller;
let ref: string;

beforeAll(async () => {
  owner = await createUser();
  ref = await publishTasks(owner, 'twenty', 20, (n) => ({
    level: n < 5 ? 10 : 9,
    serial: n,
    ...(n < 2 && { "it's": '100%' }),
  }));
});

describe('reliability', () => {
  test('gives the worked curves, and sorts tasks into always, sometimes and never', async () => {
    const id = await storeRun(owner, ref, { rewards: WORKED });
    const dashboard = dashboardSchema.parse(await getDashboard(ANONYMOUS, id));
    expect(dashboard.passAtK[4]).toBeCloseTo(0.72, 4);
    expect(dashboard.passAllK[4]).toBeCloseTo(0.2729, 4);
    expect(dashboard.solved).toEqual({ always: 2, sometimes: 6, never: 2, unscored: 0 });
    expect(dashboard.brittle.map((task) => task.id)).toEqual(['t4', 't5', 't3', 't6', 't2', 't7']);
    expect(dashboard.brittle[0]).toEqual({ id: 't4', position: 4, preview: 'Say 4', passed: 4, scored: 8 });
  });

  test('counts an error as neither a pass nor a failure', async () => {
    const id = await storeRun(owner, ref, {
      rewards: [
        [1, null],
        [0, null],
        [null, null],
      ],
    });
    const { solved, passAtK, rewards } = await getDashboard(owner, id);
    expect(solved).toEqual({ always: 1, sometimes: 0, never: 1, unscored: 1 });
    expect(passAtK).toEqual({});
    expect(rewards.mean).toBe(0.5);
  });

  test('has no figures before anything is scored, and follows the run from there', async () => {
    const id = await storeRun(owner, ref, {
      rewards: [[0]],
      run: { status: 'running' },
      rollout: () => ({ status: 'queued', ...UNSCORED }),
    });
    expect(await getDashboard(owner, id)).toMatchObject({
      rewards: { mean: null, bins: [] },
      classes: { unfinished: 1 },
      brittle: [],
    });

    await db().rollout.updateMany({ where: { runId: id }, data: { status: 'scored', reward: 1, passed: true } });
    await db().run.update({ where: { id }, data: { revision: { increment: 1 } } });
    expect(await getDashboard(owner, id)).toMatchObject({
      rewards: { mean: 1 },
      classes: { unfinished: 0, passed: 1 },
    });
  });
});

test('puts each rollout in one class, by the first cause that holds', async () => {
  const cases: [RolloutClass, Partial<Prisma.RolloutCreateManyInput>][] = [
    ['passed', { reward: 1, passed: true, stopReason: 'truncated', badToolCalls: 2 }],
    ['wrong', {}],
    ['truncated', { stopReason: 'truncated', mark: 'no_answer' }],
    ['limit', { stopReason: 'turn_limit', badToolCalls: 3 }],
    ['limit', { stopReason: 'token_limit' }],
    ['limit', { stopReason: 'time_limit' }],
    ['limit', { stopReason: 'context_limit' }],
    ['scorer_cap', { mark: 'memory_cap' }],
    ['bad_tool_calls', { badToolCalls: 1, mark: 'no_answer' }],
    ['no_answer', { mark: 'no_answer' }],
    ['refused', { stopReason: 'refused', mark: 'no_answer' }],
    ['sandbox_lost', { stopReason: 'sandbox_lost' }],
    ['unexplained', { stopReason: null }],
    ['provider', { ...UNSCORED, status: 'errored', errorKind: 'provider' }],
    ['platform', { ...UNSCORED, status: 'errored', errorKind: 'platform' }],
    ['environment', { ...UNSCORED, status: 'errored', errorKind: 'environment', stopReason: 'truncated' }],
    ['unfinished', { ...UNSCORED, status: 'running', stopReason: 'truncated' }],
  ];
  const id = await storeRun(owner, ref, {
    rewards: cases.map(() => [0]),
    rollout: (position) => cases[position]?.[1] ?? {},
  });
  const { classes } = await getDashboard(owner, id);

  for (const outcome of rolloutClassSchema.options) {
    const positions = cases.flatMap(([name], position) => (name === outcome ? position : []));
    expect(classes[outcome], outcome).toBe(positions.length);
    expect(
      (await getGrid(owner, id, { outcome })).tasks.map(([position]) => position),
      outcome,
    ).toEqual(positions);
  }
  const families = familyCounts(classes);
  expect(families.map(({ rollouts }) => rollouts)).toEqual([1, 1, 8, 3, 3, 1]);
  for (const { family, rollouts } of families)
    expect((await getGrid(owner, id, { outcome: family })).matches).toBe(rollouts);
  expect((await getGrid(owner, id, { outcome: 'failed' })).matches).toBe(12);
});

describe('distributions', () => {
  test('counts few values exactly, and many in tenths with 1 in the last', async () => {
    const few = await getDashboard(owner, await storeRun(owner, ref, { rewards: [[0, 0.5, 1, 1]] }));
    expect(few.rewards).toMatchObject({ exact: true, mean: 0.625 });
    expect(few.rewards.bins.map(({ from, rollouts }) => [from, rollouts])).toEqual([
      [0, 1],
      [0.5, 1],
      [1, 2],
    ]);

    const twentieths = Array.from({ length: 21 }, (_, n) => n / 20);
    const many = await getDashboard(owner, await storeRun(owner, ref, { rewards: [twentieths] }));
    expect(many.rewards.bins.map(({ rollouts }) => rollouts)).toEqual([2, 2, 2, 2, 2, 2, 2, 2, 2, 3]);
  });

  test('every bar leads to exactly its rollouts, whatever the rewards are', async () => {
    const reward = fc.oneof(
      fc.integer({ min: -3000, max: 3000 }).map((n) => n / 7),
      fc.double({ min: 1e-9, max: 1, noNaN: true }),
    );
    const runs = fc.array(fc.array(fc.option(reward), { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 10 });
    await fc.assert(
      fc.asyncProperty(runs, async (rewards) => {
        const id = await storeRun(owner, ref, { rewards });
        const { bins } = (await getDashboard(owner, id)).rewards;
        expect(bins.reduce((sum, bin) => sum + bin.rollouts, 0)).toBe(
          rewards.flat().filter((one) => one !== null).length,
        );
        for (const { min, max, rollouts } of bins) {
          if (min !== null && max !== null) expect((await getGrid(owner, id, { min, max })).matches).toBe(rollouts);
        }
      }),
      { seed: 3, numRuns: 12 },
    );
  });

  test('shows each part of the rubric in its order, from the grading that counts', async () => {
    const id = await storeRun(owner, ref, { rewards: [[1, 0]] });
    await storeGrading(rolloutId(id, 0, 1), [
      ['right', 2, 1],
      ['length', 0, 120],
    ]);
    await storeGrading(rolloutId(id, 0, 2), [
      ['right', 2, 0],
      ['length', 0, 480],
    ]);
    await storeGrading(rolloutId(id, 0, 2), [['right', 2, 1]], new Date(Date.now() + 60_000));

    expect((await getDashboard(owner, id)).parts).toMatchObject([
      {
        name: 'right',
        weight: 2,
        scores: {
          mean: 0.5,
          bins: [
            { from: 0, rollouts: 1 },
            { from: 1, rollouts: 1 },
          ],
        },
      },
      { name: 'length', weight: 0, scores: { mean: 300 } },
    ]);
    expect((await getGrid(owner, id, { part: 'length', min: 480, max: 480 })).tasks).toEqual([[0, 't0', 'pF']]);
  });
});

describe('a breakdown', () => {
  test('scores each value as a run of its tasks, in the order of numbers', async () => {
    const id = await storeRun(owner, ref, { rewards: WORKED });
    const { columns, breakdown } = await getDashboard(owner, id);
    expect(columns).toEqual([
      { name: 'level', values: 2 },
      { name: 'serial', values: 10 },
      { name: "it's", values: 1 },
    ]);
    expect(breakdown).toMatchObject({
      column: 'level',
      groups: [
        { value: '9', tasks: 5, rollouts: { total: 40, scored: 40, passed: 6 }, passRate: expect.closeTo(0.15) },
        { value: '10', tasks: 5, passRate: expect.closeTo(0.825) },
      ],
    });
    // Wilson's interval for 0.15 over 5 tasks, not over 40 rollouts.
    expect(breakdown?.groups[0]?.interval).toEqual([expect.closeTo(0.022, 3), expect.closeTo(0.582, 3)]);
  });

  test('keeps the tasks that lack the column, and the grid finds both', async () => {
    const id = await storeRun(owner, ref, { rewards: WORKED });
    const { breakdown } = await getDashboard(owner, id, { by: "it's" });
    expect(breakdown?.groups).toMatchObject([
      { value: '100%', tasks: 2 },
      { value: null, tasks: 8 },
    ]);
    expect((await getGrid(owner, id, { column: "it's", value: '100%' })).total).toBe(2);
    expect((await getGrid(owner, id, { column: "it's" })).total).toBe(8);
  });

  test('names the columns when asked for another', async () => {
    const id = await storeRun(owner, ref, { rewards: WORKED });
    await expect(getDashboard(owner, id, { by: 'topic' })).rejects.toThrow(/no metadata column "topic".*level, serial/);
  });

  test('says what it leaves out of a column with very many values', async () => {
    const many = await publishTasks(owner, 'many', 205, (n) => ({ serial: n }));
    const id = await storeRun(owner, many, { rewards: Array.from({ length: 205 }, () => [1]) });
    expect((await getDashboard(owner, id)).breakdown).toBeNull();
    expect((await getDashboard(owner, id, { by: 'serial' })).breakdown?.omitted).toEqual({ values: 5, tasks: 5 });
  });
});

test("groups errors by message, and shows a provider's words only to the owner", async () => {
  const messages = ['503 for acme (req_81a2b3c4)', '503 for acme (req_99f0e1d2)', '429 for acme'];
  const id = await storeRun(owner, ref, {
    rewards: messages.map(() => [null]),
    rollout: (position) => ({ errorMessage: messages[position] }),
  });
  const own = (await getDashboard(owner, id)).errors;
  expect(own).toMatchObject([
    { kind: 'provider', message: messages[0], rollouts: 2 },
    { message: messages[2], rollouts: 1 },
  ]);
  const others = (await getDashboard(ANONYMOUS, id)).errors;
  expect(others).toMatchObject([{ rollouts: 3, message: expect.not.stringContaining('acme') }]);
  for (const { examples, rollouts } of [...own, ...others]) {
    expect((await getGrid(ANONYMOUS, id, { errorLike: examples.join(',') })).matches).toBe(rollouts);
  }
});

test('keeps a hidden split to its maintainers and a private run to its owner', async () => {
  const runner = await createUser();
  const hidden = await storeRun(runner, ref, { rewards: [[1]], split: 'secret' });
  const secret = await storeRun(runner, ref, { rewards: [[1]], run: { visibility: 'private' } });
  for (const read of [getDashboard, getGrid, (caller: UserCaller, id: string) => getPreviews(caller, id, [0])]) {
    await expect(read(owner, hidden)).resolves.toBeDefined();
    await expect(read(runner, hidden)).rejects.toMatchObject({ code: 'hidden_split' });
    await expect(read(runner, secret)).resolves.toBeDefined();
    await expect(read(owner, secret)).rejects.toMatchObject({ code: 'not_found' });
  }
});
