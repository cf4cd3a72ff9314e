// The store's two kinds, and what stands on the bucket, against a real SeaweedFS.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer, request as send, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Entry } from '@/lib/adapters/sandboxes/images/archive';
import { SharedShelf } from '@/lib/adapters/sandboxes/images/shared-shelf';
import { Shelf } from '@/lib/adapters/sandboxes/images/shelf';
import { hubFailure } from '@/lib/core/errors';
import { blobKey, openBlob, readBlob } from '@/lib/infra/blobs';
import { config, parseStoreSettings } from '@/lib/infra/config';
import { db } from '@/lib/infra/db';
import { addHeld, endAbandonedHolds, heldNames, openHeld, releaseHeld, startHolding } from '@/lib/infra/held-files';
import { isMissing, openStore, store, type Store } from '@/lib/infra/store';
import { FileCache } from '@/lib/infra/store/cache';
import { backUp } from '@/lib/launcher/backup/backup';
import { restore } from '@/lib/launcher/backup/restore';
import { freePort } from '@/lib/launcher/ports';
import { checkStore, copyToBucket, leftBehind } from '@/lib/launcher/storage';
import { resumeRun } from '@/lib/services/runs/control';
import { createRun } from '@/lib/services/runs/create';
import { getRun } from '@/lib/services/runs/read';
import { patientArtifacts } from '@/lib/services/work/artifact-store';
import type { Ledger } from '@/lib/services/work/ledger';
import { composeStack } from '@/tests/support/compose';
import { throwawayDatabase, useDatabase } from '@/tests/support/database';
import { publishEnvironment, scratchFolder, sums } from '@/tests/support/environments';
import { listenOnLoopback } from '@/tests/support/loopback';
import { createUser } from '@/tests/support/users';
import { settled, useWorker } from '@/tests/support/worker';

const DAY_MS = 86_400_000;
const stack = await composeStack();

/** Stands before the bucket. `meddle` gives true where it has answered in the bucket's place. */
let meddle: ((request: IncomingMessage, response: ServerResponse) => unknown) | undefined;
const proxy = createServer((request, response) => {
  if (meddle?.(request, response)) return void request.resume();
  const { method, url: path, headers } = request;
  const onward = send(stack.bucket.ENVHUB_S3_ENDPOINT, { method, path, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
});
const bucket = { ...stack.bucket, ENVHUB_S3_ENDPOINT: await listenOnLoopback(proxy) };

let seaweed: { stop(): Promise<void> };
afterAll(() => (proxy.close().closeAllConnections(), seaweed.stop()));
const { dataDir } = useDatabase({ ...bucket, ENVHUB_S3_PREFIX: '/hub/', ENVHUB_LOG_LEVEL: 'silent' });
beforeAll(async () => {
  seaweed = await stack.startSeaweed();
  await checkStore(config(), true);
});
useWorker();
afterEach(() => {
  meddle = undefined;
  vi.restoreAllMocks();
});

const settingsOf = (variables: object) => parseStoreSettings({ ENVHUB_DATA_DIR: scratchFolder(), ...variables });
const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

/** Makes what the hub's store lists this much older. The clock itself must stay right, since requests are signed with it. */
async function aged(ms: number) {
  const files = await store();
  const list = files.list.bind(files);
  vi.spyOn(files, 'list').mockImplementation(async function* (folder) {
    for await (const file of list(folder)) yield { ...file, modifiedAt: new Date(file.modifiedAt.getTime() - ms) };
  });
}

function staged(content: string | Buffer) {
  const path = join(scratchFolder(), 'file');
  writeFileSync(path, content);
  return path;
}

async function keysOf(files: Store, folder?: string) {
  const keys = [];
  for await (const { key } of files.list(folder)) keys.push(key);
  return keys.sort();
}

describe.each([
  ['a folder', {}],
  ['a bucket', { ...stack.bucket, ENVHUB_S3_PREFIX: 'contract' }],
])('%s', (_, variables) => {
  let files: Store;
  beforeAll(async () => void (files = await openStore(settingsOf(variables))));

  it.each([
    ['nothing', 0],
    ['one byte', 1],
    ['several parts', 16 * 2 ** 20 + 1],
  ])('gives back %s, whole or from its start', async (__, size) => {
    const [key, content] = [`sizes/${size}`, randomBytes(size)];
    await files.keep(key, staged(content));
    expect(await files.find(key)).toMatchObject({ key, size });
    expect(sha256(await buffer(await files.open(key)))).toBe(sha256(content));
    expect(await buffer(await files.open(key, 10))).toEqual(content.subarray(0, 10));
  });

  it('keeps any name through a touch, and tells a folder from one that starts alike', async () => {
    const key = 'odd/a/wheel-1.0+local ü&%41?#.whl';
    await files.keep(key, staged('mine'));
    await files.keep('odd/ab/other', staged('other'));
    expect(await files.touch(key)).toBe(true);
    expect(await text(await files.open(key))).toBe('mine');
    expect(await keysOf(files, 'odd/a')).toEqual([key]);
    await files.removeFolder('odd/a');
    expect(await keysOf(files, 'odd')).toEqual(['odd/ab/other']);
  });

  it('says what is missing, and lets no key out of its folder', async () => {
    expect([await files.find('no/such'), await files.touch('no/such'), await keysOf(files, 'no')]).toEqual([
      null,
      false,
      [],
    ]);
    expect(await files.open('no/such').catch(isMissing)).toBe(true);
    await files.remove('no/such');
    for (const key of ['../secrets.json', '/etc/passwd', 'a//b'])
      await expect(files.open(key)).rejects.toThrow('is not the key');
  });
});

describe('the bucket', () => {
  it('is listed past its first page', async () => {
    const [files, empty] = [await openStore(settingsOf({ ...stack.bucket, ENVHUB_S3_PREFIX: 'many' })), staged('')];
    const keys = Array.from({ length: 1001 }, (_, n) => `f/${n}`).sort();
    await pLimit(16).map(keys, (key) => files.keep(key, empty));
    expect(await keysOf(files)).toEqual(keys);
  });

  it.each([
    [{ ENVHUB_S3_BUCKET: 'mistyped' }, /s3:\/\/mistyped at .* does not exist.*ENVHUB_S3_BUCKET/],
    [{ ENVHUB_S3_ACCESS_KEY: 'nobody' }, /ENVHUB_S3_ACCESS_KEY/],
    [{ ENVHUB_S3_SECRET_KEY: 'hunter2' }, /ENVHUB_S3_SECRET_KEY/],
    [{ ENVHUB_S3_SECRET_KEY: '' }, /needs ENVHUB_S3_ACCESS_KEY and ENVHUB_S3_SECRET_KEY/],
  ])('names the setting that is wrong in %o', async (wrong, message) => {
    await expect(checkStore(settingsOf({ ...stack.bucket, ...wrong }))).rejects.toThrow(message);
  });

  it('tells a server that is down from one that is no S3', async () => {
    const down = settingsOf({ ...bucket, ENVHUB_S3_ENDPOINT: `http://127.0.0.1:${await freePort()}` });
    await expect(checkStore(down)).rejects.toThrow(/cannot be reached .*ECONNREFUSED.*ENVHUB_S3_ENDPOINT/);
    meddle = (_, response) =>
      response.writeHead(404, { 'content-type': 'text/html' }).end('<!doctype html><p>Not here');
    await expect(checkStore(config())).rejects.toThrow(/answered 404, and not as S3 does/);
  });

  it('is sent none of the newer checksums, and is asked again after a 503 or a download that breaks off', async () => {
    const [content, seen] = ['x'.repeat(1000), [] as string[]];
    const faults = ['busy', 'none', 'cut'];
    meddle = ({ headers }, response) => {
      seen.push(...Object.keys(headers));
      const fault = faults.shift();
      if (fault === 'busy') return response.writeHead(503).end('<Error><Code>SlowDown</Code></Error>');
      return (
        fault === 'cut' &&
        (response.writeHead(200, { 'content-length': 1000 }).write('x', () => response.destroy()), true)
      );
    };
    await (await store()).keep(blobKey(sha256(content)), staged(content));
    expect(String(await readBlob(sha256(content)))).toBe(content);
    expect(faults).toEqual([]);
    expect(seen.filter((name) => /checksum|trailer/.test(name))).toEqual([]);
  });

  it("takes a data folder's files once, and says so until it has", async () => {
    const settings = settingsOf({ ...stack.bucket, ENVHUB_S3_PREFIX: 'moved' });
    const folder = await openStore({ ...settings, ENVHUB_S3_BUCKET: undefined });
    const keys = [blobKey(sha256('a')), `drafts/d1/${sha256('a')}`];
    for (const key of [...keys, 'staging/left/over']) await folder.keep(key, staged('a'));
    expect(await leftBehind(settings)).toContain('envhub storage copy');
    expect(await copyToBucket(settings)).toMatchObject({ copied: 2, bytes: 2, skipped: 0 });
    expect(await copyToBucket(settings)).toMatchObject({ copied: 0, skipped: 2 });
    expect([await keysOf(await openStore(settings)), await keysOf(folder)]).toEqual([keys, keys]);
    expect(await leftBehind(settings)).toBeNull();
  });
});

describe('the cache', () => {
  it('lets in no bytes with another hash, and fetches no more of a preview than it shows', async () => {
    const hash = sha256('right');
    await (await store()).keep(blobKey(hash), staged('wrong'));
    expect(await text(await openBlob(hash, 2))).toBe('wr');
    await expect(readBlob(hash)).rejects.toThrow('is damaged');
    expect(
      readdirSync(join(dataDir, 'blobs/cache')).filter((name) => name === hash || name.endsWith('.partial')),
    ).toEqual([]);
  });

  it('drops the least recently used once it is full, but none that may be in use', async () => {
    const dir = scratchFolder();
    const cache = new FileCache(dir, 25);
    const hashes = ['a', 'b', 'c', 'd'].map((letter) => sha256(letter.repeat(10)));
    for (const [index, hash] of hashes.entries()) await cache.adopt(hash, staged('abcd'[index].repeat(10)));
    expect(readdirSync(dir)).toHaveLength(4);
    hashes.forEach((hash, index) => utimesSync(cache.pathOf(hash), index + 1, index + 1));
    await cache.has(hashes[0]);
    await cache.trim();
    expect(readdirSync(dir).sort()).toEqual([hashes[0], hashes[3]].sort());
  });
});

it('holds an upload until it is released, or left alone for a day', async () => {
  const [released, left] = ['released', 'left'].map((key) => ({ namespaceId: 'n', key }));
  for (const hold of [released, left]) {
    await startHolding(hold);
    expect(await addHeld(hold, 'part', staged('held'))).toBe(true);
  }
  await releaseHeld(released);
  expect([await addHeld(released, 'late', staged('')), await heldNames(released)]).toEqual([false, null]);
  await endAbandonedHolds();
  expect([await heldNames(left), await text(await openHeld(left, 'part'))]).toEqual([['part'], 'held']);
  for await (const file of (await store()).list('held')) expect(file.key).toContain('/left/');
  await aged(DAY_MS + 1000);
  await endAbandonedHolds();
  expect(await keysOf(await store(), 'held')).toEqual([]);
});

describe('images', () => {
  async function built(shelf: Shelf, key: string, content: string) {
    async function* entries() {
      yield {
        path: content,
        header: { name: content, type: 'directory' } as Entry['header'],
        content: Readable.from([]),
      };
    }
    const image = await shelf.store(entries(), { variables: {}, workdir: '/' });
    await shelf.name(key, image);
    return image;
  }

  it('reach every worker as the same bytes, rebuilt or built before the bucket, and go when none uses them', async () => {
    const [home, away] = [scratchFolder(), scratchFolder()];
    const [here, there] = [home, away].map((dir) => new SharedShelf(dir, 10));
    expect(await there.find('new')).toBeNull();
    const first = await built(here, 'new', 'first');
    expect(sha256(readFileSync((await there.find('new'))!.archive))).toBe(first.digest);
    const second = await built(here, 'new', 'second');
    await expect.poll(() => there.find('new')).toMatchObject({ digest: second.digest });

    const old = await built(new Shelf(home, 10), 'old', 'old');
    await here.find('old');
    expect(await there.find('old')).toMatchObject({ digest: old.digest, archive: expect.stringContaining(away) });

    const idle = new SharedShelf(scratchFolder(), 10);
    await aged(2 * DAY_MS);
    expect((await idle.collect(30 * DAY_MS)).removed).toEqual([]);
    expect(await keysOf(await store(), 'images')).toHaveLength(4);
    expect((await idle.collect(DAY_MS)).removed.sort()).toEqual(['new', 'old']);
    expect(await keysOf(await store(), 'images')).toEqual([]);
  });
});

it('is backed up to a file, and restored to another bucket or to a disk', async () => {
  await publishEnvironment(await createUser(), sums({}, { 'large.bin': randomBytes(300_000) }));
  const [file, say] = [join(scratchFolder(), 'hub.tar.gz'), console.error];
  await backUp({ variables: process.env, say, file, secret: true, force: false });
  const blobs = (await db().versionFile.findMany()).map(({ blob }) => blob);

  for (const place of [{ ...bucket, ENVHUB_S3_PREFIX: 'restored' }, {}]) {
    const database = throwawayDatabase();
    await database.create();
    onTestFinished(database.drop);
    const variables = { ...place, DATABASE_URL: database.url, ENVHUB_DATA_DIR: scratchFolder() };
    await restore({ variables, say, file });
    const restored = await openStore(parseStoreSettings(variables));
    for (const blob of blobs) expect(sha256(await buffer(await restored.open(blobKey(blob))))).toBe(blob);
  }
});

async function withUncachedScript() {
  const user = await createUser();
  const scoring = { rubric: [{ name: 's', type: 'script', file: 'grade.py' }] };
  const script = `def score(input):  # ${user.name}\n    return 1\n`;
  const environment = await publishEnvironment(user, sums({ scoring }, { 'grade.py': script }));
  await new FileCache(join(dataDir, 'blobs/cache'), 1).forget(sha256(script));
  return { user, environment };
}

it('pauses a run that the bucket refuses, and says why', async () => {
  const { user, environment } = await withUncachedScript();
  meddle = (_, response) => response.writeHead(403).end('<Error><Code>InvalidAccessKeyId</Code></Error>');
  const { id } = await createRun(user, { environment, baseline: 'reference' });
  const pause = { reason: 'store_refused', message: expect.stringContaining('refuses the hub') };
  await expect.poll(() => getRun(user, id)).toMatchObject({ status: 'paused', pause, running: 0 });
  meddle = undefined;
  await resumeRun(user, id, {});
  expect((await settled(user, id)).rollouts).toMatchObject({ passed: 3, errored: 0 });
});

it("keeps an agent's work waiting for a full bucket, but not for ever", async () => {
  meddle = ({ method }, response) =>
    method === 'PUT' && response.writeHead(403).end('<Error><Code>QuotaExceeded</Code></Error>');
  const ledger = { claim: {}, waitOn: vi.fn() };
  await expect(patientArtifacts(ledger as unknown as Ledger, 1).put(randomBytes(8))).rejects.toThrow('is full');
  expect(ledger.waitOn.mock.calls.flat()).toEqual([expect.stringContaining('file store is full'), null]);
});

it('has rollouts wait for a bucket that is down, at no cost, and refuses a push with a 503', async () => {
  const { user, environment } = await withUncachedScript();
  meddle = (_, response) => response.writeHead(404).end('<!doctype html><p>No server is behind this proxy');
  const refusal = await publishEnvironment(user, sums({ name: 'other' })).catch(hubFailure);
  expect(refusal).toMatchObject({ code: 'unavailable', message: expect.not.stringContaining('127.0.0.1') });

  const { id } = await createRun(user, { environment, baseline: 'reference' });
  await expect.poll(async () => JSON.stringify(await getRun(user, id))).toContain('cannot use its file store');
  meddle = undefined;
  expect((await settled(user, id)).rollouts).toMatchObject({ passed: 3, errored: 0 });
  expect(await db().rollout.count({ where: { runId: id, faults: 0 } })).toBe(3);
});
