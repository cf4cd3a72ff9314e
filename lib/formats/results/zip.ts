// A zip archive's entries, stored, deflated or in zstd. None is unpacked past the size that it declares.
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { crc32, inflateRaw } from 'node:zlib';
import { decompress } from 'fzstd';
import yauzl from 'yauzl';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { HubError, messageOf } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import type { Place } from '../tables/row';
import { malformed, tooLarge, type ResultSource } from './result';

const METHODS = { stored: 0, deflate: 8, zstd: 93 };

export interface Zip {
  names: string[];
  has(name: string): boolean;
  placeOf(name: string): Place;
  read(name: string): Promise<Buffer>;
  close(): void;
}

/** Where the zstd frame that starts at `start` ends (RFC 8878, section 3.1). */
function frameEnd(packed: Buffer, start: number): number {
  if (packed.readUInt32LE(start) >>> 4 === 0x184d2a5) return start + 8 + packed.readUInt32LE(start + 4);
  const flags = packed.readUInt8(start + 4);
  const singleSegment = (flags >> 5) & 1;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  let at = start + 6 - singleSegment + dictionaryBytes + sizeBytes;
  for (let last = 0; !last;) {
    const header = packed.readUIntLE(at, 3);
    const repeatsOneByte = ((header >> 1) & 3) === 1;
    at += 3 + (repeatsOneByte ? 1 : header >> 3);
    last = header & 1;
  }
  return at + (flags & 4);
}

/**
 * Left to itself, fzstd allocates whatever a frame asks for. Given a buffer it stays inside it, but starts every frame
 * at its beginning and does not say how far it wrote. So frames go one by one, and JSON's lack of NUL shows their ends.
 */
function unzstd(packed: Buffer, size: number): Buffer {
  const text = Buffer.alloc(size);
  for (let start = 0, written = 0; start < packed.length && written !== -1; written = text.indexOf(0, written)) {
    const end = frameEnd(packed, start);
    decompress(packed.subarray(start, end), new Uint8Array(text.buffer, text.byteOffset + written, size - written));
    start = end;
  }
  return text;
}

async function unpack(zip: yauzl.ZipFile, entry: yauzl.Entry): Promise<Buffer> {
  const { compressionMethod: method, uncompressedSize: size } = entry;
  if (entry.isEncrypted()) throw new Error('it is encrypted');
  if (!Object.values(METHODS).includes(method)) throw new Error(`compression method ${method} is unknown`);
  const packed = await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false }));
  let bytes: Buffer = packed;
  if (method === METHODS.deflate) bytes = await promisify(inflateRaw)(packed, { maxOutputLength: size || 1 });
  if (method === METHODS.zstd) bytes = unzstd(packed, size);
  if (crc32(bytes) !== entry.crc32) throw new Error('its checksum is wrong');
  return bytes;
}

function damaged(place: Place, error: unknown): HubError {
  if (error instanceof HubError) return error;
  const message = `The archive is damaged or cut short (${excerpt(messageOf(error).replace(/\..*/s, ''), 100)}).`;
  return malformed({ ...place, message, fix: 'Copy it again, once its writer has finished.' });
}

/** Of entries with one name the last counts: Inspect appends a sample that it rewrites. */
async function listEntries(zip: yauzl.ZipFile, file: string): Promise<Map<string, yauzl.Entry>> {
  if (zip.entryCount > IMPORT_LIMITS.rows) {
    const message = `An archive can have ${formatCount(IMPORT_LIMITS.rows)} entries at most.`;
    throw HubError.of('too_large', [{ file, message, fix: 'Split the log.' }]);
  }
  const entries = new Map<string, yauzl.Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileNameRaw.toString(), entry);
  return entries;
}

export async function openZip({ name: file, path }: ResultSource): Promise<Zip> {
  // Names are only looked up, never used as paths, so a sample's id may hold ".." or a backslash.
  const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false }).catch((error: unknown) => {
    throw damaged({ file }, error);
  });
  const entries = await listEntries(zip, file).catch((error: unknown) => {
    zip.close();
    throw damaged({ file }, error);
  });
  const placeOf = (name: string): Place => ({ file, field: excerpt(name, 200) });
  let unpacked = 0;
  return {
    names: [...entries.keys()],
    has: (name) => entries.has(name),
    placeOf,
    close: () => zip.close(),
    async read(name) {
      const entry = entries.get(name);
      if (!entry) throw damaged(placeOf(name), new Error('the entry is missing'));
      const size = Math.max(entry.uncompressedSize, entry.compressedSize);
      if (size > IMPORT_LIMITS.sampleBytes) throw tooLarge(placeOf(name), 'One entry', IMPORT_LIMITS.sampleBytes);
      unpacked += size;
      if (unpacked > IMPORT_LIMITS.unpackedBytes) {
        throw tooLarge({ file }, 'Once unpacked, results', IMPORT_LIMITS.unpackedBytes);
      }
      return unpack(zip, entry).catch((error: unknown) => {
        throw damaged(placeOf(name), error);
      });
    },
  };
}
