// A model as the engine calls it: every call is reserved, billed and recorded, and passing faults are retried.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  costOf,
  ModelError,
  uncachedCost,
  type ModelClient,
  type ModelReply,
  type ModelRequest,
  type Price,
} from '@/lib/core/model';
import { RolloutError, RunPause } from '@/lib/core/outcome';
import { imagesOf, type ModelRole, type Usage } from '@/lib/core/transcript';
import { afterAwake, awakeMs } from './clock';
import type { Journal } from './journal';

const TRIES = 6;
/** A provider that says when to come back is worth more patience. */
const TRIES_WHEN_TOLD_TO_WAIT = 12;
const LONGEST_WAIT_MS = 15 * 60_000;
/** What a chat template and tool instructions can add to a request. */
const TEMPLATE_TOKENS = 512;
/** A picture is billed by its pixels, however few its bytes. gpt-4o-mini counts the most: up to 48,169. */
const PICTURE_TOKENS = 50_000;

export interface Budget {
  /** Holds this much for the next call, waiting for room if need be. Throws a RunPause when there will be none. */
  reserve(usd: number): Promise<void>;
  /** Lets go of the hold. Null: the call may have been billed without our learning how much. */
  settle(costUsd: number | null): void;
}

export interface MeterOptions {
  client: ModelClient;
  role: ModelRole;
  price: Price | null;
  budget: Budget | null;
  journal: Journal;
  /** The first wait after a failure. It doubles each time. */
  backoffMs: number;
  /** Told why the call waits, and null once it goes on. */
  onWait(reason: string | null): void;
  signal: AbortSignal;
}

/** The cases other than a reply are the agent's own doing, and so are scored. */
export type CallResult =
  | ({ kind: 'reply'; ms: number } & ModelReply)
  | { kind: 'time_limit' | 'refused' }
  | { kind: 'context_limit'; roomTokens: number | undefined };

/** Throws a RolloutError when retries run out, and a RunPause on a fault that only the owner can mend. */
export type MeteredModel = (request: ModelRequest, msLeft: number) => Promise<CallResult>;

/** No tokenizer makes more tokens than bytes. */
export function worstCaseCost(
  { messages, tools, sampling }: ModelRequest,
  price: Price,
  pictureTokens = PICTURE_TOKENS,
): number {
  const ofPictures = messages.flatMap(imagesOf).length * pictureTokens;
  const inputTokens = Buffer.byteLength(JSON.stringify([messages, tools])) + ofPictures + TEMPLATE_TOKENS;
  const input = Math.max(price.input, price.cacheWrite ?? 0);
  return uncachedCost({ inputTokens, outputTokens: sampling.maxTokens ?? 0 }, { ...price, input });
}

function bill({ role, price, budget, journal }: MeterOptions, usage: Usage | null): void {
  const costUsd = usage && price && costOf(usage, price);
  journal.append({ type: 'call', role, usage, costUsd });
  budget?.settle(costUsd);
}

/** Most calls have no time limit, and so need no signal of their own, which is dear to make. */
function withDeadline(signal: AbortSignal, ms: number): { signal: AbortSignal; release?: () => void } {
  if (!Number.isFinite(ms)) return { signal };
  const call = new AbortController();
  const passOn = (): void => call.abort(signal.reason);
  signal.addEventListener('abort', passOn);
  const callOff = afterAwake(ms, () => call.abort());
  return {
    signal: call.signal,
    release() {
      callOff();
      signal.removeEventListener('abort', passOn);
    },
  };
}

async function callOnce(options: MeterOptions, request: ModelRequest, msLeft: number): Promise<CallResult> {
  const { client, price, budget, signal } = options;
  const used = await client.pace?.turn(request, signal, (reason) => options.onWait(reason));
  if (price) await budget?.reserve(worstCaseCost(request, price, client.pictureTokens));
  signal.throwIfAborted();

  const call = withDeadline(signal, msLeft);
  const started = awakeMs();
  try {
    const reply = await client.complete(request, call.signal);
    bill(options, reply.usage);
    if (reply.usage) used?.(reply.usage);
    return { kind: 'reply', ...reply, ms: awakeMs() - started };
  } catch (error) {
    const failure = error instanceof ModelError && !call.signal.aborted ? error.failure : null;
    if (error instanceof ModelError && error.usage) bill(options, error.usage);
    else budget?.settle(failure === null || (failure.kind === 'transient' && failure.maybeBilled) ? null : 0);
    signal.throwIfAborted();
    if (call.signal.aborted) return { kind: 'time_limit' };
    if (failure?.kind === 'context') return { kind: 'context_limit', roomTokens: failure.roomTokens };
    if (failure?.kind === 'refused') return { kind: 'refused' };
    throw error;
  } finally {
    call.release?.();
  }
}

/** Gives the wait before the next try, or throws what the failure comes to. */
function waitAfter(error: ModelError, tries: number, { client, role, backoffMs }: MeterOptions): number {
  const { failure } = error;
  const cause = role === 'judge' ? `The judge failed. ${error.message}` : error.message;
  if (failure.kind === 'fatal') throw new RunPause(failure.reason, cause);
  const toldMs = failure.kind === 'transient' ? failure.retryAfterMs : null;
  if (toldMs !== null && toldMs > LONGEST_WAIT_MS) {
    throw new RunPause(
      'quota_spent',
      `The provider asks for a wait of ${Math.ceil(toldMs / 60_000)} minutes. ${cause}`,
    );
  }
  if (toldMs) client.pace?.hold(toldMs);
  if (tries >= (toldMs === null ? TRIES : TRIES_WHEN_TOLD_TO_WAIT)) {
    throw new RolloutError(role === 'judge' ? 'environment' : 'provider', `${cause} (tried ${tries} times)`);
  }
  // Jitter keeps rollouts that failed together from coming back together.
  const backoff = backoffMs * 2 ** (Math.min(tries, TRIES - 1) - 1) * (0.5 + Math.random() / 2);
  return Math.ceil(toldMs === null ? backoff : toldMs + backoff / 4);
}

export function meteredModel(options: MeterOptions): MeteredModel {
  const { role, journal, onWait, signal } = options;
  return async (request, msLeft) => {
    for (let tries = 1; ; tries += 1) {
      try {
        return await callOnce(options, request, msLeft);
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const waitMs = waitAfter(error, tries, options);
        journal.append({ type: 'retry', role, cause: error.message, waitMs });
        onWait(`Waiting to call the ${role === 'judge' ? 'judge' : 'model'} again. ${error.message}`);
        await sleep(waitMs, undefined, { signal });
        onWait(null);
      }
    }
  };
}
