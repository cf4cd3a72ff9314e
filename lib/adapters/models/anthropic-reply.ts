import { z } from 'zod';
import { parseJson, stringifyJson } from '@/lib/core/json';
import type { ModelReply } from '@/lib/core/model';
import type { AssistantMessage, ToolCall, Usage } from '@/lib/core/transcript';
import { tokenCount, withDistinctIds } from './wire';

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string().catch('') }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.object({ type: z.literal('tool_use') }),
]);

/** The providerState of a turn that thought and called tools: its blocks in order, with each call only marked. */
export const replayStateSchema = z.object({ blocks: z.array(blockSchema) });

const usageSchema = z.object({
  input_tokens: tokenCount,
  output_tokens: tokenCount,
  cache_read_input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
});

const replySchema = z.object({
  // Kinds of block that we never asked for are passed over.
  content: z.array(blockSchema.nullable().catch(null)),
  stop_reason: z.string().nullish(),
  usage: usageSchema.nullish().catch(null),
});

const callsSchema = z.object({
  content: z.array(
    z
      .object({
        type: z.literal('tool_use'),
        id: z.string().catch(''),
        name: z.string().catch(''),
        input: z.unknown().optional(),
      })
      .nullable()
      .catch(null),
  ),
});

/** Arguments arrive as JSON rather than as text, so they are read again without rounding their numbers. */
function readCalls(text: string): ToolCall[] {
  const blocks = callsSchema.parse(parseJson(text)).content.filter((block) => block !== null);
  return withDistinctIds(blocks.map(({ id, name, input }) => ({ id, name, arguments: stringifyJson(input ?? {}) })));
}

function readUsage(usage: z.infer<typeof usageSchema> | null | undefined): Usage | null {
  if (usage?.input_tokens === undefined || usage.output_tokens === undefined) return null;
  const { cache_read_input_tokens: cachedTokens = 0, cache_creation_input_tokens: cacheWriteTokens = 0 } = usage;
  // Anthropic's input_tokens leaves out what was read from or written to its cache.
  const inputTokens = usage.input_tokens + cachedTokens + cacheWriteTokens;
  const written = cacheWriteTokens > 0 && { cacheWriteTokens };
  return inputTokens > 0 ? { inputTokens, cachedTokens, ...written, outputTokens: usage.output_tokens } : null;
}

/** What a reply was billed, whether or not it holds a message. */
export function usageWithin(body: unknown): Usage | null {
  return readUsage(replySchema.pick({ usage: true }).safeParse(body).data?.usage);
}

/** The turn is unfinished, or is to be discarded, so it is not the model's answer. */
const INTERRUPTED = new Set<unknown>(['pause_turn', 'schema_enforcement_failed']);

function readFinish(reason: string | null | undefined): AssistantMessage['finish'] {
  if (reason === 'refusal') return 'refusal';
  return reason === 'max_tokens' || reason === 'model_context_window_exceeded' ? 'length' : 'stop';
}

/** `body` is `text`, parsed. Null where it holds no message from a model. */
export function readMessage(body: unknown, text: string): ModelReply | null {
  const reply = replySchema.safeParse(body).data;
  const blocks = reply?.content.filter((block) => block !== null) ?? [];
  if (!reply || INTERRUPTED.has(reply.stop_reason) || (blocks.length === 0 && !reply.stop_reason)) return null;

  const message: AssistantMessage = {
    role: 'assistant',
    content: blocks.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    finish: readFinish(reply.stop_reason),
  };
  const reasoning = blocks.flatMap((block) => (block.type === 'thinking' && block.thinking) || []).join('\n\n');
  if (reasoning) message.reasoning = reasoning;
  if (blocks.some(({ type }) => type === 'tool_use')) {
    message.toolCalls = readCalls(text);
    if (blocks.some(({ type }) => type.endsWith('thinking'))) message.providerState = { blocks };
  }
  return { message, usage: readUsage(reply.usage) };
}
