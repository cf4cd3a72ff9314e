// Unpacks an untrusted tar or zip archive. No name in it is ever used as a path here.
import { createReadStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { extract } from 'tar-stream';
import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { normalPath } from '@/lib/core/paths';
import { capped, foreignKind, gunzipped, headOf, peek, type Bytes } from '../bytes';
import { isAttributed } from '../faults';
import { LIMITS, sizeText } from '../limits';
import { isDocument, isZip, openZipArchive, zipNames, type ZipEntry } from '../zip';
import { collisions, fileCounter, isLitter, pathProblem, tooLarge, type BundleFile } from './files';
import { stageFile } from './stage';

const BLOCK = 512;
/** Headers and padding, which come on top of the files' own bytes. */
const OVERHEAD_BYTES = LIMITS.files * 8 * BLOCK;
const PACK_FIX = "Send a zip or tar archive of the environment's folder, or use `envhub push`.";

function refusal(problem: Problem): HubError {
  return HubError.of('invalid_archive', [problem]);
}

export function archiveTooLarge(): HubError {
  const message = `An archive can be ${sizeText(LIMITS.packedBytes)} at most.`;
  return HubError.of('too_large', [{ message, fix: 'Leave large files out, with .envhubignore.' }]);
}

function tooManyEntries(): HubError {
  const message = `An archive can have ${formatCount(LIMITS.entries)} entries at most.`;
  return HubError.of('too_large', [
    { message, fix: 'Leave out .git, node_modules and the like, or use `envhub push`.' },
  ]);
}

function cutShort(): HubError {
  return refusal({ message: 'The archive is damaged or cut short.', fix: 'Pack it and send it again.' });
}

function typeProblem(file: string, type: string | null): Problem {
  if (type === 'symlink' || type === 'link') {
    const fix = 'Put the file itself there, or pack with `tar --dereference --hard-dereference`.';
    return { file, message: 'It is a link, and an environment holds only files.', fix };
  }
  return {
    file,
    message: `It is a ${type ?? 'special entry'}, and an environment holds only files.`,
    fix: 'Leave it out.',
  };
}

/** The rules for an archive's entries. It gives the path of a file to keep, and null for an entry to skip. */
function entryChecker(): (name: string, type: string | null, size: number) => string | null {
  const count = fileCounter();
  let seen = 0;
  return (name, type, size) => {
    const path = normalPath(name);
    const unsafe = path === '' && type === 'directory' ? null : pathProblem(path);
    if (unsafe) throw refusal(unsafe);
    if (size > LIMITS.unpackedBytes) throw tooLarge(path);
    if (++seen > LIMITS.entries) throw tooManyEntries();
    if (type === 'directory' || isLitter(path)) return null;
    if (type !== 'file' && type !== 'contiguous-file') throw refusal(typeProblem(path, type));
    count(path, size);
    return path;
  };
}

async function* contentOf(entry: AsyncIterable<unknown>): Bytes {
  for await (const chunk of entry) if (chunk instanceof Uint8Array) yield chunk;
}

async function readTar(tar: Bytes, staging: string): Promise<BundleFile[]> {
  const entries = extract();
  const source = Readable.from(tar, { objectMode: false });
  let received = 0;
  source.on('data', (chunk: Buffer) => {
    received += chunk.length;
    if (!entries.write(chunk)) source.pause();
  });
  source.on('end', () => entries.end(null)).on('error', (error) => entries.destroy(error));
  entries.on('drain', () => source.resume());

  const files: BundleFile[] = [];
  const check = entryChecker();
  let end = 0;
  try {
    for await (const entry of entries) {
      const { name, type, size, mode } = entry.header;
      end = entry.offset + BLOCK + (type === 'directory' ? 0 : Math.ceil(size / BLOCK) * BLOCK);
      const path = check(name, type, size);
      if (path === null) entry.resume();
      else files.push(await stageFile(staging, path, contentOf(entry), (mode & 0o100) !== 0));
    }
  } finally {
    source.destroy();
  }
  // A plain tar that is cut between two files lacks only its closing blocks.
  if (received < end + BLOCK) throw cutShort();
  return files;
}

function zipType({ name, mode }: ZipEntry): string | null {
  if (/[\\/]$/.test(name)) return 'directory';
  const types: Record<number, string> = { 0: 'file', 0o10: 'file', 0o04: 'directory', 0o12: 'symlink' };
  return types[mode >> 12] ?? null;
}

async function readZip(location: string, staging: string): Promise<BundleFile[]> {
  const zip = await openZipArchive(location);
  try {
    if (zip.count > LIMITS.entries) throw tooManyEntries();
    // Every entry is checked before any is unpacked, so a bomb is refused at once.
    const check = entryChecker();
    const kept: { path: string; entry: ZipEntry }[] = [];
    for await (const entry of zip.entries()) {
      const path = check(entry.name, zipType(entry), entry.size);
      if (path === null) continue;
      if (!entry.readable) {
        const message = entry.encrypted ? 'It is protected by a password.' : 'Its compression method is not supported.';
        throw refusal({ file: path, message, fix: 'Zip it again with no password, and the usual method (deflate).' });
      }
      kept.push({ path, entry });
    }
    const files: BundleFile[] = [];
    for (const { path, entry } of kept)
      files.push(await stageFile(staging, path, entry.open(), (entry.mode & 0o100) !== 0));
    return files;
  } finally {
    zip.close();
  }
}

/** `tar czf x.tgz folder/`, like zipping a folder, puts everything under the folder's path. */
function withoutWrapper(files: BundleFile[]): BundleFile[] {
  const [wrapper = /^[^/]+\//.exec(files[0]?.path ?? '')?.[0]] = files
    .filter(({ path }) => `/${path}`.endsWith(`/${MANIFEST_FILE}`))
    .map(({ path }) => path.slice(0, -MANIFEST_FILE.length))
    .sort((a, b) => a.length - b.length);
  if (!wrapper || !files.every(({ path }) => path.startsWith(wrapper))) return files;
  return files.map((file) => ({ ...file, path: file.path.slice(wrapper.length) }));
}

function isTar(head: Buffer): boolean {
  return head.toString('latin1', 257, 263) === 'ustar\0' || head.toString('latin1', 257, 265) === 'ustar  \0';
}

async function readArchive(unpacked: Bytes, staging: string): Promise<BundleFile[]> {
  const { head, all } = await peek(unpacked, BLOCK);
  if (isTar(head) || (head.length >= BLOCK && head.every((byte) => byte === 0))) return readTar(all, staging);
  if (!isZip(head)) {
    const kind = head.length === 0 ? 'empty' : (foreignKind(head) ?? 'not a tar or zip archive');
    throw refusal({ message: `The upload is ${kind}.`, fix: PACK_FIX });
  }
  // A zip archive is read from its end, so it has to be on disk.
  const { location } = await stageFile(staging, '', all);
  try {
    if (isDocument(await zipNames(location))) {
      throw refusal({ message: `The upload is a workbook or a document, with no ${MANIFEST_FILE}.`, fix: PACK_FIX });
    }
    return await readZip(location, staging);
  } finally {
    await rm(location);
  }
}

/** Stages the files of a zip, a tar or a gzipped tar in `staging`, which the caller removes. */
export async function unpackArchive(
  archive: Bytes,
  staging: string,
  packedBytes: number = LIMITS.packedBytes,
): Promise<BundleFile[]> {
  const unpacked = gunzipped(capped(archive, packedBytes, archiveTooLarge));
  let files: BundleFile[];
  try {
    const limit = LIMITS.unpackedBytes + OVERHEAD_BYTES;
    files = withoutWrapper(
      await readArchive(
        capped(unpacked, limit, () => tooLarge('the archive')),
        staging,
      ),
    );
  } catch (error) {
    if (isAttributed(error)) throw error;
    throw cutShort();
  }
  const problems = collisions(files);
  if (problems.length > 0) throw HubError.of('invalid_archive', problems);
  return files;
}

/** The files of an archive, or else the file itself. A workbook and a gzipped table are not archives. */
export async function unpackIfArchive(file: BundleFile, staging: string): Promise<BundleFile[]> {
  const open = (): Bytes => createReadStream(file.location);
  // Damage is reported by whatever reads the file next.
  const head = await headOf(gunzipped(open()), BLOCK).catch(() => Buffer.alloc(0));
  const zipped = isZip(head) && !/\.xls[xm](\.gz)?$/i.test(file.path) && !isDocument(await zipNames(file.location));
  return zipped || isTar(head) ? unpackArchive(open(), staging) : [file];
}
