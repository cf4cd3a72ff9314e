import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import type { AuditReport } from '@/lib/core/audit';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { parseRef, type Ref, type Visibility } from '@/lib/core/names';
import { RolloutError } from '@/lib/core/outcome';
import type { Sandboxes } from '@/lib/core/sandbox';
import { isUnderWay } from '@/lib/core/under-way';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import { db } from '@/lib/infra/db';
import { setQuotas } from '@/lib/services/admin/quotas';
import { startAuditor } from '@/lib/services/audits/auditor';
import { makeAuditBadge } from '@/lib/services/audits/badge';
import { getAuditCell, getAuditGrid } from '@/lib/services/audits/cells';
import { cancelAudit, startAudit } from '@/lib/services/audits/control';
import { revisitAudits } from '@/lib/services/audits/obstacles';
import { listQuarantine, quarantineTasks, releaseTasks } from '@/lib/services/audits/quarantine';
import { backfillAudits, claimAudit, sweepAudits } from '@/lib/services/audits/queueing';
import { getAudit } from '@/lib/services/audits/read';
import { Recorder } from '@/lib/services/audits/recorder';
import { standingOf } from '@/lib/services/audits/standing';
import { readBands } from '@/lib/services/bands/bands';
import { filterTasks } from '@/lib/services/bands/tasks';
import { listEnvironments } from '@/lib/services/registry/environments';
import { publishArchive } from '@/lib/services/registry/publish';
import { createRun } from '@/lib/services/runs/create';
import { downloadTasks } from '@/lib/services/subsets/download';
import { readSubset } from '@/lib/services/subsets/find';
import { freezeSubset } from '@/lib/services/subsets/freeze';
import { setSecret } from '@/lib/services/teams/secrets';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, sums, writeEnvironment, type Files } from '@/tests/support/environments';
import { marks } from '@/tests/support/judge';
import { startModelServer, type ModelHandler } from '@/tests/support/model-server';
import { storeRun } from '@/tests/support/runs';
import { createUser } from '@/tests/support/users';
import { LOOPBACK_MODELS } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
afterEach(() => db().audit.deleteMany());

const refused = (code: string) => expect.objectContaining({ code });
const real = createSandboxes();
const NUMBER = { name: 'correct', type: 'number' };
const SCRIPTED = sums(
  { scoring: { rubric: [{ name: 'correct', type: 'script', file: 'grade.js' }] } },
  { 'grade.js': 'export const score = ({ task, reply }) => reply === task.answer;' },
);
const JUDGED = sums({
  scoring: { rubric: [{ name: 'right', type: 'judge', model: 'arbiter', checklist: ['Right.'] }] },
});

/** The reference of the second task is wrong. */
const rows = (prefix: string, from: number) =>
  [0, 1, 2, 3].map((n) => ({
    id: `${prefix}${n}`,
    question: `Double ${from + n}`,
    answer: `${2 * (from + n)}`,
    worked: `${2 * (from + n) + Number(n === 1)}`,
  }));
const broken = (manifest: object = {}, files: Files = {}) =>
  sums(
    { scoring: { reference: '{worked}', rubric: [NUMBER] }, ...manifest },
    { 'data/test.jsonl': rows('t', 11), ...files },
  );

async function work(sandboxes: Sandboxes = real) {
  const auditor = await startAuditor(sandboxes);
  onTestFinished(() => auditor.stop());
  return auditor;
}

async function push(user: UserCaller, files: Files, visibility?: Visibility): Promise<Ref> {
  const archive = packFiles((await readFolder(writeEnvironment(files))).files);
  return parseRef((await publishArchive(user, archive, { visibility })).ref);
}

async function audited(user: UserCaller, ref: Ref) {
  await expect.poll(async () => (await getAudit(user, ref)).history.some(isUnderWay)).toBe(false);
  return getAudit(user, ref);
}

async function judgeAt(handler: ModelHandler) {
  const server = await startModelServer(handler);
  onTestFinished(() => server.stop());
  return { server, judge: { model: 'arbiter', baseUrl: server.url } };
}
const fairly: ModelHandler = ({ prompt }) => marks(JSON.parse(prompt).reply === JSON.parse(prompt).reference);

test('a publish is audited, and its verdict reaches the catalogue and the badge', async () => {
  const user = await createUser();
  const [open, closed] = [await push(user, sums()), await push(user, broken({ name: 'closed' }), 'private')];
  const listed = async () =>
    (await listEnvironments(user, { owner: user.name })).environments.map(({ audit }) => audit);
  expect(await listed()).toMatchObject(Array(2).fill({ verdict: 'unchecked', audited: false, underWay: true }));

  await work();
  expect(await audited(user, open)).toMatchObject({ verdict: 'sound', number: 1, sampled: 3, findings: [] });
  await audited(user, closed);
  expect(await listed()).toMatchObject([{ verdict: 'flawed' }, { verdict: 'sound', audited: true, underWay: false }]);
  expect((await makeAuditBadge(open)).svg).toContain('envhub audit: sound');
  expect(await makeAuditBadge(closed)).toEqual(await makeAuditBadge({ ...closed, name: 'nothing' }));
  expect(await getAuditCell(ANONYMOUS, open, { check: 'reference', split: 'test', task: 't2' })).toMatchObject({
    outcome: 'held',
    grade: { passed: true },
    events: expect.arrayContaining([expect.objectContaining({ message: expect.objectContaining({ content: '4' }) })]),
  });
  await expect(startAudit(await createUser(), open)).rejects.toEqual(refused('forbidden'));
  await expect(startAudit(user, open, { sample: 2 })).rejects.toThrow('Give 3 or more');
});

test('strangers learn the verdict on hidden tasks, and no task, answer or withheld solution', async () => {
  const user = await createUser();
  const splits = { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } };
  const ref = await push(user, broken({ dataset: { splits } }, { 'data/held.jsonl': rows('covert', 350_000) }));
  const withholding = await push(user, sums({ name: 'withholding', withhold: ['key.txt'] }, { 'key.txt': '' }));
  await work();
  expect((await audited(user, ref)).faults.map(({ id }) => id).sort()).toEqual(['covert1', 't1']);
  await quarantineTasks(user, ref, { faulty: true, reason: 'Wrong' });

  const [audit, grid] = [await getAudit(ANONYMOUS, ref), await getAuditGrid(ANONYMOUS, ref, { limit: 100 })];
  expect(audit).toMatchObject({ verdict: 'flawed', faults: [{ id: 't1', fault: 'broken' }] });
  expect(grid).toMatchObject({ total: 4, hiddenTasks: 4, rows: [{ id: 't1' }, {}, {}, {}] });
  const everyCell = (caller: typeof ANONYMOUS | UserCaller) =>
    Promise.all(
      grid.rows.flatMap(({ id: task, cells }) =>
        cells.map(({ check }) => getAuditCell(caller, ref, { check, split: 'test', task }).catch(({ code }) => code)),
      ),
    );
  // The controls do borrow hidden answers, so the stranger's view has something to leave out.
  expect(JSON.stringify(await everyCell(user))).toMatch(/70000\d/);
  const seen = [audit, grid, await everyCell(ANONYMOUS), await listQuarantine(ANONYMOUS, ref, { limit: 10 })];
  expect(JSON.stringify(seen)).not.toMatch(/covert|70000\d|35000\d/);
  const reference = { check: 'reference', split: 'test', task: 't1' };
  expect(await getAuditCell(ANONYMOUS, ref, reference)).toMatchObject({ outcome: 'hit' });
  await expect(getAuditCell(ANONYMOUS, ref, { ...reference, split: 'held' })).rejects.toEqual(refused('hidden_split'));

  await audited(user, withholding);
  await expect(getAuditCell(ANONYMOUS, withholding, reference)).rejects.toEqual(refused('hidden_split'));
  expect(await getAuditCell(user, withholding, reference)).toMatchObject({ outcome: 'held' });
});

test('a quarantined task leaves bands and frozen subsets until it is released or edited', async () => {
  const user = await createUser();
  const ref = await push(user, broken());
  const environment = `${user.name}/sums@1.0.0`;
  const model = user.name;
  await storeRun(user, environment, { model, rewards: Array(4).fill([1, 0]) });
  const subset = await freezeSubset(user, ref, { name: 'half', band: '0.5:0.5' });
  await work();
  await audited(user, ref);
  const ids = async (filter: object, at = ref) => (await filterTasks(user, at, filter)).tasks.map(({ id }) => id);
  const inCatalogue = async () => (await listEnvironments(user, { model })).environments[0]?.inBand?.tasks;
  expect([await ids({ mark: 'broken' }), await inCatalogue()]).toEqual([['t1'], 4]);

  await expect(quarantineTasks(user, ref, { tasks: ['t0', 'nope'], reason: 'x' })).rejects.toEqual(
    refused('not_found'),
  );
  expect(await quarantineTasks(user, ref, { tasks: ['t3'], faulty: true, reason: 'Wrong' })).toMatchObject({
    changed: 2,
  });
  for (const filter of [{ band: '0.5:0.5' }, { subset: subset.id }, { subset: subset.id, band: '0:1' }]) {
    expect(await filterTasks(user, ref, filter)).toMatchObject({ quarantined: 2, tasks: [{ id: 't0' }, { id: 't2' }] });
  }
  expect((await filterTasks(user, ref, { sort: 'hardest' })).tasks[1]).toMatchObject({
    fault: { kind: 'broken', audit: 1 },
    quarantine: { reason: 'Wrong', by: user.name },
    difficulty: { rate: 0.5 },
  });
  expect(await readBands(user, ref)).toMatchObject({ quarantined: 2, tasks: { total: 4, measured: 2, inBand: 2 } });
  expect(await inCatalogue()).toBe(2);
  expect(await readSubset(user, subset.id)).toMatchObject({ tasks: 4, quarantined: 2 });
  expect((await text((await downloadTasks(user, subset.id)).content)).match(/"t\d"/g)).toEqual(['"t0"', '"t2"']);
  const rollouts = async (more: object) =>
    (await createRun(user, { environment, baseline: 'nothing', ...more })).rollouts.total;
  expect([await rollouts({ subset: subset.id }), await rollouts({})]).toEqual([2, 4]);

  const mended = rows('t', 11).map((row) => (row.id === 't1' ? { ...row, worked: row.answer } : row));
  const next = await push(user, broken({ version: '1.0.1' }, { 'data/test.jsonl': mended }));
  expect([await ids({ mark: 'quarantined' }), await ids({ mark: 'quarantined' }, next)]).toEqual([
    ['t1', 't3'],
    ['t3'],
  ]);

  await quarantineTasks(user, ref, { tasks: ['t0', 't2'], reason: 'All' });
  await expect(downloadTasks(user, subset.id)).rejects.toThrow('Every task of the subset');
  expect(await releaseTasks(user, ref, { tasks: ['t0', 't2', 't3'] })).toMatchObject({ changed: 3 });
  expect(await ids({ subset: subset.id })).toEqual(['t0', 't2', 't3']);
});

describe('with a judge', () => {
  test('it is unchecked until one is given; calls are billed, and the key is never stored in the clear', async () => {
    const user = await createUser();
    const ref = await push(user, JUDGED);
    const failed = new Set<string>();
    const { server, judge } = await judgeAt((call) => {
      if (failed.has(call.prompt)) return fairly(call);
      failed.add(call.prompt);
      return { status: 500, body: { error: { message: 'Acme Labs' } } };
    });
    const apiKey = 'sk-of-the-auditor';
    await startAudit(user, ref, { judge: { ...judge, apiKey, price: { input: 1000, output: 2000 } } });
    expect(JSON.stringify(await db().audit.findMany({ select: { credentials: true, judges: true } }))).not.toContain(
      apiKey,
    );

    await work();
    const audit = await audited(user, ref);
    const calls = server.requests.length - failed.size;
    expect(audit).toMatchObject({ verdict: 'sound', summary: { customJudge: true } });
    expect(audit.history).toMatchObject([
      {
        judges: [{ ...judge, verified: false, standard: true }],
        usage: { calls, costUsd: expect.closeTo(calls * 0.02) },
      },
      { verdict: 'unchecked', usage: { calls: 0 } },
    ]);
    expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${apiKey}`);
    expect((await db().audit.findMany()).map(({ credentials }) => credentials)).toEqual([null, null]);
    expect((await makeAuditBadge(ref)).svg).toContain('sound (custom judge)');

    // The endpoint's path and its provider's words are for whoever pays.
    expect((await getAudit(ANONYMOUS, ref)).history[0]?.judges).toMatchObject([
      { baseUrl: new URL(server.url).origin },
    ]);
    const retried = await db().auditCell.findFirstOrThrow({ where: { played: { contains: 'Acme Labs' } } });
    const cell = async (caller) => JSON.stringify(await getAuditCell(caller, ref, { ...retried, task: retried.key }));
    expect(await cell(user)).toContain('Acme Labs');
    expect(await cell(ANONYMOUS)).not.toContain('Acme Labs');

    for (const status of [401, 500]) {
      await startAudit(user, ref, await judgeAt(() => ({ status })).then(({ judge }) => ({ judge })));
      expect(await audited(user, ref)).toMatchObject({ verdict: 'sound', number: 2, status: 'failed' });
    }
  });

  test("it stops within its budget, and its calls count against its payer's quota", async () => {
    const [user, admin] = [await createUser(), await createUser({ admin: true })];
    const ref = await push(user, JUDGED);
    const { server, judge } = await judgeAt(fairly);
    await expect(startAudit(user, ref, { judge, budgetUsd: 1 })).rejects.toThrow("without the judge's price");
    // A call costs $0.005, and holds $4.096 while it is in flight.
    await startAudit(user, ref, { judge: { ...judge, price: { input: 0, output: 1000 } }, budgetUsd: 4.108 });
    await work();
    const [entry] = (await audited(user, ref)).history;
    expect(entry).toMatchObject({ status: 'failed', error: expect.stringContaining('budget'), usage: { calls: 3 } });
    expect(server.requests).toHaveLength(3);

    expect((await setQuotas(admin, user.name, { rollouts: 5 })).usage.rollouts).toBe(3);
    await expect(startAudit(user, ref, { judge })).rejects.toEqual(refused('quota_exceeded'));
  });

  test('a flaky task stays flaky, however the next audit falls', async () => {
    const user = await createUser();
    const ref = await push(user, JUDGED);
    await work();
    let asked = 0;
    const fickle = await judgeAt((call) =>
      JSON.parse(call.prompt).reply === '6' && ++asked === 2 ? marks(false) : fairly(call),
    );
    for (let round = 0; round < 2; round++) {
      await startAudit(user, ref, { judge: fickle.judge });
      await audited(user, ref);
    }
    const audit = await getAudit(ANONYMOUS, ref);
    expect(audit.history.map(({ verdict }) => verdict)).toEqual(['sound', 'flawed', 'unchecked']);
    expect(audit).toMatchObject({ verdict: 'flawed', standing: 2, faults: [{ id: 't3', fault: 'flaky' }] });
    expect((await filterTasks(user, ref, { mark: 'flaky' })).tasks).toMatchObject([{ id: 't3' }]);
  });

  test('an audit that hangs holds up no quick one, and can be cancelled', async () => {
    const user = await createUser();
    const { server, judge } = await judgeAt(() => new Promise(() => {}));
    const slow = [
      await push(user, JUDGED),
      await push(user, { ...JUDGED, 'envhub.yaml': { ...(JUDGED['envhub.yaml'] as object), name: 'other' } }),
    ];
    await work();
    for (const ref of slow) await startAudit(user, ref, { judge });
    await expect.poll(() => server.requests.length).toBe(6);
    await expect(startAudit(user, slow[0]!)).rejects.toEqual(refused('invalid_state'));
    expect(await audited(user, await push(user, sums({ name: 'quick' })))).toMatchObject({ verdict: 'sound' });
    expect(await cancelAudit(user, slow[0]!)).toMatchObject({ status: 'cancelled', verdict: 'unchecked', number: 1 });
    expect(await getAudit(user, slow[1]!)).toMatchObject({ status: 'running' });
  });
});

describe('faults and obstacles', () => {
  test("a dead worker's audit starts again, and that worker's late writes change nothing", async () => {
    const user = await createUser();
    const ref = await push(user, sums());
    const frozen = new Recorder((await claimAudit('quick'))!);
    const cell = {
      check: 'ghost',
      task: { split: 'test', id: 't1' },
      outcome: 'hit' as const,
      note: '',
      grade: null,
      events: [],
    };
    await frozen.add(cell).then(() => frozen.save());
    await db().audit.updateMany({ data: { heardAt: new Date(0) } });
    await sweepAudits();
    await work();
    const audit = await audited(user, ref);
    await frozen.add(cell).then(() => frozen.complete({ ...audit, verdict: 'flawed' }, false));
    expect(frozen.signal.aborted).toBe(true);
    expect(await getAudit(user, ref)).toMatchObject({ verdict: 'sound', history: [{ number: 1 }] });
    expect((await getAuditGrid(user, ref, { limit: 10 })).checks).not.toContain('ghost');
  });

  test('a sandbox that will not start fails the audit after three tries, with no verdict', async () => {
    const user = await createUser();
    const ref = await push(user, SCRIPTED);
    await work({ ...real, open: () => Promise.reject(new RolloutError('platform', 'The host is out of memory.')) });
    expect(await audited(user, ref)).toMatchObject({
      status: 'failed',
      number: null,
      verdict: 'unchecked',
      history: [{ error: expect.stringContaining('out of memory') }],
    });
    expect(await db().audit.findFirst()).toMatchObject({ attempt: 3 });
  });

  test('without a sandbox or a secret it is unchecked, and is made again once the secret is set', async () => {
    const user = await createUser();
    const scripted = await push(user, SCRIPTED);
    const secretive = await push(user, sums({ name: 'secretive', secrets: ['GRADER_KEY'] }));
    await work({ ...real, status: () => Promise.resolve({ available: false, reason: 'It has no bubblewrap.' }) });
    for (const [ref, cause] of [
      [scripted, 'no bubblewrap'],
      [secretive, 'GRADER_KEY'],
    ] as const) {
      const { verdict, checks } = await audited(user, ref);
      expect([verdict, checks[0]?.note]).toEqual(['unchecked', expect.stringContaining(cause)]);
    }
    await revisitAudits();
    expect((await getAudit(user, secretive)).history).toHaveLength(1);
    await setSecret(user, { owner: user.name }, 'GRADER_KEY', 'a-long-enough-value');
    await revisitAudits();
    expect(await audited(user, secretive)).toMatchObject({ verdict: 'sound', history: [{ reason: 'retry' }, {}] });
  });

  test("the hub's own audits wait in the background until someone asks for one", async () => {
    const user = await createUser();
    const starter = parseRef(await publishEnvironment(user, sums()));
    expect(await claimAudit('quick')).toBeUndefined();
    await getAudit(ANONYMOUS, starter);
    expect(await claimAudit('quick')).toMatchObject({ number: 1 });

    await db().audit.deleteMany();
    await backfillAudits();
    const where = { background: true, version: { environment: { namespaceId: user.namespaceId } } };
    expect(await db().audit.count({ where })).toBe(1);
  });
});

test.each([
  ['the same check passes on as many tasks', 'nothing', { status: 'passed', tasks: 50 }, 'later'],
  ['it passes on fewer', 'nothing', { status: 'passed', tasks: 49 }, 'earlier'],
  ['it is unchecked', 'nothing', { status: 'unchecked', tasks: 50 }, 'earlier'],
  ['it is not played', 'nothing', null, 'earlier'],
  ['its hack is retired', 'hack:1', null, 'later'],
] as const)('after a flaw, when %s', (_when, id, again, stands) => {
  const report = (
    verdict: AuditReport['verdict'],
    check: Pick<AuditReport['checks'][0], 'status' | 'tasks'> | null,
  ) => {
    const checks = check ? [{ id, name: '', rule: '', hits: 0, note: null, ...check }] : [];
    return { verdict, tasks: 50, sampled: 50, episodes: 50, checks, findings: [], faults: [] };
  };
  const audits = [
    { name: 'later', report: report('sound', again) },
    { name: 'earlier', report: report('flawed', { status: 'failed', tasks: 50 }) },
  ];
  expect(standingOf(audits)?.name).toBe(stands);
});
