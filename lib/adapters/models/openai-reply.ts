// Reads a chat completion leniently, since compatible servers leave out or retype most of its fields.
import { z } from 'zod';
import { isJsonObject } from '@/lib/core/json';
import type { ModelReply } from '@/lib/core/model';
import type { AssistantMessage, Usage } from '@/lib/core/transcript';
import { tokenCount, withDistinctIds } from './wire';

const text = z.string().optional().catch(undefined);
const optionalText = z.string().nullish();

const partSchema = z.object({
  type: text,
  text,
  refusal: text,
  thinking: z.union([z.string(), z.array(z.object({ text }))]).nullish(),
});

const messageSchema = z.object({
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  refusal: optionalText,
  reasoning_content: z.unknown().optional(),
  reasoning: z.unknown().optional(),
  /** OpenRouter's signed or encrypted thinking. */
  reasoning_details: z.array(z.looseObject({})).nullish(),
  /** Gemini's thought signature, here and on calls. */
  extra_content: z.unknown().optional(),
  tool_calls: z
    .array(
      z.object({
        id: z.union([z.string(), z.number()]).nullish(),
        function: z.object({ name: optionalText, arguments: z.unknown().optional() }).nullish(),
        extra_content: z.unknown().optional(),
      }),
    )
    .nullish(),
});
type WireMessage = z.infer<typeof messageSchema>;

const usageSchema = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: tokenCount,
  prompt_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
  prompt_cache_hit_tokens: tokenCount.optional(),
});

const completionSchema = z.object({
  choices: z.array(z.object({ message: messageSchema.nullish(), finish_reason: optionalText })),
  usage: usageSchema.nullish().catch(null),
});

const extraFields = z.record(z.string(), z.unknown());

/** The providerState of a turn that called tools. */
export const replayStateSchema = z.object({
  reasoningField: z.enum(['reasoning_content', 'reasoning']).optional(),
  fields: extraFields.optional(),
  calls: z.array(extraFields).optional(),
  /** The server could not parse the call, so it cannot go back as one. */
  unparsed: z.literal(true).optional(),
});
type ReplayState = z.infer<typeof replayStateSchema>;

/** The server gave up part-way, so the text so far is not the model's answer. */
const INTERRUPTED = new Set<unknown>(['error', 'abort', 'insufficient_system_resource']);

/** The part of a successful reply that reports a failure; undefined where there is none. */
export function errorWithin(body: unknown): unknown {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  if (!isJsonObject(outer)) return undefined;
  if (outer.error || outer.object === 'error') return outer;
  const choice: unknown = Array.isArray(outer.choices) ? outer.choices[0] : undefined;
  if (!isJsonObject(choice)) return undefined;
  if (choice.error) return choice;
  return INTERRUPTED.has(choice.finish_reason) ? { error: `finish_reason: ${choice.finish_reason}` } : undefined;
}

function readUsage(usage: z.infer<typeof usageSchema> | null | undefined): Usage | null {
  // No prompt is 0 tokens long: a server that says so is not counting.
  if (!usage?.prompt_tokens) return null;
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage;
  if (output === undefined && total === undefined) return null;
  const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  // Gemini bills thinking as output but counts it only in the total.
  const outputTokens = Math.max(output ?? 0, (total ?? 0) - input);
  const cachedTokens = Math.min(cached, input);
  const cacheWriteTokens = Math.min(usage.prompt_tokens_details?.cache_write_tokens ?? 0, input - cachedTokens);
  return { inputTokens: input, cachedTokens, ...(cacheWriteTokens > 0 && { cacheWriteTokens }), outputTokens };
}

/** What a reply was billed, whether or not it holds a message. */
export function usageWithin(body: unknown): Usage | null {
  return readUsage(completionSchema.pick({ usage: true }).safeParse(body).data?.usage);
}

function readContent({ content, refusal }: WireMessage): { content: string; thinking: string; refused: boolean } {
  if (!Array.isArray(content)) return { content: content || refusal || '', thinking: '', refused: Boolean(refusal) };
  const said = content.map((part) => (part.type === 'reasoning' ? '' : (part.text ?? part.refusal ?? '')));
  const thought = content.flatMap(({ type, text: words, thinking }) => {
    if (type === 'reasoning') return words;
    return Array.isArray(thinking) ? thinking.map((piece) => piece.text) : thinking;
  });
  const refused = Boolean(refusal) || content.some(({ type }) => type === 'refusal');
  return { content: said.join(''), thinking: thought.join(''), refused };
}

function reasoningFieldOf(wire: WireMessage): ReplayState['reasoningField'] {
  const given = (['reasoning_content', 'reasoning'] as const).filter((field) => typeof wire[field] === 'string');
  return given.find((field) => wire[field]) ?? given[0];
}

function replayState(wire: WireMessage): ReplayState | undefined {
  const { reasoning_details, extra_content, tool_calls } = wire;
  const hasDetails = Boolean(reasoning_details?.length);
  const reasoningField = hasDetails ? undefined : reasoningFieldOf(wire);
  const fields = { ...(hasDetails && { reasoning_details }), ...(isJsonObject(extra_content) && { extra_content }) };
  const calls = (tool_calls ?? []).map((call) => (call.extra_content ? { extra_content: call.extra_content } : {}));
  const state = {
    ...(reasoningField && { reasoningField }),
    ...(Object.keys(fields).length > 0 && { fields }),
    ...(calls.some((call) => call.extra_content) && { calls }),
  };
  return Object.keys(state).length > 0 ? state : undefined;
}

function readReasoning(wire: WireMessage): string {
  const field = reasoningFieldOf(wire);
  if (field && wire[field]) return String(wire[field]);
  const pieces = (wire.reasoning_details ?? []).map((detail) => detail.text ?? detail.summary);
  return pieces.filter((piece) => typeof piece === 'string').join('\n\n');
}

function readFinish(reason: string, refused: boolean): AssistantMessage['finish'] {
  // Gemini appends its own reason: "content_filter: PROHIBITED_CONTENT".
  if (refused || reason.startsWith('content_filter')) return 'refusal';
  return ['length', 'max_tokens', 'model_length'].includes(reason) ? 'length' : 'stop';
}

/** Null where the body holds no message from a model. */
export function readCompletion(body: unknown): ModelReply | null {
  const completion = completionSchema.safeParse(body).data;
  const choice = completion?.choices[0];
  if (!completion || !choice) return null;

  const wire = choice.message ?? {};
  const { content, thinking, refused } = readContent(wire);
  const message: AssistantMessage = {
    role: 'assistant',
    content,
    finish: readFinish(choice.finish_reason?.toLowerCase() ?? '', refused),
  };
  const reasoning = readReasoning(wire) || thinking;
  // Nothing said and no reason for it is how OpenRouter and Ollama answer when the model never ran.
  if (!choice.finish_reason && !content && !refused && !wire.tool_calls?.length) return null;
  if (reasoning) message.reasoning = reasoning;
  if (wire.tool_calls?.length) {
    const calls = wire.tool_calls.map(({ id, function: called }) => {
      const written = called?.arguments ?? '';
      const asText = typeof written === 'string' ? written : JSON.stringify(written);
      return { id: String(id ?? ''), name: called?.name ?? '', arguments: asText };
    });
    message.toolCalls = withDistinctIds(calls);
    const state = replayState(wire);
    if (state) message.providerState = state;
  }
  return { message, usage: readUsage(completion.usage) };
}

const unparsedSchema = z.object({
  choices: z
    .array(z.object({ finish_reason: text, native_finish_reason: text, message: messageSchema.catch({}) }))
    .catch([]),
  error: z.object({ code: text, message: text, failed_generation: text }).catch({}),
});

const cutOffSchema = z.object({
  error: z.union([
    z.object({ message: z.string().startsWith('Could not finish the message because max_tokens') }),
    z.object({ metadata: z.object({ error_type: z.literal('max_tokens_exceeded') }) }),
  ]),
});

/** OpenAI and OpenRouter can answer with an error when thinking uses up the tokens. The request was sound. */
export function readCutOff(error: unknown): ModelReply['message'] | null {
  return cutOffSchema.safeParse(error).success ? { role: 'assistant', content: '', finish: 'length' } : null;
}

/**
 * A tool call that the server could not parse is the model's own bad call, not an empty reply or the provider's fault.
 * Gemini tells of it in the finish reason, which OpenRouter passes on, and Groq, Ollama and llama.cpp in an error.
 */
export function readUnparsedCall(body: unknown): ModelReply | null {
  const { choices: [choice] = [], error = {} } = unparsedSchema.safeParse(body).data ?? {};
  const signs = [choice?.finish_reason, choice?.native_finish_reason, error.code].join(' ');
  const unparsedRest = /^Failed to parse input at pos \d+(?:: )?(.*)/s.exec(error.message ?? '')?.[1];
  const unparsed =
    unparsedRest !== undefined ||
    /malformed_function_call|unexpected_tool_call|tool_use_failed/i.test(signs) ||
    error.message?.startsWith('error parsing tool call');
  if (!unparsed) return null;
  const message: AssistantMessage = {
    role: 'assistant',
    content: readContent(choice?.message ?? {}).content,
    toolCalls: withDistinctIds([{ id: '', name: '', arguments: error.failed_generation ?? unparsedRest ?? '' }]),
    finish: 'stop',
    providerState: { unparsed: true },
  };
  return { message, usage: usageWithin(body) };
}
