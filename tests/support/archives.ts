import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pack, type Header } from 'tar-stream';
import { HubError } from '@/lib/core/errors';

export type Entry = Partial<Header> & { name: string; content?: string };

/** A plain tar of exactly these entries, however wrong they are. */
export function tarOf(entries: Entry[]): Promise<Buffer> {
  const tar = pack();
  for (const { content = '', ...header } of entries) tar.entry(header, content);
  tar.finalize();
  return buffer(Readable.from(tar));
}

export function streamOf(bytes: Buffer, chunkSize = 65_536): Readable {
  const count = Math.ceil(bytes.length / chunkSize);
  return Readable.from(Array.from({ length: count }, (_, at) => bytes.subarray(at * chunkSize, (at + 1) * chunkSize)));
}

/** The HubError that the work ends in. */
export async function refusalOf(work: Promise<unknown> | (() => unknown)): Promise<HubError> {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    if (error instanceof HubError) return error;
    throw error;
  }
  throw new Error('It was accepted, and should have been refused.');
}
