// A digest covers a list of file hashes, never an archive's bytes, so it does not depend on who packed it or when.
import { createHash, createHmac } from 'node:crypto';
import { canonicalJson } from '@/lib/core/json';
import { MANIFEST_FILE, type Manifest } from '@/lib/core/manifest';

export interface HashedFile {
  path: string;
  executable: boolean;
  /** SHA-256, in hexadecimal. */
  hash: string;
}

const PROSE = /^(readme|licen[cs]e|changelog|notice)(\.(md|markdown|txt|rst))?$/i;

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** By UTF-8 bytes, as `LC_ALL=C sort` does. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return Buffer.compare(Buffer.from(a.path), Buffer.from(b.path));
}

export function saltedHash(hash: string, salt: string): string {
  return createHmac('sha256', salt).update(hash).digest('hex');
}

/** Of the hashes as they are given: the caller salts those of hidden files. */
export function digestOf(files: readonly HashedFile[]): string {
  const lines = files
    .toSorted(byPath)
    .map(({ path, executable, hash }) => `${hash} ${executable ? 755 : 644} ${path}\n`);
  return `sha256:${sha256(lines.join(''))}`;
}

export function harnessHash({ harness }: Manifest): string {
  return sha256(canonicalJson(harness));
}

/** A script may import or read any file beside it, so all of those count, bar the ones that only describe. */
export function scoringHash({ scoring, dataset }: Manifest, files: readonly HashedFile[]): string {
  const unread = new Set([MANIFEST_FILE, ...Object.values(dataset.splits).map(({ file }) => file)]);
  const scripted = scoring.rubric.some(({ type }) => type === 'script');
  const code = scripted ? files.filter(({ path }) => !unread.has(path) && !PROSE.test(path)) : [];
  return sha256(canonicalJson({ scoring, code: digestOf(code) }));
}
