// Where what the hub sends goes: an archive into a folder, and anything else into a file or to standard output.
import { createWriteStream } from 'node:fs';
import { mkdtemp, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { HubError, messageOf } from '@/lib/core/errors';
import type { BundleFile } from '@/lib/formats/bundle/files';
import { bodyBytes } from '@/lib/formats/bytes';
import { print, printable, wantsJson } from './output';

/** Gives their paths. Nothing is written if `verify` throws. */
export async function downloadInto(
  dir: string,
  response: Response,
  verify?: (files: BundleFile[]) => void,
): Promise<string[]> {
  const { installFiles } = await import('@/lib/formats/bundle/install');
  const { unpackArchive } = await import('@/lib/formats/bundle/unpack');
  const staging = await mkdtemp(join(tmpdir(), 'envhub-pull-'));
  try {
    // The hub may compress less than the author did, so only the unpacked size is limited.
    const files = await unpackArchive(bodyBytes(response), staging, Infinity);
    verify?.(files);
    await installFiles(dir, files);
    return files.map(({ path }) => path);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** A download that breaks off must not leave what looks like a whole file. */
export async function save(response: Response, file: string): Promise<void> {
  // A device or a pipe, such as /dev/stdout, is written to and never replaced.
  const direct = (await stat(file).catch(() => null))?.isFile() === false;
  const written = direct ? file : `${file}.${process.pid}.part`;
  try {
    await pipeline(bodyBytes(response), createWriteStream(written));
    if (!direct) await rename(written, file);
  } catch (error) {
    if (!direct) await rm(written, { force: true });
    throw new HubError('invalid_request', `${file} was not written: ${messageOf(error)}`);
  }
}

/** To the file that --output names, or else to standard output. `facts` go into what --json prints of the file. */
export async function writeDownload(command: Command, download: () => Promise<Response>, facts = {}): Promise<void> {
  const { output } = command.opts<{ output?: string }>();
  if (!output && wantsJson(command)) {
    throw new HubError('invalid_request', 'This is not one JSON value. Leave --json out, or add --output FILE.');
  }
  const response = await download();
  if (output) {
    await save(response, output);
    print(command, { file: output, ...facts }, () => `Wrote ${output}.`);
  } else if (process.stdout.isTTY) process.stdout.write(printable((await response.text()).replaceAll('\r\n', '\n')));
  else await pipeline(bodyBytes(response), process.stdout, { end: false });
}
