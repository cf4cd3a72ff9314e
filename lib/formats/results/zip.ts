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

/** A last block that holds one NUL, uncompressed. */
const END_MARK = Buffer.from([0b1001, 0, 0, 0]);

/** The zstd frames of an entry (RFC 8878, section 3.1), each with END_MARK as one more block. */
function* markedFrames(packed: Buffer): Generator<Buffer> {
  for (let at = 0; at < packed.length;) {
    const start = at;
    const skippable = packed.readUInt32LE(start) >>> 4 === 0x184d2a5;
    if (skippable) {
      at += 8 + packed.readUInt32LE(start + 4);
      continue;
    }
    const flags = packed.readUInt8(start + 4);
    const singleSegment = (flags >> 5) & 1;
    const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
    const dictionaryBytes = (1 << (flags & 3)) >> 1;
    at += 6 - singleSegment + dictionaryBytes + sizeBytes;
    for (let last = 0; !last;) {
      const header = packed.readUIntLE(at, 3);
      const repeatsOneByte = ((header >> 1) & 3) === 1;
      last = header & 1;
      packed.writeUIntLE(header - last, at, 3);
      at += 3 + (repeatsOneByte ? 1 : header >> 3);
    }
    yield Buffer.concat([packed.subarray(start, at), END_MARK]);
    const checksumBytes = flags & 4;
    at += checksumBytes;
  }
}

/**
 * Left to itself, fzstd allocates whatever a frame asks for. Given a buffer it stays inside it, but starts every frame
 * at its beginning and does not say how far it wrote. So frames go one by one, each ending in a NUL, which JSON lacks.
 */
function unzstd(packed: Buffer, size: number): Buffer {
  const text = Buffer.alloc(size + 1);
  let written = 0;
  for (const frame of markedFrames(packed)) {
    decompress(frame, new Uint8Array(text.buffer, text.byteOffset + written, text.length - written));
    written = text.indexOf(0, written);
    if (written === -1) throw new Error('it is larger than it says');
  }
  return text.subarray(0, written);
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
