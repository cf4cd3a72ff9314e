// Writes a pulled version into a folder. Every file is verified first, and nothing that is there is overwritten.
import { constants } from 'node:fs';
import { chmod, copyFile, lstat, mkdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FileList } from '@/lib/core/api/registry';
import { HubError } from '@/lib/core/errors';
import { Faults } from '../faults';
import { digestOf, saltedHash } from './digest';
import { parentsOf, type BundleFile } from './files';
import { hashFile } from './folder';

const AGAIN = 'Nothing was written. Pull again, and tell the operator if it persists.';

/** The list must add up to the digest, and the files must be exactly those of the list that are not withheld. */
export function verifyFiles({ digest, salt, files: listed }: FileList, files: readonly BundleFile[]): void {
  const faults = new Faults('digest_mismatch');
  if (digestOf(listed) !== digest)
    faults.add({ message: `The list of files does not add up to ${digest}.`, fix: AGAIN });
  const received = new Map(files.map((file) => [file.path, file]));
  for (const { path, hash, hidden, executable } of listed.filter(({ withheld }) => !withheld)) {
    const file = received.get(path);
    received.delete(path);
    const actual = file && (hidden ? saltedHash(file.hash, salt ?? '') : file.hash);
    if (actual === hash && file?.executable === executable) continue;
    faults.add({ file: path, message: file ? 'It does not match its hash.' : 'It did not arrive.', fix: AGAIN });
  }
  for (const file of received.keys()) faults.add({ file, message: 'It is not part of this version.', fix: AGAIN });
  faults.refuseIfAny();
}

/** Whether the file is still to be written, or what stands in its way. */
async function stateOf(dir: string, { path, hash }: BundleFile): Promise<'absent' | 'same' | { blocker: string }> {
  for (const parent of parentsOf(path)) {
    const info = await lstat(join(dir, parent)).catch(() => null);
    if (!info) return 'absent';
    // Through a link, the file would land outside the folder.
    if (!info.isDirectory()) return { blocker: parent };
  }
  const info = await lstat(join(dir, path)).catch(() => null);
  if (!info) return 'absent';
  return info.isFile() && (await hashFile(join(dir, path))) === hash ? 'same' : { blocker: path };
}

export async function installFiles(dir: string, files: readonly BundleFile[]): Promise<void> {
  if ((await stat(dir).catch(() => null))?.isDirectory() === false) {
    throw new HubError('invalid_state', `${dir} is a file. Name a new or empty folder.`);
  }
  const absent: BundleFile[] = [];
  const blockers = new Set<string>();
  for (const file of files) {
    const state = await stateOf(dir, file);
    if (state === 'absent') absent.push(file);
    else if (state !== 'same') blockers.add(join(dir, state.blocker));
  }
  const faults = new Faults('invalid_state');
  const fix = 'Nothing was written. Move it away, or name an empty folder.';
  for (const file of blockers) faults.add({ file, message: 'It is there already, with other content.', fix });
  faults.refuseIfAny();

  for (const { path, location, executable } of absent) {
    const target = join(dir, path);
    await mkdir(dirname(target), { recursive: true });
    await copyFile(location, target, constants.COPYFILE_EXCL);
    const { mode } = await stat(target);
    if (executable) await chmod(target, mode | ((mode & 0o444) >> 2));
  }
}
