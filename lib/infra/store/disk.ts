// The store as a folder, which is the default.
import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '@/lib/core/errors';
import { checkedKey, nullIfMissing, type Store, type StoredFile } from './store';

/** Folders beside the stored files that belong to one machine. */
export const STAGING = 'staging';
export const CACHE = 'cache';
/** What some network and shared file systems answer. */
const CANNOT_FLUSH_FOLDERS = ['EINVAL', 'ENOTSUP'];

async function flush(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  await file.sync().finally(() => file.close());
}

export async function moveIn(staged: string, path: string): Promise<void> {
  await flush(staged, 'r+');
  await mkdir(dirname(path), { recursive: true });
  await rename(staged, path);
}

export function diskStore(root: string): Store {
  const pathOf = (key: string): string => join(/* turbopackIgnore: true */ root, checkedKey(key));

  async function find(key: string): Promise<StoredFile | null> {
    const info = await stat(pathOf(key)).catch(nullIfMissing);
    return info && { key, size: info.size, modifiedAt: info.mtime };
  }

  async function* list(folder?: string): AsyncGenerator<StoredFile> {
    const found = await readdir(folder ? pathOf(folder) : root, { withFileTypes: true }).catch(nullIfMissing);
    const entries = (found ?? []).filter(({ name }) => folder || (name !== STAGING && name !== CACHE));
    const keyOf = ({ name }: { name: string }): string => (folder ? `${folder}/${name}` : name);
    const files = await Promise.all(entries.filter((entry) => entry.isFile()).map((entry) => find(keyOf(entry))));
    yield* files.filter((file) => file !== null);
    for (const entry of entries) if (!entry.isFile()) yield* list(keyOf(entry));
  }

  async function copyIn(from: string, path: string): Promise<void> {
    const copy = pathOf(`${STAGING}/${randomUUID()}`);
    try {
      await mkdir(dirname(copy), { recursive: true });
      await copyFile(from, copy);
      await moveIn(copy, path);
    } finally {
      await rm(copy, { force: true });
    }
  }

  return {
    kind: 'disk',
    place: root,
    list,
    find,
    open: async (key, bytes = Infinity) => (await open(pathOf(key))).createReadStream({ end: bytes - 1 }),
    async keep(key, path) {
      await moveIn(path, pathOf(key)).catch((error: unknown) => {
        if (codeOf(error) === 'EXDEV') return copyIn(path, pathOf(key));
        throw error;
      });
      // Until its folder is on the disk too, a power cut could take its name and leave the row that needs it.
      await flush(dirname(pathOf(key)), 'r').catch((error: unknown) => {
        if (!CANNOT_FLUSH_FOLDERS.includes(codeOf(error) ?? '')) nullIfMissing(error);
      });
    },
    touch: async (key) => (await utimes(pathOf(key), new Date(), new Date()).catch(nullIfMissing)) !== null,
    remove: async (key) => rm(pathOf(key), { force: true }),
    removeFolder: async (folder) => rm(pathOf(folder), { recursive: true, force: true }),
  };
}
