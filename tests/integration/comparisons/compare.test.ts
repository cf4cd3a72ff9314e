import { beforeAll, expect, it } from 'vitest';
import { comparisonSchema } from '@/lib/core/api/comparisons';
import { ANONYMOUS } from '@/lib/core/caller';
import { compareRuns } from '@/lib/services/comparisons/compare';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, sums } from '@/tests/support/environments';
import { storeRun } from '@/tests/support/runs';
import { createUser } from '@/tests/support/users';
import { manySums } from '@/tests/support/worker';

useDatabase();

const ofEight = (passes) => passes.map((count) => Array.from({ length: 8 }, (_, trial) => Number(trial < count)));
const all = (reward, tasks = 10) => Array(tasks).fill([reward]);
const code = (expected) => expect.objectContaining({ code: expected });

let user, ref, a, b;
beforeAll(async () => {
  user = await createUser();
  ref = await publishEnvironment(user, sums({}, manySums(10)));
  a = await storeRun(user, ref, {
    model: 'new',
    sampling: { temperature: 0.5 },
    rewards: ofEight([8, 8, 7, 6, 4, 3, 2, 1, 0, 0]),
  });
  b = await storeRun(user, ref, { model: 'old', rewards: ofEight([8, 7, 5, 5, 2, 2, 0, 1, 0, 0]) });
});

it('gives the paired difference, the verdict and the settings that differ', async () => {
  expect(comparisonSchema.parse(await compareRuns(ANONYMOUS, { a, b }))).toMatchObject({
    verdict: 'better',
    difference: expect.closeTo(0.1125, 4),
    standardError: expect.closeTo(0.0346, 4),
    interval: [expect.closeTo(0.0342, 4), expect.closeTo(0.1908, 4)],
    p: expect.closeTo(0.031, 3),
    detectable: expect.closeTo(0.0969, 3),
    passRates: { a: expect.closeTo(0.4875), b: expect.closeTo(0.375) },
    won: 6,
    lost: 0,
    tied: 4,
    complete: true,
    caveats: [],
    settings: [
      { name: 'model', a: 'new', b: 'old' },
      { name: 'temperature', a: '0.5', b: 'default' },
    ],
  });
  expect(await compareRuns(ANONYMOUS, { a: b, b: a })).toMatchObject({
    verdict: 'worse',
    difference: expect.closeTo(-0.1125, 4),
  });
});

it('pages the tasks won, largest change first, each with a pass and a failure to set side by side', async () => {
  const first = await compareRuns(ANONYMOUS, { a, b, limit: 4 });
  const rest = await compareRuns(ANONYMOUS, { a, b, cursor: first.nextCursor! });
  expect([...first.changed, ...rest.changed].map(({ id }) => id)).toEqual(['t2', 't4', 't6', 't1', 't3', 't5']);
  expect(first.changed[0]).toMatchObject({
    preview: 'What is 2 + 2?',
    a: { rolloutId: `${a}-2-1` },
    b: { rolloutId: `${b}-2-6` },
  });
  expect((await compareRuns(ANONYMOUS, { a, b, only: 'lost' })).changed).toEqual([]);
});

it('never calls two runs equal', async () => {
  const { verdict, summary, p, caveats } = await compareRuns(ANONYMOUS, { a, b: a });
  expect(caveats).toEqual([expect.stringContaining('no width and understates the uncertainty')]);
  expect([verdict, summary, p]).toEqual([
    'not_distinguishable',
    'A and B are not distinguishable over 10 shared tasks.',
    1,
  ]);
});

it('says which to believe when the interval and the exact test disagree', async () => {
  const half = await storeRun(user, ref, { rewards: [...all(1, 5), ...all(0, 5)] });
  const none = await storeRun(user, ref, { rewards: all(0) });
  expect(await compareRuns(ANONYMOUS, { a: half, b: none })).toMatchObject({
    verdict: 'not_distinguishable',
    p: expect.closeTo(0.0625, 6),
    interval: [expect.closeTo(0.123, 3), expect.closeTo(0.877, 3)],
    caveats: ['The interval leaves out zero, but it is only approximate. The verdict follows the exact test.'],
  });
});

it('leaves errors out rather than counting them as failures, and says so', async () => {
  const errored = await storeRun(user, ref, { rewards: [[1], [1], ...all(null, 8)] });
  const compared = await compareRuns(ANONYMOUS, { a: errored, b: a });
  expect(compared).toMatchObject({ tasks: 2, difference: 0, complete: false });
  expect(compared.caveats).toContain('A has no score for 8 of its 10 rollouts.');
});

it('pairs tasks across versions by id and content, whatever their order', async () => {
  const rows = (manySums(10)['data/test.jsonl'] as object[])
    .map((row, n) => (n === 0 ? { ...row, answer: 1 } : row))
    .reverse();
  const scoring = { rubric: [{ name: 'same', type: 'exact' }] };
  const next = await publishEnvironment(user, sums({ version: '2.0.0', scoring }, { 'data/test.jsonl': rows }));
  const later = await storeRun(user, next, { rewards: ofEight([0, 0, 1, 2, 3, 4, 6, 7, 8, 0]) });
  const compared = await compareRuns(ANONYMOUS, { a: later, b: a });
  expect(compared).toMatchObject({ tasks: 9, tied: 9 });
  expect(compared.caveats).toContain('The runs were graded by different scoring rules.');
});

it('refuses runs with nothing in common, and runs that the caller may not see', async () => {
  const elsewhere = await publishEnvironment(
    user,
    sums({ name: 'other' }, { 'data/test.jsonl': [{ id: 't1', question: 'Why?', answer: 1 }] }),
  );
  await expect(compareRuns(user, { a, b: await storeRun(user, elsewhere, { rewards: [[1]] }) })).rejects.toEqual(
    code('not_comparable'),
  );
  const secret = await storeRun(user, ref, { rewards: all(1), run: { visibility: 'private' } });
  await expect(compareRuns(ANONYMOUS, { a, b: secret })).rejects.toEqual(code('not_found'));
});

it('shows only the totals of a hidden split, and does not let it be probed with other tasks', async () => {
  const dataset = { splits: { test: { file: 'data/test.jsonl', hidden: true } } };
  const hidden = await publishEnvironment(user, sums({ name: 'hidden', dataset }, manySums(10)));
  const pair = {
    a: await storeRun(user, hidden, { rewards: all(1) }),
    b: await storeRun(user, hidden, { rewards: all(0) }),
  };
  expect(await compareRuns(ANONYMOUS, pair)).toMatchObject({ won: 10, changed: [] });
  expect((await compareRuns(user, pair)).changed).toHaveLength(10);
  await expect(compareRuns(ANONYMOUS, { a: pair.a, b })).rejects.toEqual(code('hidden_split'));
});
