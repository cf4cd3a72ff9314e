import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { figuresSchema } from '@/lib/core/figures';
import { parseRef, rolloutId } from '@/lib/core/names';
import { writeTable, type Table } from '@/lib/formats/export';
import { addCollection } from '@/lib/services/collections/collections';
import { getDashboard } from '@/lib/services/dashboards/dashboard';
import { collectionTable, leaderboardTable } from '@/lib/services/exports/boards';
import { comparisonTable, runsTable, tasksTable } from '@/lib/services/exports/lists';
import { runTable } from '@/lib/services/exports/run';
import { getRun } from '@/lib/services/runs/read';
import { getRollout } from '@/lib/services/runs/rollouts';
import { refusalOf } from '../../support/archives';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums } from '../../support/environments';
import { inspectLog } from '../../support/results';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { csv, upload } from './support';

useDatabase();

const saved = async (table: Promise<Table>, format: 'csv' | 'jsonl') =>
  text(writeTable(await table, { format, bom: false }));
const rowsOf = async (table: Promise<Table>) =>
  (await saved(table, 'jsonl'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

let ada: UserCaller;
let [ref, patchy, whole, hidden] = ['', '', '', ''];

beforeAll(async () => {
  ada = await createUser({ name: 'ada' });
  const tasks = ['=1+1', "'=x", 'c,"d'].map((id, n) => ({
    id,
    question: `${n}?`,
    answer: `${n}`,
    kind: n ? 'x' : 'y',
  }));
  const splits = { test: { file: 'data/test.jsonl' }, secret: { file: 's.jsonl', hidden: true } };
  const manifest = {
    dataset: { fields: { group: 'kind' }, splits },
    scoring: { pass: 0.5, rubric: [{ name: 'n', type: 'number' }] },
  };
  const secret = [{ id: 's', question: '9?', answer: '9', kind: 'z' }];
  ref = await publishEnvironment(ada, sums(manifest, { 'data/test.jsonl': tasks, 's.jsonl': secret }));
  patchy = await storeRun(ada, ref, {
    model: '@patchy',
    rewards: [
      [0.5, -1],
      [1, null],
      [0, 0],
    ],
    costUsd: 0.25,
  });
  whole = await storeRun(ada, ref, { model: 'whole', rewards: [[1], [1], [0]] });
  hidden = await storeRun(ada, ref, { split: 'secret', rewards: [[1]] });
});

test.each(['csv', 'jsonl'] as const)(
  "a run's rollouts in %s import again to the same figures, anywhere",
  async (format) => {
    const file = await saved(runTable(ada, patchy, 'rollouts'), format);
    const figures = figuresSchema.parse(await getRun(ada, patchy));
    const bob = await createUser();
    for (const target of [ref, `${bob.name}/copy`]) {
      const { runs } = await upload(bob, target, file, { visibility: 'private' });
      const close = { standardError: expect.closeTo(figures.standardError!, 12) };
      expect(runs).toMatchObject([{ ...figures, ...close, model: '@patchy' }]);
    }
  },
);

test('friction is not taken for wrong reasoning when an export is imported again', async () => {
  const rows = csv(
    'm,a,0,finished,no_answer,0 m,b,0,finished,,2 m,c,0,finished,,0',
    'model,task,reward,stop_reason,mark,bad_tool_calls',
  );
  const [first] = (await upload(ada, 'ada/friction', rows)).runs;
  const [again] = (await upload(ada, 'ada/again', await saved(runTable(ada, first.id, 'rollouts'), 'csv'))).runs;
  expect((await getDashboard(ada, again.id)).classes).toMatchObject({ no_answer: 1, bad_tool_calls: 1, wrong: 1 });
});

test('transcripts come with their scores, and import again', async () => {
  const [run] = (await upload(ada, 'ada/log', inspectLog('sums.eval'))).runs;
  expect((await rowsOf(runTable(ada, run.id, 'transcripts')))[2]).toMatchObject({
    'score:match': 1,
    'score:style': 0.5,
  });
  const [copy] = (await upload(ada, 'ada/log-copy', await saved(runTable(ada, run.id, 'transcripts'), 'csv'))).runs;
  const events = async ({ id }) => (await getRollout(ada, rolloutId(id, 1, 1))).events;
  expect(await events(copy)).toEqual(await events(run));
});

test('a table of several pages has every row once, in order', async () => {
  const ids = Array.from({ length: 2100 }, (_, n) => `t${n}`);
  const [run] = (await upload(ada, 'ada/long', csv(ids.map((id) => `m,${id},1`).join(' ')))).runs;
  expect((await rowsOf(runTable(ada, run.id, 'rollouts'))).map((row) => row.task_id)).toEqual(ids);
  expect((await rowsOf(tasksTable(ada, parseRef('ada/long'), {}))).map((row) => row.id)).toEqual(ids);
});

test('the other tables say what their pages do', async () => {
  expect(await rowsOf(runTable(ANONYMOUS, patchy, 'tasks'))).toMatchObject([
    { task_id: '=1+1', pass_rate: 0.5, mean_reward: -0.25 },
    { scored: 1, errored: 1, pass_rate: 1 },
    { passes: 0, interval_low: 0 },
  ]);
  expect((await rowsOf(tasksTable(ANONYMOUS, parseRef(ref), {})))[0]).toEqual({
    id: '=1+1',
    prompt: '0?',
    answer: '0',
    kind: 'y',
  });
  expect(await rowsOf(leaderboardTable(ANONYMOUS, parseRef(ref)))).toMatchObject([
    { rank: 1, model: 'whole', pass_rate: expect.closeTo(2 / 3), run_ids: whole },
    { rank: null, model: '@patchy', unranked_because: expect.stringContaining('1 provider error') },
  ]);
  const band = await rowsOf(tasksTable(ANONYMOUS, parseRef(ref), { run: patchy, band: '0.1:0.7' }));
  expect(band).toMatchObject([{ id: '=1+1', pass_rate: 0.5 }]);
  const compared = await rowsOf(comparisonTable(ANONYMOUS, { a: whole, b: patchy }));
  expect(compared.map(({ outcome }) => outcome)).toEqual(['won', 'tied', 'tied']);
  const listed = await rowsOf(runsTable(ANONYMOUS, { environment: ref }));
  expect(listed.map((row) => row.run_id).sort()).toEqual([patchy, whole, hidden].sort());

  await addCollection(ada, { name: 'all', description: '', visibility: 'public', environments: ['ada/sums'] });
  const rows = await rowsOf(collectionTable(ANONYMOUS, { owner: 'ada', name: 'all' }));
  expect(rows[0]).toMatchObject({ model: 'whole', 'ada/sums': expect.closeTo(2 / 3) });
});

test('nothing of a hidden split is exported to a stranger', async () => {
  const tables = [
    () => runTable(ANONYMOUS, hidden, 'rollouts'),
    () => tasksTable(ANONYMOUS, parseRef(ref), { split: 'secret' }),
    () => comparisonTable(ANONYMOUS, { a: hidden, b: hidden }),
  ];
  for (const table of tables) expect((await refusalOf(table)).code).toBe('hidden_split');
  expect(await rowsOf(runTable(ada, hidden, 'rollouts'))).toMatchObject([{ task_id: 's' }]);
});
