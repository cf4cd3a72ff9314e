// The replies that Amazon's documentation describes and SeaweedFS never gives, from a scripted server.
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, it } from 'vitest';
import { hubFailure, storeRefusal } from '@/lib/core/errors';
import { parseStoreSettings } from '@/lib/infra/config';
import { openStore, type Store } from '@/lib/infra/store';
import { checkStore } from '@/lib/launcher/storage';
import { listenOnLoopback } from '../support/loopback';

type Reply = [status: number, body?: string, headers?: Record<string, string>];
let answer: (request: IncomingMessage, body: Buffer) => Reply;
const server = createServer(async (request, response) => {
  const [status, body, headers] = answer(request, await buffer(request));
  response.writeHead(status, headers).end(body);
});
const origin = await listenOnLoopback(server);
const folder = mkdtempSync(join(tmpdir(), 'envhub-bucket-'));
afterAll(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

const settings = parseStoreSettings({
  ...{ ENVHUB_DATA_DIR: folder, ENVHUB_S3_BUCKET: 'b', ENVHUB_S3_ACCESS_KEY: 'a', ENVHUB_S3_SECRET_KEY: 's' },
  ENVHUB_S3_ENDPOINT: origin,
});
const error = (code: string) => `<Error><Code>${code}</Code><Message>So it says.</Message></Error>`;

function page(keys: string[], rest: string, modified = new Date()) {
  const files = keys.map(
    (key) => `<Contents><Key>${key}</Key><LastModified>${modified.toISOString()}</LastModified></Contents>`,
  );
  return `<ListBucketResult>${files.join('')}${rest}</ListBucketResult>`;
}
const LAST = '<IsTruncated>false</IsTruncated>';
const next = (token: string) =>
  `<IsTruncated>true</IsTruncated><NextContinuationToken>${token}</NextContinuationToken>`;

async function storeThat(answers: typeof answer) {
  answer = answers;
  return openStore(settings);
}

async function listed(files: Store) {
  const found = [];
  for await (const file of files.list()) found.push(file);
  return found;
}

function staged(size: number) {
  writeFileSync(join(folder, 'file'), Buffer.alloc(size, 'x'));
  return join(folder, 'file');
}

it('lists on past an empty page', async () => {
  const pages = [page(['a'], next('1')), page([], next('2')), page(['b'], LAST)];
  expect(await listed(await storeThat(() => [200, pages.shift()]))).toMatchObject([{ key: 'a' }, { key: 'b' }]);
});

it.each([
  ['no body', ''],
  ['a web page', '<html><body>Sign in</body></html>'],
  ['XML that breaks off', '<ListBucketResult><Contents><Key>a</Key></Contents><Cont'],
  ['more to come and no token', page(['a'], '<IsTruncated>true</IsTruncated>')],
  ['the same token for ever', page(['a'], next('1'))],
])('takes no list from a 200 with %s', async (_, body) => {
  await expect(listed(await storeThat(() => [200, body]))).rejects.toThrow('answered 200, and not as S3 does');
});

it("gives a file's age right although the server's clock is an hour behind", async () => {
  const [now, written] = [60, 70].map((minutes) => new Date(Date.now() - minutes * 60_000));
  const [file] = await listed(await storeThat(() => [200, page(['a'], LAST, written), { date: now.toUTCString() }]));
  expect(Math.round((Date.now() - file.modifiedAt.getTime()) / 60_000)).toBe(10);
});

it.each([
  [403, 'QuotaExceeded', 'full', 'is full'],
  [400, 'XMinioAdminBucketQuotaExceeded', 'full', 'is full'],
  [507, 'XMinioStorageFull', 'full', 'is full'],
  [403, 'AllAccessDisabled', 'denied', 'refused access (AllAccessDisabled: So it says.)'],
  [403, 'InvalidObjectState', 'denied', 'has archived a file'],
  [301, 'PermanentRedirect', 'denied', 'is in the region eu-west-1'],
  [400, 'IllegalLocationConstraintException', 'denied', 'is in the region eu-west-1'],
  [501, 'NotImplemented', 'denied', 'answered 501 (NotImplemented'],
  [307, 'TemporaryRedirect', undefined, 'redirected the request'],
  [409, 'OperationAborted', undefined, 'answered 409 (OperationAborted'],
  [400, 'ExpiredToken', undefined, 'answered 400 (ExpiredToken'],
])('reads %i %s as the refusal %s', async (status, code, refusal, text) => {
  const files = await storeThat(() => [status, error(code), { 'x-amz-bucket-region': 'eu-west-1' }]);
  const failure = await files.keep('a', staged(1)).catch((thrown) => thrown);
  expect(failure.message).toContain(text);
  expect(storeRefusal(new Error('Wrapped', { cause: failure }))).toBe(refusal);
  expect(hubFailure(failure).code).toBe(refusal === 'full' ? 'storage_full' : 'unavailable');
});

it('names a revoked key although a reply to HEAD cannot', async () => {
  const files = await storeThat(() => [403, error('InvalidAccessKeyId')]);
  await expect(files.find('a')).rejects.toThrow('Correct ENVHUB_S3_ACCESS_KEY');
});

it('refuses, before a hub starts on them, keys that get 403 for a missing file', async () => {
  let stored: string | undefined;
  answer = ({ method, url, headers }, body) => {
    if (url!.includes('list-type')) return [200, page([], LAST)];
    if (headers['x-amz-copy-source']) return [200, '<CopyObjectResult></CopyObjectResult>'];
    if (method === 'PUT' || method === 'DELETE') stored = String(body) || undefined;
    else if (!stored) return [403, error('AccessDenied')];
    return [200, method === 'GET' ? stored : ''];
  };
  await expect(checkStore(settings)).rejects.toThrow('may list');
});

it('sends the MD5 that Object Lock asks for, and takes no error inside a 200 for an upload that is whole', async () => {
  const seen: string[] = [];
  const files = await storeThat(({ method, url, headers }, body) => {
    seen.push(method!);
    if (method === 'POST' && url!.includes('uploadId')) return [200, `  \n  ${error('InternalError')}`];
    if (method === 'POST')
      return [200, '<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>'];
    const summed = headers['content-md5'] === createHash('md5').update(body).digest('base64');
    return summed || method === 'DELETE' ? [200, '', { etag: '"e"' }] : [400, error('InvalidRequest')];
  });
  await files.keep('empty', staged(0));
  await expect(files.keep('large', staged(8 * 2 ** 20 + 1))).rejects.toThrow('InternalError');
  expect(seen.join(' ')).toBe('PUT POST PUT PUT POST POST POST POST DELETE');
});
