// Files by the SHA-256 of their bytes. A blob appears whole or not at all, and never changes. With a bucket, what is
// read comes through this machine's cache.
import { createReadStream } from 'node:fs';
import { copyFile, link, mkdir, mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { config } from './config';
import { blobsFolder, store } from './store';
import { FileCache } from './store/cache';
import { CACHE, STAGING } from './store/disk';
import { nullIfMissing } from './store/store';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;
const UNNAMED_FOR_MS = 5 * 60 * 1000;
const LOOK_EVERY_MS = 60_000;
const AT_ONCE = 8;

function localPath(name: string): string {
  return join(/* turbopackIgnore: true */ blobsFolder(config()), name);
}

let fileCache: FileCache | undefined;

/** Null where the store is this machine's disk. */
function cache(): FileCache | null {
  const { ENVHUB_S3_BUCKET: bucket, ENVHUB_CACHE_MB: megabytes } = config();
  return bucket ? (fileCache ??= new FileCache(localPath(CACHE), megabytes * 2 ** 20)) : null;
}

function checkedHash(hash: string): string {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`"${hash}" is not the key of a blob.`);
  return hash;
}

/** Its key in the store. */
export function blobKey(hash: string): string {
  return `${hash.slice(0, 2)}/${checkedHash(hash)}`;
}

function pathOf(key: string, hash: string): string {
  return cache()?.pathOf(hash) ?? localPath(key);
}

async function bring(key: string, hash: string): Promise<string> {
  await cache()?.fetch(await store(), key, hash);
  return pathOf(key, hash);
}

/** A path on this machine, to be read during the request and never changed. */
export function localBlob(hash: string): Promise<string> {
  return bring(blobKey(hash), hash);
}

/** Before an archive of them starts, while a failure can still be the reply. */
export async function fetchBlobs(hashes: readonly string[]): Promise<void> {
  if (cache()) await pLimit(AT_ONCE).map(hashes, localBlob);
}

export async function hasBlob(hash: string): Promise<boolean> {
  return (await (await store()).find(blobKey(hash))) !== null;
}

export async function readBlob(hash: string): Promise<Buffer> {
  return readFile(await localBlob(hash));
}

/** With `bytes`, only that many from the start, and the rest is not fetched. */
export async function openBlob(hash: string, bytes = Infinity): Promise<Readable> {
  const key = blobKey(hash);
  if (bytes !== Infinity && !(await cache()?.has(hash))) return (await store()).open(key, bytes);
  return createReadStream(await bring(key, hash), { end: bytes - 1 });
}

/** Opens the blob when it is first read. */
export function streamBlob(hash: string): Readable {
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* await openBlob(hash);
  }
  return Readable.from(chunks(), { objectMode: false });
}

/** Lends a folder on the store's own disk, so that `keepBlob` is a rename, and removes it afterwards. */
export async function withStaging<Result>(work: (dir: string) => Promise<Result>): Promise<Result> {
  const root = localPath(STAGING);
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const dir = await mkdtemp(`${root}/`);
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

let lookedAt = -Infinity;

/** A process that was killed during an upload leaves its folder behind. Thousands may be in use, so it looks seldom. */
async function removeAbandoned(root: string): Promise<void> {
  if (performance.now() - lookedAt < LOOK_EVERY_MS) return;
  lookedAt = performance.now();
  for (const name of await readdir(root)) {
    const dir = join(root, name);
    const info = await stat(dir).catch(() => null);
    if (info && Date.now() - info.mtimeMs > ABANDONED_AFTER_MS) await rm(dir, { recursive: true, force: true });
  }
}

/** Moves a staged file into the store. It is safely there before the database can come to name it. */
export async function keepBlob(hash: string, staged: string): Promise<void> {
  if (!(await hasBlob(hash))) await (await store()).keep(blobKey(hash), staged);
  await cache()?.adopt(hash, staged);
}

export async function keepBlobs(files: readonly { hash: string; location: string }[]): Promise<void> {
  const distinct = new Map(files.map(({ hash, location }) => [hash, location]));
  await pLimit(AT_ONCE).map(distinct, ([hash, location]) => keepBlob(hash, location));
}

/** For a blob that nothing names. Other machines' copies go as their caches fill. */
export async function removeBlob(hash: string): Promise<void> {
  await (await store()).remove(blobKey(hash));
  await cache()?.forget(hash);
}

/** Gives a blob a second name, which can be moved or removed without harm to the first. */
export async function linkBlob(path: string, to: string): Promise<void> {
  await link(path, to).catch(() => copyFile(path, to));
}

// A draft has a folder of its own, so removing what it no longer needs can never take a file from a version.
function draftFolder(draftId: string): string {
  if (!/^[0-9a-z]+$/.test(draftId)) throw new Error(`"${draftId}" is not the id of a draft.`);
  return `drafts/${draftId}`;
}

function draftKey(draftId: string, hash: string): string {
  return `${draftFolder(draftId)}/${checkedHash(hash)}`;
}

/** For a blob that this request has kept or fetched. */
export function draftBlobPath(draftId: string, hash: string): string {
  return pathOf(draftKey(draftId, hash), hash);
}

/** One that is missing fails only where it is read, so that its draft can still be mended or deleted. */
export async function fetchDraftBlobs(draftId: string, hashes: readonly string[]): Promise<void> {
  if (!cache()) return;
  await pLimit(AT_ONCE).map(hashes, (hash) => bring(draftKey(draftId, hash), hash).catch(nullIfMissing));
}

export async function readDraftBlob(draftId: string, hash: string): Promise<Buffer> {
  return readFile(await bring(draftKey(draftId, hash), hash));
}

/** Spares a draft's blob from `pruneDraftBlobs` for a while. False where there is none. */
export async function touchDraftBlob(draftId: string, hash: string): Promise<boolean> {
  return (await store()).touch(draftKey(draftId, hash));
}

export async function keepDraftBlob(draftId: string, hash: string, staged: string): Promise<void> {
  if (!(await touchDraftBlob(draftId, hash))) {
    await (await store()).keep(draftKey(draftId, hash), staged);
    // A file that is moved keeps its time.
    if (!cache()) await touchDraftBlob(draftId, hash);
  }
  await cache()?.adopt(hash, staged);
}

/** Removes what the draft no longer names, once no request can still be about to read it or to name it. */
export async function pruneDraftBlobs(draftId: string, named: ReadonlySet<string>): Promise<void> {
  const [files, folder] = [await store(), draftFolder(draftId)];
  for await (const { key, modifiedAt } of files.list(folder)) {
    const unnamed = !named.has(key.slice(folder.length + 1));
    if (unnamed && Date.now() - modifiedAt.getTime() > UNNAMED_FOR_MS) await files.remove(key);
  }
}

export async function removeDraftBlobs(draftId: string): Promise<void> {
  await (await store()).removeFolder(draftFolder(draftId));
}
