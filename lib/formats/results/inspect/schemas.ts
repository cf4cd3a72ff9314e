// The parts of Inspect's EvalLog that an import reads, in every version from 1 on.
import { z } from 'zod';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { jsonSchema } from '@/lib/core/json';
import { readLabel } from '../values';

const idSchema = z
  .union([z.string(), z.number()])
  .transform((id) => readLabel(id))
  .pipe(z.string());
const amount = z.number().min(0).max(1e15).nullish();

const metricsSchema = z.record(z.string(), z.object({ value: z.unknown() })).nullish();

export const headerSchema = z.object({
  status: z.string().default('started'),
  invalidated: z.boolean().nullish(),
  eval: z.object({
    model: z
      .string()
      .transform((name) => readLabel(name, IMPORT_LIMITS.modelCharacters))
      .pipe(z.string()),
    dataset: z.object({ sample_ids: z.array(idSchema).nullish() }).nullish(),
    config: z.object({ epochs: z.int().nullish(), epochs_reducer: z.array(z.string()).nullish() }).nullish(),
    scorers: z.array(z.object({ name: z.string() })).nullish(),
  }),
  results: z
    .object({
      scores: z
        .array(
          z.object({ name: z.string(), scorer: z.string(), reducer: z.string().nullish(), metrics: metricsSchema }),
        )
        .nullish(),
      headline: z.object({ scorer: z.string().nullish(), score: z.string().nullish() }).nullish(),
      // Version 1 had one scorer.
      scorer: z.object({ name: z.string() }).nullish(),
      metrics: metricsSchema,
    })
    .nullish(),
});
export type Header = z.infer<typeof headerSchema>;

const contentSchema = z.union([
  z.string(),
  z.array(
    z.object({
      type: z.string(),
      text: z.string().nullish(),
      reasoning: z.string().nullish(),
      summary: z.string().nullish(),
      redacted: z.boolean().nullish(),
    }),
  ),
]);

const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: contentSchema,
  source: z.string().nullish(),
  tool_calls: z.array(z.object({ id: z.string(), function: z.string(), arguments: z.unknown() })).nullish(),
  tool_call_id: z.union([z.string(), z.array(z.string())]).nullish(),
  function: z.string().nullish(),
  error: z.object({ type: z.string(), message: z.string() }).nullish(),
});
export type LogMessage = z.infer<typeof messageSchema>;

const scoreSchema = z.object({
  value: jsonSchema,
  answer: z.string().nullish(),
  explanation: z.string().nullish(),
});

const usageSchema = z.object({
  input_tokens: amount,
  input_tokens_cache_read: amount,
  input_tokens_cache_write: amount,
  output_tokens: amount,
  total_tokens: amount,
  total_cost: amount,
});
export type LogUsage = z.infer<typeof usageSchema>;

export const sampleSchema = z.object({
  id: idSchema,
  epoch: z.int().default(1),
  input: z.union([z.string(), z.array(messageSchema)]),
  choices: z.array(z.string()).nullish(),
  target: z.union([z.string(), z.array(z.string())]).nullish(),
  metadata: z.record(z.string(), jsonSchema).nullish(),
  messages: z.array(messageSchema).default([]),
  output: z
    .object({
      choices: z.array(z.object({ stop_reason: z.string().nullish() })).nullish(),
      usage: usageSchema.nullish(),
    })
    .nullish(),
  scores: z.record(z.string(), scoreSchema).nullish(),
  score: scoreSchema.nullish(),
  model_usage: z.record(z.string(), usageSchema).nullish(),
  working_time: amount,
  error: z.object({ message: z.string() }).nullish(),
  limit: z.object({ type: z.string() }).nullish(),
  attachments: z.record(z.string(), z.string()).nullish(),
});
export type Sample = z.infer<typeof sampleSchema>;
