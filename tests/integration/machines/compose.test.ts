// The stack of docker-compose.yml with two web servers and two workers, none of which can see another's files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import * as drafts from '@/lib/core/api/drafts';
import { createRun, getRun } from '@/lib/core/api/runs';
import { db } from '@/lib/infra/db';
import { freePort } from '@/lib/launcher/ports';
import { findPostgres } from '@/lib/launcher/postgres-program';
import { randomSecret } from '@/lib/launcher/secrets';
import { liveWorkers } from '@/lib/services/work/presence';
import { BASE, makeBaseImage } from '@/tests/support/base-image';
import { clientFor } from '@/tests/support/client';
import { COMPOSE, composeStack, interpolate } from '@/tests/support/compose';
import { ROOT, useDatabase } from '@/tests/support/database';
import { scratchFolder, sums, writeEnvironment } from '@/tests/support/environments';
import { startHub } from '@/tests/support/hub';
import { resetLive } from '@/tests/support/live';
import { startModelServer, type ModelHandler } from '@/tests/support/model-server';
import { manySums, solveSum } from '@/tests/support/worker';

const stack = await composeStack();
const database = useDatabase();
const token = randomSecret();
const stops: (() => Promise<unknown>)[] = [];
/** What an operator would add in .env, and the tests' PostgreSQL in place of the image's. */
const added = {
  DATABASE_URL: database.url,
  ENVHUB_ADMIN_TOKEN: token,
  ENVHUB_ALLOWED_HOSTS: '127.0.0.1',
  ENVHUB_STARTERS: 'none',
  ENVHUB_WORKER_CONCURRENCY: '2',
  ENVHUB_IMAGE_MAP: `${BASE}=${makeBaseImage()}`,
};

async function startPart(name: 'web' | 'worker', settings = {}) {
  const part = stack.service(name, { 3000: await freePort(), 3001: await freePort() });
  const hub = await startHub({ args: part.command, env: { ...part.environment, ...added, ...settings } });
  stops.push(hub.stop);
  return {
    ...hub,
    ...clientFor({ url: hub.url, token }),
    env: part.environment,
    isHealthy: () => part.isHealthy([], added),
  };
}

type Part = Awaited<ReturnType<typeof startPart>>;
let [one, other, ...workers]: Part[] = [];

beforeAll(async () => {
  await Promise.all([stack.startRedis, stack.startSeaweed].map(async (start) => stops.push((await start()).stop)));
  [one, other, ...workers] = await Promise.all(
    (['web', 'web', 'worker', 'worker'] as const).map((name) => startPart(name)),
  );
  await vi.waitUntil(async () => (await liveWorkers()).filter(({ url }) => url).length === 2, { timeout: 60_000 });
});
beforeEach(({ onTestFailed }) =>
  onTestFailed(() => [one, other, ...workers].forEach((part) => console.error(part.output()))),
);
afterAll(async () => {
  await Promise.all(stops.splice(2).map((stop) => stop()));
  await Promise.all(stops.map((stop) => stop()));
});

async function launch(environment: string, handler: ModelHandler) {
  const model = await startModelServer(handler);
  onTestFinished(() => model.stop());
  const { id } = await one.api(createRun, { body: { environment, model: 'm', baseUrl: model.url, concurrency: 4 } });
  return { id, model, read: () => other.api(getRun, { params: { id } }) };
}

it('has no default secret, and starts the hub as npm start does', () => {
  for (const [, name] of COMPOSE.matchAll(/\$\{(\w*(?:SECRET|PASSWORD))/g)) {
    const others = new Proxy({}, { get: (_, asked) => (asked === name ? '' : 'given') });
    expect(() => interpolate(COMPOSE, others)).toThrow(name);
    expect(COMPOSE).not.toContain(`\${${name}:-`);
  }
  expect(readFileSync(join(ROOT, 'Dockerfile'), 'utf8')).toMatch(/^ENTRYPOINT \["node", "scripts\/start\.mjs"\]$/m);
});

it("passes each service's health check, and keeps no database in a data folder", async () => {
  const postgres = stack.service('postgres', { 5432: new URL(database.url).port });
  const checks = [one.isHealthy(), workers[0].isHealthy(), postgres.isHealthy([dirname(findPostgres(process.env)!)])];
  expect(await Promise.all(checks)).toEqual([true, true, true]);
  expect(await liveWorkers()).toMatchObject([{ capacity: 2, draining: false }, { sandbox: { available: true } }]);
  expect(readdirSync(one.dataDir)).not.toContain('postgres');
});

it('pulls from one web server what was pushed to the other, and runs it on both workers in an image built once', async () => {
  const grade = 'def score(input):\n    return input["reply"] == str(input["task"]["answer"])\n';
  const manifest = { image: { dockerfile: 'Dockerfile' }, harness: { tools: [{ type: 'shell' }] } };
  const files = {
    ...manySums(4),
    Dockerfile: `FROM ${BASE}\nRUN echo $RANDOM$RANDOM > /stamp\n`,
    'notes.py': grade,
    empty: '',
  };
  const { ref, digest } = await one.cliJson(['push', writeEnvironment(sums(manifest, files))]);
  const pulled = join(scratchFolder(), 'pulled');
  expect(await other.cliJson(['pull', ref, pulled])).toMatchObject({ digest });
  expect(readFileSync(join(pulled, 'notes.py'), 'utf8')).toBe(grade);

  const stamps: string[] = [];
  const { read } = await launch(ref, async (call) => {
    const last = call.messages.at(-1)!;
    if (last.role !== 'tool') return { toolCalls: [{ id: 'c', name: 'bash', arguments: { command: 'cat /stamp' } }] };
    stamps.push(last.content);
    // A worker holds two, so all four are open at once only if both workers take part.
    await expect.poll(() => stamps).toHaveLength(4);
    return solveSum(call);
  });
  await expect.poll(read).toMatchObject({ status: 'completed', rollouts: { passed: 4 } });
  expect([...new Set(stamps)]).toEqual([expect.stringMatching(/^\d+\n?$/)]);
  expect(await db().imageBuild.findMany()).toMatchObject([{ status: 'ready', number: 1 }]);

  const redis = new Redis(one.env.REDIS_URL);
  expect(await redis.keys('envhub:rollouts:*').finally(() => redis.disconnect())).not.toEqual([]);
  expect(readdirSync(join(one.dataDir, 'blobs')).sort()).toEqual(['cache', 'staging']);
  expect(existsSync(join(one.dataDir, 'images'))).toBe(false);
});

it('edits, tries and publishes a draft through both web servers in turn', async () => {
  const csv = `prompt,answer\nSay it all.,${'word '.repeat(30)}\n`;
  const begun = await one.api(drafts.uploadDraft, {
    query: { name: 'essay.csv' },
    upload: { contentType: 'application/octet-stream', data: new Blob([csv]) },
  });
  const params = { id: begun.id };
  const script = begun.files.find(({ path }) => /\.(py|ts|js)$/.test(path))!.path;
  const text = script.endsWith('.py')
    ? 'def score(input):\n    return input["reply"] == "mine"\n'
    : 'export const score = ({ reply }) => reply === "mine";\n';
  const body = { revision: begun.revision, files: [{ type: 'write' as const, path: script, text }] };
  const { revision } = await other.api(drafts.changeDraft, { params, body });
  expect((await one.api(drafts.scoreDraftReply, { params, body: { reply: 'mine' } })).grade?.passed).toBe(true);
  expect(await one.api(drafts.publishDraft, { params, body: { revision } })).toMatchObject({ created: true });
});

it('neither starts a part nor reseals under a secret that the others do not have', async () => {
  const mistyped = { ENVHUB_SECRET: randomSecret() };
  await expect(startPart('worker', mistyped)).rejects.toThrow("ENVHUB_SECRET does not open this hub's saved keys");
  const before = await db().seedKey.findMany();
  const env = { ...mistyped, ENVHUB_PREVIOUS_SECRET: one.env.ENVHUB_SECRET };
  expect(await one.cli(['rotate-key'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('does not know this ENVHUB_SECRET'),
  });
  expect(await db().seedKey.findMany()).toEqual(before);

  const known = { ENVHUB_SECRET: one.env.ENVHUB_SECRET, ENVHUB_PREVIOUS_SECRET: randomSecret() };
  expect(await one.cliJson(['rotate-key'], { env: known })).toMatchObject({ finished: true });
});

it('drains a worker on SIGTERM: it takes nothing new and finishes what it holds, however long a quick stop would wait', async () => {
  const { ref } = await one.cliJson(['push', writeEnvironment(sums({ name: 'slow' }, manySums(8)))]);
  let release!: () => void;
  const released = new Promise<void>((done) => (release = done));
  const { id, model, read } = await launch(ref, (call) => released.then(() => solveSum(call)));
  await expect.poll(() => model.requests).toHaveLength(4);

  // They go to the workers in turn.
  const connection = await one.cliJson(['connect', ref]);
  const episodes = [await resetLive(connection, { seed: 1 }), await resetLive(connection, { seed: 1 })];

  const [leaving, staying] = workers;
  process.kill(leaving.launcher.pid!, 'SIGTERM');
  const draining = async () => (await liveWorkers()).find((worker) => worker.draining);
  await expect.poll(draining).toMatchObject({ load: 2 });
  const since = (await draining())!.seenAt.getTime();
  expect(await Promise.all([leaving.isHealthy(), staying.isHealthy()])).toEqual([false, true]);
  await expect.poll(async () => (await draining())!.seenAt.getTime() - since).toBeGreaterThan(3000);
  release();
  await expect.poll(draining).toMatchObject({ load: 0 });
  for (const episode of episodes) expect(await episode.step({ reply: '2' })).toMatchObject({ reward: 1 });

  expect(await leaving.launcher.ended).toBe('exit 0');
  await expect.poll(read).toMatchObject({ status: 'completed', rollouts: { passed: 8 } });
  expect(model.requests).toHaveLength(8);
  expect(await db().rollout.count({ where: { runId: id, attempt: 1 } })).toBe(8);
  expect(await liveWorkers()).toHaveLength(1);
});

it('cuts a drain short on Ctrl-C, and hands back what is left', async () => {
  const { id, model } = await launch('admin/slow', () => new Promise(() => {}));
  await expect.poll(() => model.requests).toHaveLength(2);
  const { launcher } = workers[1];
  process.kill(launcher.pid!, 'SIGTERM');
  await expect.poll(liveWorkers).toMatchObject([{ draining: true }]);
  process.kill(launcher.pid!, 'SIGINT');
  // Well within the minute that the drain would take.
  await expect.poll(() => launcher.running(), { timeout: 40_000 }).toBe(false);
  expect(await db().rollout.count({ where: { runId: id, attempt: 1, status: 'queued', faults: 0 } })).toBe(2);
});
