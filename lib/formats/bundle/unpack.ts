// Unpacks an untrusted tar archive. No name in it is ever used as a path here: files are staged under numbers.
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar-stream';
import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { normalPath } from '@/lib/core/paths';
import { capped, foreignKind, gunzipped, peek, type Bytes } from '../bytes';
import { LIMITS, sizeText } from '../limits';
import { collisions, fileCounter, isLitter, pathProblem, tooLarge, type BundleFile } from './files';

const BLOCK = 512;
/** Headers and padding, which come on top of the files' own bytes. */
const OVERHEAD_BYTES = LIMITS.files * 8 * BLOCK;
const PACK_FIX = 'Make it with `tar czf environment.tgz -C FOLDER .`, or use `envhub push`.';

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

async function stage(content: Bytes, location: string): Promise<string> {
  const hash = createHash('sha256');
  async function* hashed(): Bytes {
    for await (const chunk of content) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed(), createWriteStream(location, { flags: 'wx' }));
  return hash.digest('hex');
}

async function* contentOf(entry: AsyncIterable<unknown>): Bytes {
  for await (const chunk of entry) if (chunk instanceof Uint8Array) yield chunk;
}

async function readEntries(tar: Bytes, staging: string): Promise<BundleFile[]> {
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
  const count = fileCounter();
  let seen = 0;
  let end = 0;
  try {
    for await (const entry of entries) {
      const { name, type, size, mode } = entry.header;
      const path = normalPath(name);
      end = entry.offset + BLOCK + (type === 'directory' ? 0 : Math.ceil(size / BLOCK) * BLOCK);
      const unsafe = path === '' && type === 'directory' ? null : pathProblem(path);
      if (unsafe) throw refusal(unsafe);
      if (size > LIMITS.unpackedBytes) throw tooLarge(path);
      if (++seen > LIMITS.entries) throw tooManyEntries();
      if (type === 'directory' || isLitter(path)) {
        entry.resume();
        continue;
      }
      if (type !== 'file' && type !== 'contiguous-file') throw refusal(typeProblem(path, type));
      count(path, size);
      const location = join(staging, String(files.length));
      files.push({
        path,
        size,
        executable: (mode & 0o100) !== 0,
        location,
        hash: await stage(contentOf(entry), location),
      });
    }
  } finally {
    source.destroy();
  }
  // A plain tar that is cut between two files lacks only its closing blocks.
  if (received < end + BLOCK) throw cutShort();
  return files;
}

/** `tar czf x.tgz folder/` puts everything under the folder's path. */
function withoutWrapper(files: BundleFile[]): BundleFile[] {
  const [wrapper] = files
    .filter(({ path }) => `/${path}`.endsWith(`/${MANIFEST_FILE}`))
    .map(({ path }) => path.slice(0, -MANIFEST_FILE.length))
    .sort((a, b) => a.length - b.length);
  if (!wrapper || !files.every(({ path }) => path.startsWith(wrapper))) return files;
  return files.map((file) => ({ ...file, path: file.path.slice(wrapper.length) }));
}

/** Stages the files of a tar or a gzipped tar in `staging`, which the caller removes. */
export async function unpackArchive(
  archive: Bytes,
  staging: string,
  packedBytes: number = LIMITS.packedBytes,
): Promise<BundleFile[]> {
  const unpacked = gunzipped(capped(archive, packedBytes, archiveTooLarge));
  let files: BundleFile[];
  try {
    const { head, all } = await peek(
      capped(unpacked, LIMITS.unpackedBytes + OVERHEAD_BYTES, () => tooLarge('the archive')),
      BLOCK,
    );
    if (head.toString('latin1', 257, 262) !== 'ustar' && !(head.length >= BLOCK && head.every((byte) => byte === 0))) {
      const kind = head.length === 0 ? 'empty' : (foreignKind(head) ?? 'not a tar archive');
      throw refusal({ message: `The upload is ${kind}.`, fix: PACK_FIX });
    }
    files = withoutWrapper(await readEntries(all, staging));
  } catch (error) {
    // Errors of the disk have a system call, and are the hub's fault rather than the archive's.
    if (error instanceof HubError || (error instanceof Error && 'syscall' in error)) throw error;
    throw cutShort();
  }
  const problems = collisions(files);
  if (problems.length > 0) throw HubError.of('invalid_archive', problems);
  return files;
}
