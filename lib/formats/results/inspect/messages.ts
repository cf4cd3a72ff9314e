// A sample's messages as ours. Long texts lie apart, as attachments, and images are named but not kept.
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import type { Prompt } from '@/lib/core/task';
import type { Message, StopReason, ToolMessage, TranscriptEvent } from '@/lib/core/transcript';
import type { Place } from '../../tables/row';
import { conversationEvents } from '../chat';
import { tooLarge } from '../result';
import type { LogMessage, Sample } from './schemas';

type Resolve = (text: string) => string;

const TOOL_ERRORS = new Map<string, ToolMessage['error']>([
  ['parsing', 'bad_call'],
  ['timeout', 'timeout'],
  ['limit', 'cap'],
  ['output_limit', 'cap'],
]);

/** By the type of a sample's limit, and by why its last reply stopped. */
const STOPS = new Map<string, StopReason>([
  ['context', 'context_limit'],
  ['time', 'time_limit'],
  ['working', 'time_limit'],
  ['message', 'turn_limit'],
  ['turn', 'turn_limit'],
  ['token', 'token_limit'],
  ['cost', 'token_limit'],
  ['max_tokens', 'truncated'],
  ['model_length', 'context_limit'],
  ['content_filter', 'refused'],
]);

/** Counts what it gives, since a small file can name one attachment many times. */
export function attachmentResolver({ attachments }: Sample, place: Place): Resolve {
  const texts = new Map(Object.entries(attachments ?? {}));
  let size = 0;
  return (text) => {
    const key = /^(?:attachment|tc):\/\/(\w+)$/.exec(text)?.[1];
    const resolved = key === undefined ? text : (texts.get(key) ?? text);
    size += resolved.length;
    if (size > IMPORT_LIMITS.sampleBytes) throw tooLarge(place, 'One sample', IMPORT_LIMITS.sampleBytes);
    return resolved;
  };
}

function textOf({ content }: LogMessage, resolve: Resolve): string {
  if (typeof content === 'string') return resolve(content);
  const parts = content.filter(({ type }) => type !== 'reasoning');
  return parts.map(({ type, text }) => resolve(text ?? `[${type}]`)).join('\n');
}

function reasoningOf({ content }: LogMessage, resolve: Resolve): string | undefined {
  const parts = typeof content === 'string' ? [] : content.filter(({ type }) => type === 'reasoning');
  const texts = parts.map(({ redacted, summary, reasoning }) => resolve((redacted ? summary : reasoning) ?? ''));
  return texts.join('\n').trim() || undefined;
}

function convert(message: LogMessage, resolve: Resolve): Message {
  const { role, error } = message;
  const content = textOf(message, resolve);
  if (role === 'tool') {
    return {
      role,
      callId: [message.tool_call_id ?? ''].flat().join(),
      name: message.function ?? '',
      content: [content, error && resolve(error.message)].filter(Boolean).join('\n'),
      error: error ? (TOOL_ERRORS.get(error.type) ?? 'failed') : undefined,
    };
  }
  if (role !== 'assistant') return { role, content };
  const toolCalls = message.tool_calls?.map((call) => ({
    id: call.id,
    name: call.function,
    arguments: JSON.stringify(call.arguments ?? {}, (_, value: unknown) =>
      typeof value === 'string' ? resolve(value) : value,
    ),
  }));
  return { role, content, reasoning: reasoningOf(message, resolve), toolCalls, finish: 'stop' };
}

export function promptOf({ input }: Sample, resolve: Resolve): Prompt {
  if (typeof input === 'string') return resolve(input);
  return input.flatMap((one) => (one.role === 'tool' ? [] : [{ role: one.role, content: textOf(one, resolve) }]));
}

export function eventsOf({ messages }: Sample, resolve: Resolve): TranscriptEvent[] {
  // A few-shot prompt holds replies that the agent did not write.
  const firstReply = messages.findIndex(({ role, source }) => role === 'assistant' && source !== 'input');
  const converted = messages.map((message) => convert(message, resolve));
  return conversationEvents(converted, firstReply === -1 ? messages.length : firstReply);
}

export function stopOf({ limit, output, error }: Sample): StopReason | null {
  if (limit) return STOPS.get(limit.type) ?? null;
  return error ? null : (STOPS.get(output?.choices?.[0]?.stop_reason ?? '') ?? 'finished');
}
