// The operator's side of a bucket: whether it works, and moving a data folder's files into it.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type { StoreSettings } from '@/lib/infra/config';
import { blobsFolder, openStore, type Store, type StoredFile } from '@/lib/infra/store';
import { diskStore } from '@/lib/infra/store/disk';

const AT_ONCE = 8;
const BATCH = 256;

async function tryOut(bucket: Store): Promise<void> {
  const name = randomUUID();
  const key = `checks/${name}`;
  // A list comes first, since its reply tells a missing bucket from a wrong key, and some servers make a bucket on a write.
  await bucket.list('checks')[Symbol.asyncIterator]().next();
  const dir = await mkdtemp(join(tmpdir(), 'envhub-check-'));
  try {
    await writeFile(join(dir, name), name);
    await bucket.keep(key, join(dir, name));
    await bucket.touch(key);
    const read = await text(await bucket.open(key));
    await bucket.remove(key);
    // Amazon answers 403 for a missing file unless the keys may list the bucket, and every upload first looks for one.
    await bucket.find(key);
    if (read !== name) throw new Error(`The bucket ${bucket.place} gave back other bytes than it was given.`);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

export function isNoBucket(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof Error && error.cause.name === 'NoSuchBucket';
}

/** Lists, writes, copies, reads and removes, and says which store it found. Only a start may make the bucket. */
export async function checkStore(settings: StoreSettings, starting = false): Promise<string> {
  const files = await openStore(settings);
  if (files.kind === 'disk') return files.place;
  await tryOut(files).catch(async (error: unknown) => {
    if (!starting || !settings.ENVHUB_S3_CREATE || !isNoBucket(error)) throw error;
    await files.create?.();
    await tryOut(files);
  });
  return files.place;
}

/** Null unless the hub has a bucket that lacks a file of the data folder's. It looks at one file, so it is quick. */
export async function leftBehind(settings: StoreSettings): Promise<string | null> {
  if (!settings.ENVHUB_S3_BUCKET) return null;
  const [folder, bucket] = [diskStore(blobsFolder(settings)), await openStore(settings)];
  for await (const { key } of folder.list()) {
    if (!/^[0-9a-f]{2}\//.test(key)) continue;
    return (await bucket.find(key))
      ? null
      : `${folder.place} has files that ${bucket.place} lacks. Run: envhub storage copy`;
  }
  return null;
}

export interface Copied {
  from: string;
  to: string;
  copied: number;
  bytes: number;
  /** Those that were there already. */
  skipped: number;
}

/** It removes nothing, and goes on where it was stopped. */
export async function copyToBucket(settings: StoreSettings): Promise<Copied> {
  if (!settings.ENVHUB_S3_BUCKET) throw new Error('Name the bucket with ENVHUB_S3_BUCKET and its other settings.');
  await checkStore(settings, true);
  const [folder, bucket] = [diskStore(blobsFolder(settings)), await openStore(settings)];
  const done: Copied = { from: folder.place, to: bucket.place, copied: 0, bytes: 0, skipped: 0 };
  async function copy({ key, size }: StoredFile): Promise<void> {
    if ((await bucket.find(key))?.size === size) return void (done.skipped += 1);
    try {
      await bucket.keep(key, join(folder.place, key));
    } catch (error) {
      // A hub that still runs may have removed it since.
      if (await folder.find(key)) throw error;
      return;
    }
    done.copied += 1;
    done.bytes += size;
  }
  const batch: StoredFile[] = [];
  for await (const file of folder.list()) {
    if (batch.push(file) === BATCH) await pLimit(AT_ONCE).map(batch.splice(0), copy);
  }
  await pLimit(AT_ONCE).map(batch, copy);
  return done;
}
