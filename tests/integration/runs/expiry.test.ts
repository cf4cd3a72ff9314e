import { buffer, text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { runExamplesQuerySchema } from '@/lib/core/api/datasets';
import { exampleQuerySchema } from '@/lib/core/api/hacks';
import { parseRef, rolloutId } from '@/lib/core/names';
import { hasBlob } from '@/lib/infra/blobs';
import { db } from '@/lib/infra/db';
import { downloadArtifact, readPicture } from '@/lib/services/artifacts/read';
import { readBands } from '@/lib/services/bands/bands';
import { getDashboard } from '@/lib/services/dashboards/dashboard';
import { collectBlobs } from '@/lib/services/expiry/blobs';
import { expireTranscripts } from '@/lib/services/expiry/transcripts';
import { exportTrajectory } from '@/lib/services/exports/harbor';
import { runTable } from '@/lib/services/exports/run';
import { flagRollout, reviewRollout } from '@/lib/services/flags/cases';
import { getScan, resumeScan, startScan } from '@/lib/services/flags/scans';
import { searchTranscripts } from '@/lib/services/flags/search';
import { countExamples, exportHacks } from '@/lib/services/hacks/examples';
import { addControl } from '@/lib/services/hacks/maintain';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { readFile } from '@/lib/services/registry/files';
import { retryRun } from '@/lib/services/runs/control';
import { getRun } from '@/lib/services/runs/read';
import { getRollout } from '@/lib/services/runs/rollouts';
import { downloadExamples } from '@/lib/services/training/examples';
import { regradeRuns } from '@/lib/services/versions/regrade';
import { storedArtifacts } from '@/lib/services/work/artifact-store';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, settled, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase({ ...LOOPBACK_MODELS, ENVHUB_TRANSCRIPT_DAYS: '30' });
useWorker();
const { launch } = useLauncher();

const EXPIRED = { code: 'transcript_expired', message: expect.stringMatching(/expired.*scores are kept/) };
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const eventsOf = (runId) => db().event.count({ where: { rollout: { runId } } });
const examples = (user, id, query = {}) => downloadExamples(user, id, runExamplesQuerySchema.parse(query));
const wrongOnThree = (call) => (call.prompt.includes('3') ? '0' : solveSum(call));

async function ended(days: number, ...more: Parameters<typeof launch> | []) {
  const run = await launch(more[0] ?? wrongOnThree, more[1] ?? { trials: 2 }, more[2]);
  await run.settled();
  const age = () => db().run.update({ where: { id: run.id }, data: { finishedAt: daysAgo(days), sweptAt: null } });
  return { ...run, expire: () => age().then(() => expireTranscripts()), age };
}

async function expired() {
  const run = await ended(31);
  await run.expire();
  return run;
}

it('removes the events of old runs in batches, and changes no figure', async () => {
  const [old, recent] = [
    await ended(31, wrongOnThree, { trials: 8, concurrency: 64 }, sums({}, manySums(70))),
    await ended(29),
  ];
  await Promise.all([old.age(), recent.age()]);
  const ref = parseRef(old.environment);
  const figures = () =>
    Promise.all([
      getRun(old.user, old.id),
      getDashboard(old.user, old.id),
      readLeaderboard(old.user, ref, {}),
      readBands(old.user, ref),
    ]);
  const [before, rollout, kept] = [await figures(), await old.first(), await eventsOf(recent.id)];

  await Promise.all([expireTranscripts(), expireTranscripts()]);
  // So that the figures are worked out again.
  await db().run.update({ where: { id: old.id }, data: { revision: { increment: 1 } } });
  expect([await eventsOf(old.id), await eventsOf(recent.id)]).toEqual([0, kept]);
  expect(await figures()).toEqual([{ ...before[0], expiredTranscripts: 560 }, ...before.slice(1)]);
  expect(await old.first()).toEqual({ ...rollout, events: [], transcriptExpiredAt: expect.any(String) });
});

it('keeps a confirmed hack, and an errored rollout so that it can be retried', async () => {
  let failing = true;
  const run = await ended(31, (call) => (failing && call.prompt.includes('3') ? { status: 500 } : solveSum(call)), {});
  const [hack, plain, errored] = [0, 1, 2].map((position) => rolloutId(run.id, position, 1));
  await flagRollout(run.user, hack, { note: 'A guess' });
  await reviewRollout(run.user, hack, { decision: 'confirmed', note: '' });
  await run.expire();
  const withEvents = async () =>
    (
      await db().event.findMany({
        where: { rollout: { runId: run.id } },
        distinct: 'rolloutId',
        orderBy: { rolloutId: 'asc' },
      })
    ).map((event) => event.rolloutId);
  expect(await withEvents()).toEqual([hack, errored]);

  const table = await runTable(run.user, run.id, 'transcripts');
  const rows = [];
  for await (const row of table.rows)
    rows.push(Object.fromEntries(table.columns.map((name, index) => [name, row[index]])));
  expect(rows[0].messages).toHaveLength(2);
  expect(rows[1]).toMatchObject({
    rollout_id: plain,
    reward: 1,
    messages: null,
    transcript_expired_at: expect.any(String),
  });

  failing = false;
  await retryRun(run.user, run.id);
  expect(await run.settled()).toMatchObject({ rollouts: { passed: 3 } });
  await expireTranscripts();
  expect(await withEvents()).toEqual([hack, errored]);
});

it('every reader says that the transcript expired', async () => {
  const { user, id } = await expired();
  const first = rolloutId(id, 0, 1);
  await flagRollout(user, first, { note: 'Too late' });
  await reviewRollout(user, first, { decision: 'confirmed', note: '' });
  const readers = [
    () => exportTrajectory(user, first),
    () => runTable(user, id, 'transcripts'),
    () => examples(user, id),
    () => examples(user, id, { skipExpired: 'true' }),
    () => startScan(user, id),
    () => flagRollout(user, first, { note: 'Here', message: 1 }),
    () => addControl(user, first, { share: true }),
    () => downloadArtifact(user, first, { name: 'files.tar.gz' }),
    () => readPicture(user, first, 'a'.repeat(64)),
  ];
  for (const read of readers) await expect(read()).rejects.toMatchObject(EXPIRED);
  expect(await searchTranscripts(user, id, { q: 'What' })).toEqual({ hits: [], nextCursor: null, expired: 6 });
});

describe('a part of a run never passes for all of it', () => {
  /** Two tasks have expired, and the third was retried afterwards. */
  async function partlyExpired() {
    let failing = true;
    const run = await ended(
      31,
      (call) => (failing && call.prompt.includes('3') ? { status: 500 } : solveSum(call)),
      {},
    );
    await run.expire();
    failing = false;
    await retryRun(run.user, run.id);
    await run.settled();
    return run;
  }
  const linesOf = async ({ content }) =>
    (await text(content))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const completed = async (user, id) => {
    await expect.poll(async () => (await getScan(user, id)).status).toBe('completed');
    return getScan(user, id);
  };

  it('in training examples, hacks or a scan', async () => {
    const { user, id, environment } = await partlyExpired();
    const refusal = (count) => ({
      code: 'transcript_expired',
      message: expect.stringMatching(`^${count} transcript.*--skip-expired`),
    });
    await expect(examples(user, id)).rejects.toMatchObject(refusal(2));
    expect(await linesOf(await examples(user, id, { skipExpired: 'true' }))).toMatchObject([{ task_id: 't3' }]);

    const scan = await startScan(user, id);
    expect(scan).toMatchObject({ total: 1, expired: 2 });
    expect(await completed(user, scan.id)).toMatchObject({ done: 1, total: 1, expired: 2 });

    for (const hack of [rolloutId(id, 0, 1), rolloutId(id, 2, 1)]) {
      await flagRollout(user, hack, { note: 'A guess' });
      await reviewRollout(user, hack, { decision: 'confirmed', note: '' });
    }
    const ref = parseRef(environment);
    expect(await countExamples(user, ref)).toEqual({ count: 1, expired: 1 });
    const hacks = (query) => exportHacks(user, ref, exampleQuerySchema.parse(query));
    await expect(hacks({})).rejects.toMatchObject(refusal(1));
    expect(await linesOf(await hacks({ skipExpired: 'true' }))).toMatchObject([{ task: { id: 't3' } }]);
  });

  it('where expiry overtakes an export or a paused scan', async () => {
    const { user, id, expire } = await ended(31, solveSum, {});
    const paused = { id: 'paused', runId: id, payerId: user.namespaceId, actor: user.name, status: 'paused' } as const;
    await db().scan.create({ data: { ...paused, total: 3, done: 1, cursor: rolloutId(id, 0, 1) } });
    const download = await examples(user, id);
    const rows = (await runTable(user, id, 'transcripts')).rows[Symbol.asyncIterator]();
    await rows.next();
    await expire();

    await expect(text(download.content)).rejects.toMatchObject(EXPIRED);
    await expect(rows.next()).rejects.toMatchObject(EXPIRED);
    await resumeScan(user, paused.id);
    expect(await completed(user, paused.id)).toMatchObject({ done: 1, total: 1, expired: 2 });
  });
});

describe('a later version', () => {
  it('with other scoring does not grade them to 0', async () => {
    const { user } = await expired();
    const next = await publishEnvironment(
      user,
      sums({ version: '2.0.0', scoring: { rubric: [{ name: 'same', type: 'exact' }] } }),
    );
    expect(await regradeRuns(user, parseRef(next))).toMatchObject({
      runs: [],
      skipped: [{ reason: expect.stringContaining('transcripts have expired') }],
    });
  });

  it('with one answer changed keeps the other verdicts, and has errors for that task', async () => {
    const { user } = await expired();
    const rows = [1, 2, 3].map((n) => ({
      id: `t${n}`,
      question: `What is ${n} + ${n}?`,
      answer: n === 3 ? '0' : `${2 * n}`,
    }));
    const next = await publishEnvironment(user, sums({ version: '1.0.1' }, { 'data/test.jsonl': rows }));
    const [{ id }] = (await regradeRuns(user, parseRef(next))).runs;
    expect(await settled(user, id)).toMatchObject({
      rollouts: { scored: 4, passed: 4, errored: 2 },
      expiredTranscripts: 4,
    });
    expect(await getRollout(user, rolloutId(id, 0, 1))).toMatchObject({
      reward: 1,
      transcriptExpiredAt: expect.any(String),
    });
    expect(await getRollout(user, rolloutId(id, 2, 1))).toMatchObject({
      reward: null,
      error: { message: expect.stringContaining('has expired') },
    });
  });
});

it('an artifact or a picture goes a day later, unless something names it or has stored it again', async () => {
  const [old, recent] = [await ended(31), await ended(1)];
  const published = await buffer((await readFile(old.user, parseRef(old.environment), 'data/test.jsonl')).content);
  const contents = [
    ...['own', 'picture', 'shared', 'stored again', 'published later'].map((words) => Buffer.from(words)),
    published,
  ];
  const hashes = await Promise.all(contents.map((content) => storedArtifacts.put(content)));
  const artifact = (hash) => ({ type: 'artifact', name: 'left', mediaType: 'text/plain', hash, size: 1 });
  const picture = (hash) => ({
    type: 'message',
    message: { role: 'user', content: '', images: [{ hash, mediaType: 'image/png', size: 1 }] },
  });
  const name = (runId, events) =>
    db().event.createMany({
      data: events.map((event, n) => ({
        rolloutId: rolloutId(runId, 0, 1),
        seq: 100 + n,
        data: JSON.stringify(event),
      })),
    });
  await name(
    old.id,
    hashes.map((hash, index) => (index === 1 ? picture : artifact)(hash)),
  );
  await name(recent.id, [artifact(hashes[2])]);
  const stored = () => Promise.all(hashes.map((hash) => hasBlob(hash)));

  await old.expire();
  await collectBlobs();
  expect(await stored()).toEqual([true, true, true, true, true, true]);

  await db().expiredBlob.updateMany({ data: { expiredAt: daysAgo(2) } });
  await storedArtifacts.put(contents[3]);
  const later = await publishEnvironment(old.user, sums({ name: 'later' }, { 'notes.txt': contents[4] }));
  expect(await db().expiredBlob.count()).toBe(3);
  await collectBlobs();
  expect(await stored()).toEqual([false, false, true, true, true, true]);
  expect(await text((await readFile(old.user, parseRef(later), 'notes.txt')).content)).toBe('published later');
  expect(await db().expiredBlob.count()).toBe(0);
});
