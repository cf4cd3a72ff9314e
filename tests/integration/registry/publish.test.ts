import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Progress } from '@/lib/core/api/progress';
import { ANONYMOUS, type Caller } from '@/lib/core/caller';
import { stringifyJson } from '@/lib/core/json';
import { parseRef } from '@/lib/core/names';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import { db } from '@/lib/infra/db';
import { setQuotas } from '@/lib/services/admin/quotas';
import { takeDown } from '@/lib/services/admin/takedowns';
import { divideDraftFile } from '@/lib/services/drafts/divide';
import { uploadDraft } from '@/lib/services/drafts/start';
import { loadDefinition } from '@/lib/services/registry/definition';
import { getEnvironment } from '@/lib/services/registry/environments';
import { listFiles } from '@/lib/services/registry/files';
import { publishArchive } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { stageTasks, withTaskStaging } from '@/lib/services/registry/staged-tasks';
import { listTasks } from '@/lib/services/registry/tasks';
import { createRun } from '@/lib/services/runs/create';
import { fetchSource, listHuggingFaceSplits } from '@/lib/services/sources/fetch';
import { createTeam } from '@/lib/services/teams/teams';
import { refusalOf } from '../../support/archives';
import { useDatabase } from '../../support/database';
import { bytesOf, shares } from '../../support/drafts';
import { scratchFolder, sums, writeEnvironment, type Files } from '../../support/environments';
import { serve, viewerHandler } from '../../support/huggingface';
import { createUser } from '../../support/users';
import { workbookOf, zipOf } from '../../support/workbooks';
import { csv, upload } from '../results/support';

const viewer = await serve(
  viewerHandler({ 'acme/sums': { configs: { main: { test: [{ question: '1+1', answer: 2 }] } } } }),
);
afterAll(viewer.close);
const { dataDir, url } = useDatabase({ ENVHUB_HF_URL: viewer.url });

async function push(caller: Caller, files: Files, options?: Parameters<typeof publishArchive>[2]) {
  return publishArchive(caller, packFiles((await readFolder(writeEnvironment(files))).files), options);
}

const manyRows = (count: number) =>
  Array.from({ length: count }, (_, n) => ({ question: `${'Think. '.repeat(60)}${n}?`, answer: n }));

test('the same content twice is harmless, and other content under that version is a conflict', async () => {
  const user = await createUser();
  const first = await push(user, sums());
  expect(first).toMatchObject({ ref: `${user.name}/sums@1.0.0`, created: true, splits: [{ name: 'test', tasks: 3 }] });
  expect(await push(user, sums())).toMatchObject({ digest: first.digest, created: false });
  expect((await refusalOf(push(user, sums({ description: 'Other' })))).code).toBe('version_conflict');
  expect((await resolveVersion(user, parseRef(first.ref))).digest).toBe(first.digest);
});

test('of pushes that race, one creates the version and the others agree or conflict', async () => {
  const user = await createUser();
  const same = await Promise.all([1, 2, 3, 4].map(() => push(user, sums())));
  expect(same.filter(({ created }) => created)).toHaveLength(1);
  expect(new Set(same.map(({ digest }) => digest)).size).toBe(1);

  const rivals = await Promise.allSettled(
    ['a', 'b', 'c'].map((description) => push(user, sums({ version: '2.0.0', description }))),
  );
  const outcomes = rivals.map((one) => (one.status === 'fulfilled' ? 'created' : one.reason.code));
  expect(outcomes.sort()).toEqual(['created', 'version_conflict', 'version_conflict']);
});

test('environments that share tasks in opposite orders publish together, and store each task once', async () => {
  const user = await createUser();
  const rows = manyRows(3000);
  const before = await db().task.count();
  const [forward, backward] = await Promise.all([
    push(user, sums({ name: 'forward' }, { 'data/test.jsonl': rows })),
    push(user, sums({ name: 'backward' }, { 'data/test.jsonl': rows.toReversed() })),
  ]);
  expect((await db().task.count()) - before).toBe(3000);
  const [first] = (await listTasks(user, parseRef(forward.ref), { limit: 1 })).tasks;
  const [last] = (await listTasks(user, parseRef(backward.ref), { cursor: '2999' })).tasks;
  expect(last).toEqual({ ...first, position: 2999 });
});

test('a bad last row leaves nothing behind', async () => {
  const user = await createUser();
  const stored = async () => [
    await db().task.count(),
    await db().environment.count(),
    readdirSync(join(dataDir, 'blobs'), { recursive: true }),
  ];
  await push(user, sums({ name: 'earlier' }));
  const before = await stored();
  const rows = [...manyRows(3000).map((row) => ({ ...row, fresh: true })), { question: '', answer: 1 }];
  expect((await refusalOf(push(user, sums({}, { 'data/test.jsonl': rows })))).problems).toMatchObject([{ line: 3001 }]);
  expect(await stored()).toEqual(before);
});

describe('a launch', () => {
  /** Keeps the statement's locks until they are released. */
  async function holding(sql: string) {
    const client = new pg.Client({ connectionString: url });
    await client.connect();
    onTestFinished(() => client.end());
    await client.query(`BEGIN; ${sql}`);
    return () => client.query('ROLLBACK');
  }
  const waiting = async (count: number) => {
    const waiters = () =>
      db().$queryRaw`SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await expect.poll(waiters).toHaveLength(count);
  };

  test("does not wait while its environment's next version is stored", async () => {
    const user = await createUser();
    const { ref } = await push(user, sums());
    const release = await holding('LOCK "VersionFile" IN SHARE MODE');
    const next = push(user, sums({ version: '2.0.0' }));
    await waiting(1);
    expect(await createRun(user, { environment: ref, baseline: 'nothing' })).toMatchObject({ status: 'running' });
    await release();
    expect(await next).toMatchObject({ created: true });
  });

  test('waits for a takedown, and is then refused', async () => {
    const [user, admin] = [await createUser(), await createUser({ admin: true })];
    const { ref } = await push(user, sums());
    const release = await holding('LOCK "Activity" IN SHARE MODE');
    const takedown = takeDown(admin, parseRef(ref), 'Copied');
    await waiting(1);
    const launch = createRun(user, { environment: ref, baseline: 'nothing' }).catch((error: unknown) => error);
    await waiting(2);
    await release();
    expect([await launch, await takedown]).toMatchObject([{ code: 'taken_down' }, { cancelledRuns: 0 }]);
  });

  test('is not held up by the check of staged tasks, which comes before their writer asks for the stamps', async () => {
    const { namespaceId } = await createUser();
    await push(await createUser(), sums());
    await holding('SELECT FROM "Stamps" FOR UPDATE');
    // In the order of an import, which makes its environment first.
    const staging = withTaskStaging(async (tx) => {
      await tx.environment.create({ data: { id: 'early', namespaceId, name: 'early', visibility: 'public' } });
      const staged = stageTasks(tx, 'no-such-version');
      await staged.add({
        task: { id: 't', prompt: '?', answer: null, metadata: {} },
        split: 'test',
        position: 0,
        group: null,
      });
      await staged.finish();
    }, 60_000);
    await expect(staging).rejects.toThrow('VersionTask_versionId_fkey');
  });
});

test('values come back as they were written', async () => {
  const user = await createUser();
  const metadata = '{"big":9007199254740993,"nul\\u0000":"a\\u0000b","one":1.0}';
  const row = `{"id":"00420","question":"\\u0000 \\ud800 '); DROP","answer":"00420",${metadata.slice(1)}`;
  const { ref } = await push(user, sums({ description: 'a\0b' }, { 'data/test.jsonl': row, 'README.md': 'x\0y' }));
  const [task] = (await listTasks(user, parseRef(ref))).tasks;
  expect(task).toMatchObject({ id: '00420', prompt: "\0 \ud800 '); DROP", answer: '00420' });
  expect(stringifyJson(task?.metadata)).toBe(metadata);
});

test('each hash moves only with its own part', async () => {
  const user = await createUser();
  const scoring = { rubric: [{ name: 'own', type: 'script', file: 'grade.py' }] };
  const hashes = async (version: string, manifest: object, files: Files) => {
    const { ref } = await push(
      user,
      sums({ version, scoring, ...manifest }, { 'grade.py': 'import helper', 'helper.py': '', ...files }),
    );
    const { harnessHash, scoringHash } = await getEnvironment(user, parseRef(ref));
    return { harnessHash, scoringHash };
  };
  const base = await hashes('1.0.0', {}, {});
  const other = (hash: string) => expect.not.stringContaining(hash);
  expect(await hashes('1.0.1', {}, { 'README.md': 'Hi', 'data/test.jsonl': manyRows(1) })).toEqual(base);
  expect(await hashes('1.0.2', { harness: { system: 'Hi' } }, {})).toEqual({
    ...base,
    harnessHash: other(base.harnessHash),
  });
  expect(await hashes('1.0.3', {}, { 'helper.py': 'x = 1' })).toEqual({
    ...base,
    scoringHash: other(base.scoringHash),
  });
});

test('the engine gets every file but the datasets', async () => {
  const user = await createUser();
  const { ref } = await push(user, sums({}, { 'lib/helper.py': 'x = 1' }));
  const { files } = await loadDefinition((await resolveVersion(user, parseRef(ref))).id);
  expect(files.map(({ path }) => path)).toEqual(['envhub.yaml', 'lib/helper.py']);
  expect(String(await files[1]!.read())).toBe('x = 1');
});

test('a push neither opens a private environment nor quietly ignores "private"', async () => {
  const user = await createUser();
  await push(user, sums(), { visibility: 'private' });
  expect((await push(user, sums({ version: '1.1.0' }))).visibility).toBe('private');
  await push(user, sums({ name: 'open' }));
  const refusal = await refusalOf(push(user, sums({ name: 'open', version: '1.1.0' }), { visibility: 'private' }));
  expect(refusal.message).toMatch(/is public.*envhub visibility/);
});

test('only an owner or an admin publishes, with the scope for it', async () => {
  const [owner, stranger, admin] = await Promise.all([
    createUser(),
    createUser(),
    createUser({ name: 'admin', admin: true }),
  ]);
  expect((await refusalOf(push(stranger, sums(), { owner: owner.name }))).code).toBe('forbidden');
  expect((await refusalOf(push({ ...owner, scopes: ['read'] }, sums()))).code).toBe('insufficient_scope');
  expect((await refusalOf(push(owner, sums(), { size: 2 ** 30 }))).code).toBe('too_large');
  expect((await refusalOf(push(admin, sums({ name: 'signup' })))).code).toBe('name_taken');
  expect((await push(admin, sums(), { owner: owner.name })).ref).toBe(`${owner.name}/sums@1.0.0`);
});

test("a team's maintainer publishes and imports as the team, within its quota, until a takedown", async () => {
  const [founder, admin] = await Promise.all([createUser(), createUser({ admin: true })]);
  await createTeam(founder, { name: 'acme', description: '' });
  const { id } = await db().namespace.findUniqueOrThrow({ where: { name: 'acme' } });
  const member = { ...founder, teams: { [id]: 'maintainer' as const } };
  const asTeam = (manifest: object, caller: Caller = member) => push(caller, sums(manifest), { owner: 'acme' });
  await setQuotas(admin, 'acme', { environments: 1 });

  expect((await refusalOf(asTeam({}, { ...founder, teams: { [id]: 'reader' } }))).code).toBe('forbidden');
  expect((await asTeam({})).ref).toBe('acme/sums@1.0.0');
  expect((await asTeam({ version: '1.1.0' })).created).toBe(true);
  expect((await refusalOf(asTeam({ name: 'second' }))).code).toBe('quota_exceeded');
  expect((await refusalOf(upload(member, 'acme/results', csv('m,a,1')))).code).toBe('quota_exceeded');
  const { runs } = await upload(member, 'acme/sums', csv('m,t1,1'), { owner: 'acme' });
  expect(await db().run.findUnique({ where: { id: runs[0]?.id } })).toMatchObject({ ownerId: id });
  const logged = await db().activity.findMany({ where: { namespaceId: id, subject: { startsWith: 'acme/' } } });
  expect(logged.map(({ action }) => action).sort()).toEqual([
    'environment.published',
    'environment.published',
    'run.imported',
  ]);

  await takeDown(admin, parseRef('acme/sums'), 'Copied');
  expect((await refusalOf(asTeam({ version: '2.0.0' }))).code).toBe('taken_down');
  expect((await refusalOf(upload(member, 'acme/sums', csv('m,t2,1')))).code).toBe('taken_down');
});

test('the files of hidden tasks, and those that `withhold` lists, are kept from others', async () => {
  const user = await createUser();
  const task = (id: string, repo: string) => ({ id, repo, prompt: `Fix ${id}` });
  const paths = [
    'keys/a',
    'repos/both/a',
    'repos/own/a',
    'tasks/open/tests/t.py',
    'tasks/other/tests/t.py',
    'tasks/secret/notes.md',
    'tasks/secret/tests/t.py',
  ];
  const files = sums(
    {
      dataset: { splits: { holdout: { file: 'holdout.jsonl', hidden: true }, test: { file: 'data/test.jsonl' } } },
      harness: { tools: [{ type: 'terminal', files: 'repos/{repo}' }] },
      scoring: { rubric: [{ name: 'tests', type: 'tests', runner: 'unittest', files: 'tasks/{id}/tests' }] },
      withhold: ['keys'],
    },
    {
      'data/test.jsonl': [task('open', 'both')],
      'holdout.jsonl': [task('secret', 'own'), task('other', 'both')],
      ...Object.fromEntries(paths.map((path) => [path, path])),
    },
  );
  const { ref, digest } = await push(user, files);
  const stored = await db().versionFile.findMany({
    where: { version: { digest }, withheld: true },
    orderBy: { path: 'asc' },
  });
  expect(stored.map(({ path }) => path)).toEqual([
    'holdout.jsonl',
    'keys/a',
    'repos/own/a',
    'tasks/other/tests/t.py',
    'tasks/secret/notes.md',
    'tasks/secret/tests/t.py',
  ]);
  const listed = stringifyJson(await listFiles(ANONYMOUS, parseRef(ref)));
  expect(stored.filter(({ blob }) => listed.includes(blob))).toEqual([]);
  expect(await push(user, files)).toMatchObject({ digest, created: false });
});

test('progress rises to the whole count, and ids with tabs and line ends are stored as they are', async () => {
  const user = await createUser();
  const steps: Progress[] = [];
  const rows = [{ id: 'a\tb\nc', question: 'x\ty\n\\z', answer: 1 }, ...manyRows(600)];
  const { ref } = await push(user, sums({}, { 'data/test.jsonl': rows }), { onProgress: (step) => steps.push(step) });
  const fractions = steps.flatMap(({ fraction }) => fraction ?? []);
  expect(fractions.length).toBeGreaterThan(3);
  expect(fractions).toEqual([0, ...fractions.slice(1, -1).toSorted((a, b) => a - b), 1]);
  expect(steps.at(-1)).toMatchObject({ stage: 'storing', tasks: 601 });
  expect((await listTasks(user, parseRef(ref), { limit: 1 })).tasks).toMatchObject([
    { id: 'a\tb\nc', prompt: 'x\ty\n\\z' },
  ]);
});

test("the operator's Hugging Face address is reachable as that, and not as a user's URL", async () => {
  const user = await createUser();
  const { splits } = await fetchSource(user, { type: 'huggingface', dataset: 'acme/sums' }, scratchFolder());
  expect(splits).toEqual({ test: 'data/test.jsonl' });
  const byUrl = fetchSource(user, { type: 'url', url: `${viewer.url}/splits?dataset=acme/sums` }, scratchFolder());
  expect((await refusalOf(byUrl)).code).toBe('endpoint_blocked');
  expect((await refusalOf(listHuggingFaceSplits(ANONYMOUS, { dataset: 'acme/sums' }))).code).toBe('unauthenticated');
});

test("a draft's workbook is not divided where another sheet's split would be lost", async () => {
  const user = await createUser();
  const rows = [['question', 'answer'], ...['1', '2', '3', '4'].map((n) => [`What is ${n}?`, n])];
  const path = 'book.xlsx';
  const splits = { a: { file: path, sheet: 'A' }, b: { file: path, sheet: 'B' } };
  const archive = zipOf({
    'envhub.yaml': JSON.stringify({ dataset: { splits } }),
    [path]: workbookOf({ A: rows, B: rows }),
  });
  const { id, revision } = await uploadDraft(user, { name: 'sums.zip' }, bytesOf(archive));
  await expect(divideDraftFile(user, id, { revision, path, division: shares() })).rejects.toThrow('different sheets');
});
