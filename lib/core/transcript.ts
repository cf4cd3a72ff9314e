// A transcript is an append-only list of events that holds each message once.
import { z } from 'zod';
import { PART_EVENTS } from './part-events';
import { pictureSchema, picturesSchema, type Picture } from './picture';

export const usageSchema = z.object({
  inputTokens: z.int().describe('Cached ones included.'),
  cachedTokens: z.int().describe("Input tokens read from the provider's cache."),
  cacheWriteTokens: z.int().optional().describe('Input tokens written to it, if any.'),
  outputTokens: z.int().describe('Reasoning included.'),
});
export type Usage = z.infer<typeof usageSchema>;

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string().describe('Exactly as the model wrote them, which may not be JSON.'),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const assistantMessageSchema = z.object({
  role: z.literal('assistant'),
  content: z.string().describe('As received, inline thinking included; empty when the model sent none.'),
  reasoning: z.string().optional().describe('Thinking that the provider returned apart from the content.'),
  toolCalls: z.array(toolCallSchema).optional(),
  finish: z.enum(['stop', 'length', 'refusal']),
  providerState: z.unknown().optional().describe('What the provider needs back on the next turn, such as signatures.'),
});
export type AssistantMessage = z.infer<typeof assistantMessageSchema>;

export const toolMessageSchema = z.object({
  role: z.literal('tool'),
  callId: z.string(),
  name: z.string(),
  content: z.string(),
  images: picturesSchema,
  error: z
    .enum(['bad_call', 'failed', 'timeout', 'cap'])
    .optional()
    .describe('bad_call: an unknown tool or unreadable arguments. The others describe what the tool did.'),
});
export type ToolMessage = z.infer<typeof toolMessageSchema>;

const userMessageSchema = z.object({
  role: z.literal('user'),
  content: z.string(),
  images: picturesSchema,
  from: z.string().optional().describe('Who said it during the episode: user, world, environment, or a seat.'),
});
export type UserMessage = z.infer<typeof userMessageSchema>;

export const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('system'), content: z.string() }),
  userMessageSchema,
  assistantMessageSchema,
  toolMessageSchema,
]);
export type Message = z.infer<typeof messageSchema>;

/** Why the agent stopped. Every one of these is scored. */
export const stopReasonSchema = z.enum([
  'finished',
  'refused',
  'truncated',
  'turn_limit',
  'token_limit',
  'time_limit',
  'context_limit',
  'sandbox_lost',
  'abandoned',
]);
export type StopReason = z.infer<typeof stopReasonSchema>;

const modelRoleSchema = z.enum(['agent', 'judge', 'user', 'seat']);
export type ModelRole = z.infer<typeof modelRoleSchema>;

const messageEventSchema = z.object({
  type: z.literal('message'),
  message: messageSchema,
  given: z.literal(true).optional().describe("Part of the prompt, and so not the agent's work, whatever its role."),
  ms: z.int().optional().describe("The agent's time that went into it."),
  screenshot: pictureSchema.optional().describe('The page after this step, where the agent was not shown it.'),
});
const rewardEventSchema = z.object({
  type: z.literal('reward').describe('What the environment gave for the step just made.'),
  value: z.number(),
});
const stopEventSchema = z.object({ type: z.literal('stop'), reason: stopReasonSchema });
const seatEventSchema = z.discriminatedUnion('type', [messageEventSchema, rewardEventSchema, stopEventSchema]);

export const eventSchema = z.discriminatedUnion('type', [
  messageEventSchema,
  z.object({
    type: z.literal('call').describe('A model call that was answered, and so billed.'),
    role: modelRoleSchema,
    usage: usageSchema.nullable().describe('Null when the provider reported none.'),
    costUsd: z.number().nullable().describe('Null when the price or the usage is unknown.'),
  }),
  z.object({
    type: z.literal('retry').describe('A model call that failed and was tried again.'),
    role: modelRoleSchema,
    cause: z.string(),
    waitMs: z.int(),
  }),
  z.object({
    type: z.literal('artifact').describe('Something that the agent left, kept for grading.'),
    name: z.string(),
    mediaType: z.string(),
    hash: z.string().describe('SHA-256 of its bytes.'),
    size: z.int(),
  }),
  rewardEventSchema,
  ...PART_EVENTS,
  z.object({ type: z.literal('seat').describe('The seat that the agent has, of several.'), seat: z.string() }),
  z.object({
    type: z.literal('seated').describe("A piece of another seat's own transcript, which the agent does not see."),
    seat: z.string(),
    event: seatEventSchema,
  }),
  stopEventSchema,
]);
export type TranscriptEvent = z.infer<typeof eventSchema>;

export function isSeatEvent(event: TranscriptEvent): event is z.infer<typeof seatEventSchema> {
  return event.type === 'message' || event.type === 'reward' || event.type === 'stop';
}

/** The transcripts of the seats other than the agent's, in the order in which they first appear. */
export function otherSeatsOf(events: readonly TranscriptEvent[]): Map<string, TranscriptEvent[]> {
  const seats = new Map<string, TranscriptEvent[]>();
  for (const each of events) {
    if (each.type === 'seated' && !seats.get(each.seat)?.push(each.event)) seats.set(each.seat, [each.event]);
  }
  return seats;
}

export function messagesOf(events: readonly TranscriptEvent[]): Message[] {
  return events.flatMap((event) => (event.type === 'message' ? [event.message] : []));
}

export function imagesOf(message: Message): Picture[] {
  return ('images' in message && message.images) || [];
}

/** All that a transcript names, whether or not the agent saw them. */
export function picturesOf(events: readonly TranscriptEvent[]): Picture[] {
  return [events, ...otherSeatsOf(events).values()]
    .flat()
    .flatMap((event) =>
      event.type === 'message' ? [...imagesOf(event.message), ...(event.screenshot ? [event.screenshot] : [])] : [],
    );
}

/** The agent's own replies, without the examples that a prompt may hold. */
export function repliesOf(events: readonly TranscriptEvent[]): AssistantMessage[] {
  return events.flatMap((event) =>
    event.type === 'message' && !event.given && event.message.role === 'assistant' ? [event.message] : [],
  );
}

export function stopReasonOf(events: readonly TranscriptEvent[]): StopReason | null {
  return events.findLast((event) => event.type === 'stop')?.reason ?? null;
}

export type ArtifactEvent = Extract<TranscriptEvent, { type: 'artifact' }>;

export function artifactsOf(events: readonly TranscriptEvent[]): ArtifactEvent[] {
  return events.filter((event) => event.type === 'artifact');
}
