// The browser's side of the REST API. Pages change things only through it, so they can do nothing that the API cannot.
import {
  isRaw,
  operationUrl,
  type BodyInputOf,
  type Operation,
  type ParamsOf,
  type QueryOf,
  type ReplyOf,
} from '@/lib/core/api/operation';
import { errorReplySchema, HubError } from '@/lib/core/errors';
import { parseJson } from '@/lib/core/json';

type Query = Record<string, string | number | boolean | undefined>;

export interface ApiOptions<Op extends Operation> {
  params?: ParamsOf<Op>;
  query?: { [Name in keyof QueryOf<Op>]?: Query[string] };
  body?: BodyInputOf<Op>;
  /** The body of an operation that takes a raw one. */
  upload?: { contentType: string; data: Blob };
  signal?: AbortSignal;
}

/** Gives the parsed reply, or the Response of an operation with a raw one. Throws the hub's HubError. */
export async function callApi<Op extends Operation>(
  op: Op,
  { params, query, body, upload, signal }: ApiOptions<Op> = {},
): Promise<ReplyOf<Op>> {
  let response: Response;
  try {
    response = await fetch(operationUrl(op, params, query as Query | undefined), {
      method: op.method,
      headers: op.method === 'GET' ? {} : { 'content-type': upload?.contentType ?? 'application/json' },
      body: upload?.data ?? JSON.stringify(body),
      signal,
    });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new HubError('unavailable', 'Cannot reach the hub. Check your connection and try again.');
  }
  if (response.ok && isRaw(op.reply)) return response as ReplyOf<Op>;

  const isJson = response.headers.get('content-type')?.includes('json');
  const reply = isJson ? parseJson(await response.text()) : undefined;
  if (response.ok && isJson) return reply as ReplyOf<Op>;
  const refusal = errorReplySchema.safeParse(reply).data?.error;
  if (refusal) throw new HubError(refusal.code, refusal.message, refusal.problems);
  throw new HubError('unavailable', `The hub answered ${response.status}. Try again in a moment.`);
}
