// What the engine needs from a model provider. Retries, budgets and limits are the engine's, never a client's.
import { z } from 'zod';
import type { PauseReason } from './outcome';
import type { AssistantMessage, Message, Usage } from './transcript';

export const providerSchema = z.enum(['openai', 'anthropic']).describe('The wire protocol.');
export type Provider = z.infer<typeof providerSchema>;

export const endpointSchema = z.object({ provider: providerSchema, baseUrl: z.string(), model: z.string() });
export type Endpoint = z.infer<typeof endpointSchema>;

const perMillion = z.number().min(0).max(1e9);
export const priceSchema = z
  .strictObject({
    input: perMillion,
    output: perMillion,
    cachedInput: perMillion.optional().describe("Input read from the provider's cache. Default: the input price."),
    cacheWrite: perMillion.optional().describe('Input written to it. Without this, such a call has an unknown cost.'),
  })
  .describe('US dollars per million tokens.');
export type Price = z.infer<typeof priceSchema>;

const perMinute = z.int().min(1, 'Use 1 or more.').max(1e12).optional();
export const rateLimitSchema = z
  .strictObject({ requestsPerMinute: perMinute, tokensPerMinute: perMinute.describe('Input and output together.') })
  .describe('What the provider allows this key on this model. All runs and workers together stay within it.');
export type RateLimit = z.infer<typeof rateLimitSchema>;

export const samplingSchema = z
  .strictObject({
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().min(0).max(1).optional(),
    maxTokens: z.int().min(1).max(10_000_000).optional().describe('Output tokens of one reply.'),
    reasoningEffort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
    seed: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .optional()
      .describe('Each trial gets its own seed, derived from this one.'),
  })
  .describe("What is left out is left to the provider's default.");
export type Sampling = z.infer<typeof samplingSchema>;

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type object. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  messages: readonly Message[];
  /** The bytes of the messages' pictures as base64, by hash. One that is missing goes as a note. */
  images?: ReadonlyMap<string, string> | undefined;
  tools: readonly ToolSpec[];
  sampling: Sampling;
  /** Asks for the reply's token ids and log-probabilities too. */
  tokens?: boolean;
}

export const turnTokensSchema = z.object({
  promptTokenIds: z.array(z.int()).nullable().describe('All that the model read. Null where the server gives none.'),
  tokenIds: z.array(z.int()).nullable().describe('What it sampled.'),
  logprobs: z.array(z.number()).nullable().describe('One for each sampled token.'),
  tokens: z.array(z.string()).nullable().describe('The sampled tokens as text, where there are logprobs and no ids.'),
});
export type TurnTokens = z.infer<typeof turnTokensSchema>;

export interface ModelReply {
  message: AssistantMessage;
  /** Null when the provider reported none. */
  usage: Usage | null;
  /** If they were asked for, and the protocol has them. */
  tokens?: TurnTokens;
}

/** A provider's limit, which a call shares with all others under the same key. */
export interface Pace {
  /** Resolves when the request may be sent, perhaps to a function that wants to know what it used. */
  turn(
    request: ModelRequest,
    signal: AbortSignal,
    onWait: (reason: string | null) => void,
  ): Promise<((usage: Usage) => void) | undefined>;
  /** The provider has asked for this wait. */
  hold(ms: number): void;
}

export interface ModelClient {
  pace?: Pace;
  /** The most that one picture is billed as, where the protocol tells. */
  pictureTokens?: number;
  /** Sends exactly one request. Throws a ModelError, or the signal's reason once it is aborted. */
  complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}

export type ModelFailure =
  /** 429, 5xx, a dropped or timed-out request, a broken reply. `maybeBilled`: the provider may have done the work. */
  | { kind: 'transient'; retryAfterMs: number | null; maybeBilled: boolean }
  | { kind: 'fatal'; reason: Exclude<PauseReason, 'budget_reached' | 'store_refused'> }
  /** The request does not fit the model. `roomTokens`: the conversation may, with a reply of at most this many. */
  | { kind: 'context'; roomTokens?: number }
  /** The provider's content filter declined the request. */
  | { kind: 'refused' };

/** Its message is shown to users, so it never holds a key. */
export class ModelError extends Error {
  constructor(
    readonly failure: ModelFailure,
    message: string,
    /** What the provider billed, where a reply that broke off says so. */
    readonly usage: Usage | null = null,
  ) {
    super(message);
    this.name = 'ModelError';
  }
}

/** In a ModelError's message, what follows this is the provider's own words, which can repeat the prompt. */
export const QUOTE_LEAD = ' It said: ';

export function withoutQuote(message: string): string {
  return message.split(QUOTE_LEAD, 1).join('');
}

/** Of tokens that no cache had a part in. */
export function uncachedCost(tokens: Pick<Usage, 'inputTokens' | 'outputTokens'>, { input, output }: Price): number {
  return (tokens.inputTokens * input + tokens.outputTokens * output) / 1e6;
}

/** Null for cache writes without a price, since providers charge more for them than for input, unless that is free. */
export function costOf(usage: Usage, price: Price): number | null {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const { input, output, cachedInput = input, cacheWrite } = price;
  if (cacheWriteTokens > 0 && cacheWrite === undefined && input > 0) return null;
  const cached = cachedTokens * cachedInput + cacheWriteTokens * (cacheWrite ?? 0);
  return ((inputTokens - cachedTokens - cacheWriteTokens) * input + cached + outputTokens * output) / 1e6;
}
