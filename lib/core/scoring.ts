// The `scoring` section of the manifest.
import { z } from 'zod';
import { relativePathSchema } from './paths';

const common = {
  name: z.string().min(1).max(64),
  weight: z.number().min(0).default(1).describe('0 makes it only a metric.'),
};

const patterns = {
  extract: z.string().optional().describe('A pattern for the answer in the reply. The last match counts.'),
  target: z.string().optional().describe("A pattern for the target in the task's answer. The last match counts."),
};

const scriptSchema = z.strictObject({
  ...common,
  type: z.literal('script'),
  file: relativePathSchema.describe('A .py, .ts or .js file that exports score(input).'),
  seconds: z.number().positive().max(3600).default(30),
  memoryMb: z.int().min(64).max(16_384).default(1024),
});

const judgeSchema = z.strictObject({
  ...common,
  type: z.literal('judge'),
  criteria: z.string().min(1).describe('What a passing reply does.'),
  model: z.string().min(1).max(200).describe('The judge model. Runs that use another do not rank.'),
});

export const scorerSchema = z.discriminatedUnion('type', [
  z.strictObject({ ...common, ...patterns, type: z.literal('exact') }),
  z.strictObject({ ...common, ...patterns, type: z.literal('contains') }),
  z.strictObject({ ...common, ...patterns, type: z.literal('regex') }),
  z.strictObject({ ...common, ...patterns, type: z.literal('number') }),
  z.strictObject({ ...common, ...patterns, type: z.literal('choice') }),
  z.strictObject({ ...common, ...patterns, type: z.literal('json') }),
  scriptSchema,
  judgeSchema,
]);
export type ScorerSpec = z.infer<typeof scorerSchema>;
export type SpecOf<Type extends ScorerSpec['type']> = Extract<ScorerSpec, { type: Type }>;

export const scoringSchema = z.strictObject({
  pass: z.number().default(1).describe('A reward at or above this passes.'),
  reference: z.string().optional().describe('A right reply, made from {target} or any {column}. Default: the answer.'),
  rubric: z.array(scorerSchema).min(1).max(32),
});
export type Scoring = z.infer<typeof scoringSchema>;
