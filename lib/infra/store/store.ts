// Where a hub keeps its files: a folder, or a bucket that several machines share. Both have the same keys.
import type { Readable } from 'node:stream';
import { codeOf, type StoreRefusal } from '@/lib/core/errors';

export interface StoredFile {
  /** `ab/HASH` for a blob, or a path under `drafts/`, `held/` or `images/`. */
  key: string;
  size: number;
  modifiedAt: Date;
}

/** A file appears whole or not at all. */
export interface Store {
  kind: 'disk' | 's3';
  /** The folder or the bucket, for an operator. It holds no secret. */
  place: string;
  /** Everything under a folder, or with none everything, in no set order. */
  list(folder?: string): AsyncIterable<StoredFile>;
  /** Null where there is none. */
  find(key: string): Promise<StoredFile | null>;
  /** With `bytes`, only that many from the start. Rejects as `isMissing` tells where there is none. */
  open(key: string, bytes?: number): Promise<Readable>;
  /** Stores the file at `path` durably, in place of any other. The disk's store moves it, so stage it first. */
  keep(key: string, path: string): Promise<void>;
  /** Makes now its time of change. False where there is none. */
  touch(key: string): Promise<boolean>;
  /** Removing what is not there is no error. */
  remove(key: string): Promise<void>;
  removeFolder(folder: string): Promise<void>;
  /** Makes the bucket, unless it exists. */
  create?(): Promise<void>;
}

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT';
}

/** For `catch`: null for a missing file, and any other failure goes on. */
export function nullIfMissing(error: unknown): null {
  if (isMissing(error)) return null;
  throw error;
}

/** No key leaves the store's folder. */
export function checkedKey(key: string): string {
  if (key.split('/').some((part) => /^\.{0,2}$|[\\\p{Cc}]/u.test(part))) {
    throw new Error(`${JSON.stringify(key)} is not the key of a stored file.`);
  }
  return key;
}

/** The bucket failed. It is never the fault of a request, and its message is for the operator. */
export class StoreError extends Error {
  readonly code = 'ESTORE';
  override readonly name = 'StoreError';
  /** A download had begun, and broke off. */
  midway = false;
  /** The file is there, with other bytes than its name says. */
  damaged = false;
  /** Where only the operator can mend it. */
  refusal: StoreRefusal | undefined;
}

/** By its code, since Next bundles the class more than once. */
export function isStoreError(error: unknown): error is StoreError {
  return codeOf(error) === 'ESTORE';
}
