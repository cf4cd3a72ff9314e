// The CLI's side of the REST API.
import type { Readable } from 'node:stream';
import {
  isRaw,
  operationUrl,
  type BodyInputOf,
  type Operation,
  type ParamsOf,
  type QueryOf,
  type ReplyOf,
} from '@/lib/core/api/operation';
import { errorReplySchema, HubError, messageOf } from '@/lib/core/errors';
import { parseJson } from '@/lib/core/json';
import { readCredentials, type Credentials } from './credentials';

type Query = Record<string, string | number | boolean | undefined>;

export interface CallOptions<Op extends Operation> {
  params?: ParamsOf<Op>;
  query?: { [Name in keyof QueryOf<Op>]?: Query[string] };
  body?: BodyInputOf<Op>;
  /** The body of an operation that takes a raw one. */
  upload?: { contentType: string; data: Readable };
}

/** Gives the parsed reply, or the Response of an operation with a raw one. Throws the hub's HubError. */
export async function call<Op extends Operation>(
  op: Op,
  { params, query, body, upload }: CallOptions<Op> = {},
  { url, token }: Credentials = readCredentials(),
): Promise<ReplyOf<Op>> {
  const headers = new Headers();
  if (token) headers.set('authorization', `Bearer ${token}`);
  if (upload ?? body) headers.set('content-type', upload?.contentType ?? 'application/json');
  const init = { method: op.method, headers, body: upload?.data ?? JSON.stringify(body), duplex: 'half' };

  let response: Response;
  try {
    response = await fetch(url + operationUrl(op, params, query as Query | undefined), init as RequestInit);
  } catch (error) {
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    throw new HubError('unavailable', `Cannot reach the hub at ${url} (${cause}). Start it, or set ENVHUB_URL.`);
  }
  if (response.ok && isRaw(op.reply)) return response as ReplyOf<Op>;

  const isJson = response.headers.get('content-type')?.includes('json');
  const reply = isJson ? parseJson(await response.text()) : undefined;
  if (response.ok && isJson) return reply as ReplyOf<Op>;
  const refusal = errorReplySchema.safeParse(reply).data?.error;
  if (refusal?.code === 'unauthenticated' && op.scope && !token) {
    throw new HubError('unauthenticated', `You are not logged in to ${url}. Run "envhub login", or set ENVHUB_TOKEN.`);
  }
  if (refusal) throw new HubError(refusal.code, refusal.message, refusal.problems);
  throw new HubError('unavailable', `${url} answered ${response.status}, and not as a hub does. Check ENVHUB_URL.`);
}
