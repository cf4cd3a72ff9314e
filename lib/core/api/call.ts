// What the CLI's client and the browser's have in common.
import { errorIn, HubError } from '../errors';
import { tryExactJson } from '../json';
import {
  isRaw,
  type BodyInputOf,
  type Operation,
  type ParamsOf,
  type QueryOf,
  type QueryValues,
  type ReplyOf,
} from './operation';
import { followProgress, PROGRESS_TYPE, type OnProgress } from './progress';

export interface CallInput<Op extends Operation, Data> {
  params?: ParamsOf<Op>;
  query?: { [Name in keyof QueryOf<Op>]?: QueryValues[string] };
  body?: BodyInputOf<Op>;
  /** The body of an operation that takes a raw one. */
  upload?: { contentType: string; data: Data };
  /** Told how far a slow operation is. Others never call it. */
  onProgress?: OnProgress;
}

const RETRIES = 3;
const CUT_OFF = "The hub's answer was cut off or garbled on its way.";

export interface Patience {
  /** A longer wait is left to the caller, who is told of it by the error. */
  longestSeconds: number;
  onWait?(seconds: number): void;
}

/** Sends again when a rate limit says so. What such a limit refuses has changed nothing. */
export async function sendPatiently(send: () => Promise<Response>, patience: Patience): Promise<Response> {
  for (let retries = 0; ; retries++) {
    const response = await send();
    const seconds = response.status === 429 ? Number(response.headers.get('retry-after')) : 0;
    if (!(seconds > 0 && seconds <= patience.longestSeconds) || retries === RETRIES) return response;
    await response.body?.cancel();
    patience.onWait?.(seconds);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

/**
 * Gives the parsed reply, or the Response of an operation with a raw one. Throws the hub's HubError, or one with the
 * message `strange` when the answer is not a hub's.
 */
export async function readReply<Op extends Operation>(
  op: Op,
  response: Response,
  strange: string,
  onProgress?: OnProgress,
): Promise<ReplyOf<Op>> {
  if (response.ok && isRaw(op.reply)) return response as ReplyOf<Op>;
  if (response.headers.get('content-type') === PROGRESS_TYPE) {
    return (await followProgress(response, onProgress)) as ReplyOf<Op>;
  }
  const isJson = response.headers.get('content-type')?.includes('json');
  const reply = isJson ? tryExactJson(await response.text().catch(() => '')) : undefined;
  if (response.ok && reply !== undefined) return reply as ReplyOf<Op>;
  throw errorIn(reply) ?? new HubError('unavailable', response.ok && isJson ? CUT_OFF : strange);
}
