// The store as a bucket, through the calls that every S3-compatible server has.
import { open as openFile } from 'node:fs/promises';
import { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import {
  CopyObjectCommand,
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import pLimit from 'p-limit';
import type { StoreSettings } from '../config';
import { bucketClient, SILENCE_MS } from './s3-client';
import { diagnosis, NotS3Reply, statusOf } from './s3-errors';
import { checkedKey, nullIfMissing, StoreError, type Store, type StoredFile } from './store';

/** S3 takes parts of 5 MiB or more, and 10,000 of them at most. */
const PART_BYTES = 8 * 2 ** 20;
const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 2;
const REMOVALS_AT_ONCE = 16;

export function s3Store(settings: StoreSettings & { ENVHUB_S3_BUCKET: string }): Store {
  const { ENVHUB_S3_BUCKET: Bucket, ENVHUB_S3_PREFIX: folder, ENVHUB_S3_ENDPOINT: endpoint } = settings;
  const { client, localTime } = bucketClient(settings);
  const prefix = folder ? `${checkedKey(folder)}/` : '';
  const place = `s3://${Bucket}${folder ? `/${folder}` : ''}${endpoint ? ` at ${new URL(endpoint).origin}` : ''}`;
  const at = (key: string): { Bucket: string; Key: string } => ({ Bucket, Key: prefix + checkedKey(key) });

  function failure(cause: unknown): StoreError {
    const { text, refusal } = diagnosis(cause);
    return Object.assign(new StoreError(`The bucket ${place} ${text}`, { cause }), { refusal });
  }

  function fail(cause: unknown): never {
    throw failure(cause);
  }

  function failAt(key: string): (cause: unknown) => never {
    return (cause) => {
      if (!(cause instanceof Error && ['NoSuchKey', 'NotFound'].includes(cause.name))) fail(cause);
      throw Object.assign(new Error(`The bucket ${place} has no file ${key}.`), { code: 'ENOENT' });
    };
  }

  async function* list(under?: string): AsyncGenerator<StoredFile> {
    const Prefix = under ? `${at(under).Key}/` : prefix;
    let token: string | undefined;
    try {
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
        const { Contents = [], IsTruncated: more, NextContinuationToken: next } = page;
        // The SDK reads any 200 as a page. A list that ended early would be taken for all there is.
        if (more === undefined || (more && (!next || next === token))) throw new NotS3Reply();
        for (const { Key, Size: size = 0, LastModified } of Contents) {
          // Consoles make a folder as an empty object.
          if (Key && !Key.endsWith('/'))
            yield { key: Key.slice(prefix.length), size, modifiedAt: localTime(LastModified) };
        }
        if (!more) return;
        token = next;
      }
    } catch (error) {
      fail(error);
    }
  }

  async function find(key: string): Promise<StoredFile | null> {
    const head = await client
      .send(new HeadObjectCommand(at(key)))
      .catch(async (error: unknown) => {
        // A reply to HEAD has no body to name its error, and one to GET has.
        if ([400, 403].includes(statusOf(error) ?? 0)) (await open(key, 1)).destroy();
        return failAt(key)(error);
      })
      .catch(nullIfMissing);
    return head && { key, size: head.ContentLength ?? 0, modifiedAt: localTime(head.LastModified) };
  }

  async function* bodyOf(body: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* body;
    } catch (error) {
      throw Object.assign(failure(error), { midway: true });
    }
  }

  async function open(key: string, bytes?: number): Promise<Readable> {
    const Range = bytes === undefined || bytes === Infinity ? undefined : `bytes=0-${bytes - 1}`;
    const reply = await client.send(new GetObjectCommand({ ...at(key), Range })).catch((error: unknown) =>
      // No range of an empty object can be satisfied.
      statusOf(error) === 416 ? null : failAt(key)(error),
    );
    const body = reply?.Body;
    if (!(body instanceof IncomingMessage)) return Readable.from([], { objectMode: false });
    // The SDK's own limit ends with the headers.
    if (!body.complete) body.setTimeout(SILENCE_MS, () => body.destroy(new Error('it stopped sending')));
    // A body that is never read would keep its connection from every other request.
    return Readable.from(bodyOf(body), { objectMode: false }).once('close', () => body.destroy());
  }

  async function keep(key: string, path: string): Promise<void> {
    const file = await openFile(path);
    try {
      const { size } = await file.stat();
      const partSize = Math.max(PART_BYTES, Math.ceil(size / MAX_PARTS));
      // Either way each request has a buffer, which can be sent again. A stream could not be.
      const Body = size <= partSize ? await file.readFile() : file.createReadStream({ autoClose: false });
      const params = { ...at(key), Body, ContentType: 'application/octet-stream' };
      await new Upload({ client, params, partSize, queueSize: PARTS_AT_ONCE }).done().catch(fail);
    } finally {
      await file.close();
    }
  }

  async function touch(key: string): Promise<boolean> {
    if (!(await find(key))) return false;
    const CopySource = `${Bucket}/${at(key).Key}`.split('/').map(encodeURIComponent).join('/');
    // An object may be copied onto itself only with new metadata.
    const Metadata = { touched: new Date().toISOString() };
    const copy = new CopyObjectCommand({ ...at(key), CopySource, MetadataDirective: 'REPLACE', Metadata });
    return (await client.send(copy).catch(failAt(key)).catch(nullIfMissing)) !== null;
  }

  async function remove(key: string): Promise<void> {
    await client
      .send(new DeleteObjectCommand(at(key)))
      .catch(failAt(key))
      .catch(nullIfMissing);
  }

  return {
    kind: 's3',
    place,
    list,
    find,
    open,
    keep,
    touch,
    remove,
    // One by one, since the call that removes many always carries a checksum.
    async removeFolder(under) {
      const keys: string[] = [];
      for await (const { key } of list(under)) keys.push(key);
      await pLimit(REMOVALS_AT_ONCE).map(keys, remove);
    },
    async create() {
      await client.send(new CreateBucketCommand({ Bucket })).catch((error: unknown) => {
        if (statusOf(error) !== 409) fail(error);
      });
    },
  };
}
