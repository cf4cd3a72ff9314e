import { beforeEach, describe, expect, test } from 'vitest';
import { importQuerySchema } from '@/lib/core/api/uploads';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { parseRef, rolloutId } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { getEnvironment } from '@/lib/services/registry/environments';
import { listTasks } from '@/lib/services/registry/tasks';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { deleteUpload } from '@/lib/services/uploads/delete';
import { importResults } from '@/lib/services/uploads/import';
import { refusalOf, streamOf } from '../../support/archives';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums } from '../../support/environments';
import { inspectLog, jsonLines, logOf, logSample } from '../../support/results';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { csv, upload } from './support';

useDatabase();

let ada: UserCaller;
let bob: UserCaller;
let bench: string;
beforeEach(async () => {
  [ada, bob] = [await createUser(), await createUser()];
  bench = `${ada.name}/bench`;
});

const stored = () =>
  Promise.all([db().environment.count(), db().version.count(), db().run.count(), db().rollout.count()]);
const board = async (ref = bench) => {
  const { uploads, unranked, ref: shown } = await readLeaderboard(ada, parseRef(ref));
  const names = (rows) => rows.map(({ model }) => model).sort();
  return { version: parseRef(shown).version, ranked: names(uploads), unranked: names(unranked) };
};
const TWO_MODELS = 'a,t10,1 a,t2,0 a,t2,1 a,t2,1 b,t10,0 b,t2,1';

describe('into an unknown environment', () => {
  test('each model is a run, in which each task weighs the same', async () => {
    const { runs, models, change } = await upload(ada, bench, csv(TWO_MODELS));
    expect(change).toBe('created');
    expect(runs).toMatchObject([
      { model: 'a', origin: 'upload', trials: 3, passRate: expect.closeTo(5 / 6), costUsd: null },
      { model: 'b', setup: { agent: { kind: 'upload', model: 'b', uploader: ada.name } }, passRate: 0.5 },
    ]);
    const figures = ({ passRate, interval, rollouts }) => ({ passRate, interval, rollouts });
    expect(models.map(figures)).toEqual(runs.map(figures));
    expect(await getEnvironment(ANONYMOUS, parseRef(bench))).toMatchObject({ resultsOnly: true });
    expect((await listTasks(ANONYMOUS, parseRef(bench))).tasks.map(({ id }) => id)).toEqual(['t2', 't10']);
    expect(await board()).toEqual({ version: '1.0.0', ranked: ['a', 'b'], unranked: [] });
  });

  test('a perfect score that was added up to a hair under 1 passes, as it does in a run', async () => {
    const { runs, models } = await upload(ada, bench, csv(`m,a,${0.7 + 0.2 + 0.1} m,b,0.999999`));
    expect([runs[0].passRate, models[0].passRate]).toEqual([0.5, 0.5]);
  });

  test('trials follow their labels, cost adds up, and an empty reward is no zero', async () => {
    const rows = csv('t,run-10,,0.5 t,run-9,pass,0.25', 'task,trial,reward,cost');
    const [run] = (await upload(ada, bench, rows, { model: 'm' })).runs;
    expect(run).toMatchObject({ passRate: 1, bounds: [0.5, 1], costUsd: 0.75, rollouts: { scored: 1, errored: 1 } });
    expect((await listRollouts(ada, run.id)).rollouts.map(({ reward }) => reward)).toEqual([1, null]);
  });

  test('a log keeps its transcripts and grades, and any text in them', async () => {
    const [run] = (await upload(ada, bench, inspectLog('sums.eval'))).runs;
    expect(await getRollout(bob, rolloutId(run.id, 1, 1))).toMatchObject({
      task: { id: 'right', answer: '2' },
      turns: 2,
      grade: { passed: true, scores: [{ name: 'match' }, { name: 'style' }] },
      events: [{}, {}, {}, { message: { content: '2' } }, { type: 'stop', reason: 'finished' }],
    });
    const content = 'a\0b\ud800';
    const odd = logSample(1, 'C', { input: content, target: content, messages: [{ role: 'user', content }] });
    const [other] = (await upload(ada, `${bench}2`, JSON.stringify(logOf([odd])))).runs;
    const { task, events } = await getRollout(ada, rolloutId(other.id, 0, 1));
    expect([task.prompt, events[0]]).toMatchObject([content, { message: { content } }]);
  });

  test('a dry run reports the same and stores nothing', async () => {
    const before = await stored();
    const dry = await upload(ada, bench, csv(TWO_MODELS), { dryRun: 'true' });
    expect(await stored()).toEqual(before);
    expect(dry).toEqual({ ...(await upload(ada, bench, csv(TWO_MODELS))), runs: [], dryRun: true });
  });

  test('a private import makes a private environment, of which a stranger learns nothing', async () => {
    const before = await refusalOf(upload(bob, bench, csv('a,t,1')));
    await upload(ada, bench, csv('a,t,1'), { visibility: 'private' });
    expect((await refusalOf(upload(bob, bench, csv('a,t,1')))).toReply()).toEqual(before.toReply());
    expect(before.code).toBe('not_found');
  });

  test('a model can be picked or renamed, and a threshold set', async () => {
    const picked = await upload(ada, bench, csv('a,t,0.6 b,u,1'), { model: 'a', pass: '0.5' });
    expect(picked).toMatchObject({ tasks: 1, runs: [{ model: 'a', passRate: 1 }] });
    expect((await upload(ada, bench, csv('a,t,0.4'), { model: 'c' })).runs).toMatchObject([
      { model: 'c', passRate: 0 },
    ]);
  });
});

describe('importing twice', () => {
  test('adds nothing, at once, reordered or in another format', async () => {
    const rows = TWO_MODELS.split(' ');
    const asJson = rows.map((row) => row.split(',')).map(([model, task, reward]) => ({ model, task, reward: +reward }));
    const files = [csv(TWO_MODELS), csv(rows.toReversed().join(' ')), jsonLines(asJson), csv(TWO_MODELS)];
    const reports = await Promise.all(files.map((file) => upload(ada, bench, file)));
    expect(new Set(reports.flatMap(({ runs }) => runs.map(({ id }) => id))).size).toBe(2);
    expect(await db().rollout.count({ where: { run: { ownerId: ada.namespaceId } } })).toBe(6);
  });

  test('adds nothing when pandas has written its whole numbers with a point', async () => {
    const header = 'model,task,trial,reward';
    const [{ id }] = (await upload(ada, bench, csv('a,7,1,1', header))).runs;
    expect(await upload(ada, bench, csv('a,7.0,1.0,1.0', header))).toMatchObject({ tasks: 1, runs: [{ id }] });
  });

  test('other results of the same model are a second run, with a word about pooling', async () => {
    const first = await upload(ada, bench, csv('a,t,1,1', 'model,task,reward,trial'));
    const second = await upload(ada, bench, csv('a,t,1,2', 'model,task,reward,trial'));
    expect(second.runs[0].id).not.toBe(first.runs[0].id);
    expect(second.warnings[0].message).toContain('1 other upload of a');
  });
});

test.each([
  [csv(`${'a,t,1 '.repeat(900)}a,u,great`), 'invalid_results', 'r.csv:902: reward'],
  [csv('a,t,1 a,u,1,1'), 'invalid_results', 'r.csv:3: The row has 4 cells'],
  [
    csv('a,t,1,x a,t,0,x', 'model,task,reward,trial'),
    'invalid_results',
    'r.csv:3: "a" on the task "t" has the trial "x" twice',
  ],
  [csv('a,t,1 ,t,0'), 'invalid_results', 'r.csv:3: The row names no model.'],
  [csv('a,t,'), 'invalid_results', 'No row has a reward.'],
  [csv('t,1', 'task,reward'), 'invalid_request', 'r.csv names no model.'],
  [csv('a,t,1 '.repeat(1025)), 'too_large', '1,024 trials at most'],
  [csv(Array.from({ length: 501 }, (_, n) => `m${n},t,1`).join(' ')), 'too_large', '500 models at most'],
])('a bad file adds nothing and says why (%#)', async (content, code, message) => {
  const before = await stored();
  expect(await refusalOf(upload(ada, bench, content))).toMatchObject({
    code,
    message: expect.stringContaining(message),
  });
  expect(await stored()).toEqual(before);
});

test('a file that declares too much is refused unread', async () => {
  const body = { bytes: streamOf(Buffer.from(csv('a,t,1'))), size: 2 ** 30 };
  expect((await refusalOf(importResults(ada, parseRef(bench), body, importQuerySchema.parse({})))).code).toBe(
    'too_large',
  );
  expect(body.bytes.readableDidRead).toBe(false);
});

describe('a claimed score', () => {
  test.each([
    ['0.833', false],
    ['0.75', false],
    ['83.3', false],
    ['0.8', true],
    ['0.834', true],
  ])('of %s, for a task-weighted 5/6 and a pooled 3/4, disagrees: %s', async (claimed, disagrees) => {
    const { runs } = await upload(ada, bench, csv(TWO_MODELS), { model: 'a', claimed });
    expect(runs[0]).toMatchObject({ passRate: expect.closeTo(5 / 6), upload: { claimed: +claimed, disagrees } });
  });

  test("Inspect's accuracy is held against the mean reward, not the pass rate", async () => {
    const log = (accuracy) => JSON.stringify(logOf([logSample(1, 'C'), logSample(2, 'P')], { accuracy }));
    expect((await upload(ada, bench, log(0.75))).runs).toMatchObject([{ passRate: 0.5, upload: { disagrees: false } }]);
    const { runs, warnings } = await upload(ada, bench, log(0.5));
    expect(runs).toMatchObject([{ meanReward: 0.75, upload: { claimed: 0.5, disagrees: true } }]);
    expect(warnings[0].message).toContain('The score claimed for mock/m is 0.5');
  });
});

describe('a results-only environment', () => {
  beforeEach(() => upload(ada, bench, csv('a,t1,1 a,t2,0')));

  test('keeps its version for the same tasks or fewer, from anyone', async () => {
    await upload(bob, bench, csv('b,t2,1 b,t1,1 c,t1,1'));
    expect(await board()).toEqual({ version: '1.0.0', ranked: ['a', 'b'], unranked: ['c'] });
  });

  test('grows by a version with every model still on its board, and shrinks when that upload is deleted', async () => {
    const grown = await upload(ada, bench, csv('b,t0,1 b,t1,0 b,t2,1'));
    expect(grown).toMatchObject({ change: 'extended', newTasks: 1, environment: `${bench}@2.0.0` });
    expect(await board()).toEqual({ version: '2.0.0', ranked: ['b'], unranked: ['a'] });
    expect((await listTasks(ada, parseRef(`${bench}@1.0.0`))).total).toBe(2);
    const [again] = (await upload(ada, bench, csv('a,t1,1 a,t2,0'))).models;
    const { rollouts } = await listRollouts(ada, again.existingRun!);
    expect(rollouts.map(({ taskId, reward }) => [taskId, reward])).toEqual([
      ['t1', 1],
      ['t2', 0],
    ]);

    await deleteUpload(ada, grown.runs[0].id);
    expect(await board()).toEqual({ version: '1.0.0', ranked: ['a'], unranked: [] });
    expect((await upload(ada, bench, csv('b,t3,1'))).environment).toBe(`${bench}@3.0.0`);
  });

  test('takes a new split without unranking the old one', async () => {
    expect(await upload(ada, bench, csv('a,t1,0'), { split: 'dev' })).toMatchObject({ split: 'dev', tasks: 1 });
    expect(await board()).toEqual({ version: '2.0.0', ranked: ['a'], unranked: [] });
  });

  test("gains no task from a stranger's import, nor from a private one", async () => {
    const before = await stored();
    expect((await refusalOf(upload(bob, bench, csv('b,t3,1')))).message).toContain('Only its owner can add tasks.');
    expect((await refusalOf(upload(bob, bench, csv('b,t1,1'), { split: 'dev' }))).code).toBe('not_found');
    const secret = upload(ada, bench, csv('b,t3,1'), { visibility: 'private' });
    expect((await refusalOf(secret)).message).toContain('A private import adds no tasks');
    expect(await stored()).toEqual(before);
  });

  test('goes with its last upload, which only the uploader can delete', async () => {
    const [{ id }] = (await upload(ada, bench, csv('a,t1,1 a,t2,0'))).runs;
    expect((await refusalOf(deleteUpload(bob, id))).code).toBe('forbidden');
    expect(await deleteUpload(ada, id)).toEqual({ deleted: id, environment: null });
    expect(await publishEnvironment(ada, sums({ name: 'bench' }))).toBe(`${bench}@1.0.0`);
  });
});

describe('into a published environment', () => {
  let ref: string;
  beforeEach(async () => {
    const splits = { test: { file: 'data/test.jsonl' }, secret: { file: 'secret.jsonl', hidden: true } };
    const scoring = { pass: 0.5, rubric: [{ name: 'correct', type: 'number' }] };
    const files = sums(
      { dataset: { splits }, scoring },
      { 'secret.jsonl': [{ id: 's1', question: '9?', answer: '9' }] },
    );
    ref = await publishEnvironment(ada, files);
  });
  const rewardsOf = async ({ runs }) =>
    Object.fromEntries((await listRollouts(bob, runs[0].id)).rollouts.map(({ taskId, reward }) => [taskId, reward]));

  test('its threshold applies, and uploads rank apart from its own runs', async () => {
    const hosted = await storeRun(ada, ref, { rewards: [[1], [1], [1]] });
    const { runs, change } = await upload(bob, ref, csv('m,t3,0.5 m,t1,0.49 m,t2,1'));
    expect([change, runs[0].rollouts.passed, (await board(ref)).ranked]).toEqual(['none', 2, ['m']]);
    expect((await refusalOf(deleteUpload(ada, hosted))).code).toBe('invalid_state');
    expect(await deleteUpload(bob, runs[0].id)).toMatchObject({ environment: `${ada.name}/sums` });
  });

  test('a task is found by its prompt where its id is unknown or names another', async () => {
    const rows = [
      { task: 99, prompt: 'What is  1 + 1? ', reward: 0.1 },
      { task: 't3', prompt: 'What is 2 + 2?', reward: 0.2 },
      { task: 'What is 3 + 3?', reward: 0.3 },
    ];
    const report = await upload(bob, ref, jsonLines(rows), { model: 'm' });
    expect(await rewardsOf(report)).toEqual({ t1: 0.1, t2: 0.2, t3: 0.3 });
    expect(report.warnings[0].message).toContain('The prompt decided.');
  });

  test('unknown tasks are refused by name, even from its owner', async () => {
    const { message } = await refusalOf(upload(ada, ref, csv('m,t1,1 m,t9,1')));
    expect(message).toMatch(/lacks 1 of the file's 2 tasks.*\nr\.csv:3: There is no task "t9"\./);
  });

  test('a hidden split answers a stranger the same whatever the file holds', async () => {
    const tried = async (task, query) => (await refusalOf(upload(bob, ref, csv(`m,${task},1`), query))).message;
    expect(await tried('s1', { split: 'secret' })).toBe(await tried('s2', { split: 'secret', dryRun: 'true' }));
    expect((await tried('s1', {})).replace('"s1"', '"s2"')).toBe(await tried('s2', {}));
    expect((await upload(ada, ref, csv('m,s1,1'), { split: 'secret' })).runs).toHaveLength(1);
  });
});
