// The CLI's side of the REST API.
import type { Readable } from 'node:stream';
import { readReply, sendPatiently, type CallInput } from '@/lib/core/api/call';
import { operationUrl, type Operation, type QueryValues, type ReplyOf } from '@/lib/core/api/operation';
import { PROGRESS_TYPE } from '@/lib/core/api/progress';
import { HubError, messageOf } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { readCredentials, type Credentials } from './credentials';

function announceWait(seconds: number): void {
  process.stderr.write(`The hub's rate limit is reached. Waiting ${plural(seconds, 'second')}.\n`);
}

/** A stream can be read only once, so an upload opens a new one each time that it is sent. */
export type Upload = Blob | (() => Readable | Promise<Readable>);

export type CallOptions<Op extends Operation> = CallInput<Op, Upload>;

/** Gives the parsed reply, or the Response of an operation with a raw one. Throws the hub's HubError. */
export async function call<Op extends Operation>(
  op: Op,
  { params, query, body, upload, onProgress }: CallOptions<Op> = {},
  { url, token }: Credentials = readCredentials(),
): Promise<ReplyOf<Op>> {
  const headers = new Headers();
  if (token) headers.set('authorization', `Bearer ${token}`);
  if (onProgress) headers.set('accept', PROGRESS_TYPE);
  if (upload ?? body) headers.set('content-type', upload?.contentType ?? 'application/json');
  const target = url + operationUrl(op, params, query as QueryValues | undefined);

  async function send(): Promise<Response> {
    const data = typeof upload?.data === 'function' ? await upload.data() : upload?.data;
    const init = { method: op.method, headers, body: data ?? JSON.stringify(body), duplex: 'half' };
    return fetch(target, init as RequestInit).catch((error: unknown) => {
      const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
      throw new HubError('unavailable', `Cannot reach the hub at ${url} (${cause}). Start it, or set ENVHUB_URL.`);
    });
  }

  const response = await sendPatiently(send, { longestSeconds: 60, onWait: announceWait });
  if (response.status === 401 && op.scope && !token) {
    throw new HubError('unauthenticated', `You are not logged in to ${url}. Run "envhub login", or set ENVHUB_TOKEN.`);
  }
  return readReply(
    op,
    response,
    `${url} answered ${response.status}, and not as a hub does. Check ENVHUB_URL.`,
    onProgress,
  );
}
