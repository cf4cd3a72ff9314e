// A conversation as OpenAI's chat API spells it, or as our own exports do, turned into events.
import { z } from 'zod';
import { stringifyJson } from '@/lib/core/json';
import { messageSchema, type Message, type TranscriptEvent } from '@/lib/core/transcript';

const partSchema = z.object({ type: z.string(), text: z.string().nullish() });
/** As one text, in which a part that is not text is named by its type. */
export const contentSchema = z
  .union([z.string(), z.array(partSchema)])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.map(({ type, text }) => text ?? `[${type}]`).join('\n') : (content ?? ''),
  );

const callSchema = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown() }),
});

const chatMessageSchema = z
  .object({
    role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
    content: contentSchema,
    reasoning_content: z.string().nullish(),
    tool_calls: z.array(callSchema).nullish(),
    tool_call_id: z.string().nullish(),
    name: z.string().nullish(),
  })
  .transform(({ role, content, reasoning_content, tool_calls, tool_call_id, name }): Message => {
    if (role === 'tool' || role === 'function') {
      return { role: 'tool', callId: tool_call_id ?? '', name: name ?? '', content };
    }
    if (role !== 'assistant') return { role: role === 'user' ? 'user' : 'system', content };
    const toolCalls = tool_calls?.map(({ id, function: call }) => ({
      id: id ?? '',
      name: call.name,
      arguments: typeof call.arguments === 'string' ? call.arguments : stringifyJson(call.arguments ?? {}),
    }));
    return { role, content, reasoning: reasoning_content ?? undefined, toolCalls, finish: 'stop' };
  });

export const conversationSchema = z.array(z.union([messageSchema, chatMessageSchema]));

/** What stands before the first reply was given to the agent, unless `given` says how many messages were. */
export function conversationEvents(messages: Message[], given?: number): TranscriptEvent[] {
  const firstReply = messages.findIndex(({ role }) => role === 'assistant');
  const count = given ?? (firstReply === -1 ? messages.length : firstReply);
  return messages.map((message, index) => ({ type: 'message', message, ...(index < count && { given: true }) }));
}
