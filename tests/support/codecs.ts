// Parquet's codecs, for the writer. Node 20 has no zstd or LZ4, so those two store their input in the format's own wrapping.
import { brotliCompressSync, gzipSync } from 'node:zlib';

/** One block that is all literals. */
function lz4(bytes: Uint8Array) {
  const more = bytes.length - 15;
  const length = more < 0 ? [bytes.length << 4] : [0xf0, ...Array(Math.floor(more / 255)).fill(255), more % 255];
  return Buffer.concat([Buffer.from(length), bytes]);
}

/** One frame with one raw block, of 128 KB at most. */
function zstd(bytes: Uint8Array) {
  const head = Buffer.from('28b52ffda000000000000000', 'hex');
  head.writeUInt32LE(bytes.length, 5);
  head.writeUIntLE((bytes.length << 3) | 1, 9, 3);
  return Buffer.concat([head, bytes]);
}

export const COMPRESSORS = {
  GZIP: (bytes: Uint8Array) => gzipSync(bytes),
  BROTLI: (bytes: Uint8Array) => brotliCompressSync(bytes),
  LZ4_RAW: lz4,
  ZSTD: zstd,
};
