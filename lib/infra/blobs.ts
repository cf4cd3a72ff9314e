// Files by the SHA-256 of their bytes. A blob appears whole or not at all, and never changes.
import { createReadStream } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { config } from './config';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

function storePath(...parts: string[]): string {
  return join(/* turbopackIgnore: true */ config().ENVHUB_DATA_DIR, 'blobs', ...parts);
}

function blobPath(hash: string): string {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`"${hash}" is not the key of a blob.`);
  return storePath(hash.slice(0, 2), hash);
}

export function readBlob(hash: string): Promise<Buffer> {
  return readFile(blobPath(hash));
}

/** With `bytes`, only that many from the start. */
export function streamBlob(hash: string, bytes = Infinity): Readable {
  return createReadStream(blobPath(hash), { end: bytes - 1 });
}

/** Lends a folder on the store's own disk, so that `keepBlob` is a rename, and removes it afterwards. */
export async function withStaging<Result>(work: (dir: string) => Promise<Result>): Promise<Result> {
  const root = storePath('staging');
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const dir = await mkdtemp(`${root}/`);
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** A process that was killed during an upload leaves its folder behind. */
async function removeAbandoned(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    const dir = join(root, name);
    const info = await stat(dir).catch(() => null);
    if (info && Date.now() - info.mtimeMs > ABANDONED_AFTER_MS) await rm(dir, { recursive: true, force: true });
  }
}

/** Moves a staged file into the store. It is on disk before the database can come to name it. */
export async function keepBlob(hash: string, staged: string): Promise<void> {
  const path = blobPath(hash);
  if (await stat(path).catch(() => null)) return;
  const file = await open(staged, 'r+');
  try {
    await file.sync();
  } finally {
    await file.close();
  }
  await mkdir(dirname(path), { recursive: true });
  await rename(staged, path);
}
