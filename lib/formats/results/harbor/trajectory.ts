// An ATIF trajectory, turned into events. ATIF has no tool role: results lie in the step of the agent that asked.
import { z } from 'zod';
import { stringifyJson } from '@/lib/core/json';
import { toolMessageSchema, type Message } from '@/lib/core/transcript';
import { contentSchema } from '../chat';

const callSchema = z.object({
  tool_call_id: z.string(),
  function_name: z.string(),
  arguments: z.unknown(),
  extra: z.object({ raw_arguments: z.string().optional() }).nullish().catch(null),
});

const resultSchema = z.object({
  source_call_id: z.string().nullish(),
  content: contentSchema,
  extra: toolMessageSchema.pick({ error: true }).nullish().catch(null),
});

const stepSchema = z.object({
  source: z.enum(['system', 'user', 'agent']),
  message: contentSchema,
  reasoning_content: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
  observation: z.object({ results: z.array(resultSchema) }).nullish(),
  is_copied_context: z.boolean().nullish(),
});

const count = z.number().nonnegative().nullish();

export const trajectorySchema = z.object({
  schema_version: z.string().startsWith('ATIF-v1.').optional(),
  steps: z.array(stepSchema),
  continued_trajectory_ref: z.string().nullish(),
  final_metrics: z
    .object({ total_prompt_tokens: count, total_completion_tokens: count, total_cost_usd: count })
    .nullish(),
});
export type Trajectory = z.infer<typeof trajectorySchema>;

export function stepMessages(step: Trajectory['steps'][number]): Message[] {
  const { source, message: content } = step;
  const calls = step.tool_calls ?? [];
  const toolCalls = calls.map((call) => ({
    id: call.tool_call_id,
    name: call.function_name,
    arguments: call.extra?.raw_arguments ?? stringifyJson(call.arguments ?? {}),
  }));
  const said: Message =
    source === 'agent'
      ? {
          role: 'assistant',
          content,
          ...(step.reasoning_content && { reasoning: step.reasoning_content }),
          ...(toolCalls.length > 0 && { toolCalls }),
          finish: 'stop',
        }
      : { role: source, content };
  const results = (step.observation?.results ?? []).map(({ source_call_id: id, content: seen, extra }): Message => {
    // A terminal's screen after several calls names none of them.
    const call = id ? toolCalls.find((each) => each.id === id) : toolCalls.at(-1);
    if (!call) return { role: 'user', content: seen, from: 'environment' };
    return {
      role: 'tool',
      callId: call.id,
      name: call.name,
      content: seen,
      ...(extra?.error && { error: extra.error }),
    };
  });
  return [said, ...results];
}
