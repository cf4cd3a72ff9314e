// Files that trainers read: a split's or a subset's tasks, and a run's transcripts.
import { z } from 'zod';
import { versionQuery } from './fields';
import { operation } from './operation';

const text = z.string().min(1).max(200);
const flag = z.stringbool().default(false);

export const shapeSchema = z
  .enum(['plain', 'trl', 'verl'])
  .describe("plain: id, prompt, answer and metadata. The others are those trainers' own, with the system prompt.");
export type Shape = z.infer<typeof shapeSchema>;

export const datasetFormatSchema = z.enum(['jsonl', 'parquet']);
export type DatasetFormat = z.infer<typeof datasetFormatSchema>;

export const DATASET_TYPES: Record<DatasetFormat, string> = {
  jsonl: 'application/jsonl',
  parquet: 'application/vnd.apache.parquet',
};

export const datasetQuerySchema = versionQuery.extend({
  split: text.optional().describe('Default: test, or else the first visible split.'),
  subset: text.optional().describe("A subset's id, in place of a split."),
  shape: shapeSchema.default('plain'),
  format: datasetFormatSchema.default('jsonl'),
  withQuarantined: flag.describe('Keeps quarantined tasks.'),
});
export type DatasetQuery = z.output<typeof datasetQuerySchema>;

export const downloadDataset = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/dataset',
  summary: 'Download a split or a subset as JSON Lines or Parquet, in the shape that TRL or verl reads',
  scope: null,
  query: datasetQuerySchema,
  reply: { contentTypes: Object.values(DATASET_TYPES) },
});

export const exampleKindSchema = z
  .enum(['sft', 'dpo'])
  .describe('sft: passing transcripts. dpo: pairs of a passing and a failing one of the same task.');
export type ExampleKind = z.infer<typeof exampleKindSchema>;

export const runExamplesQuerySchema = z.object({
  kind: exampleKindSchema.default('sft'),
  minReward: z.coerce.number().optional().describe("What counts as passing, in place of the version's threshold."),
  perTask: z.coerce.number().int().min(1).optional().describe('At most so many rows of one task, the best first.'),
  withHacks: flag.describe('Keeps confirmed hacks, by their raw reward.'),
  withQuarantined: flag.describe('Keeps quarantined tasks.'),
  skipExpired: flag.describe(
    'Exports what is left of a run whose transcripts have partly expired, which is otherwise refused.',
  ),
});
export type RunExamplesQuery = z.output<typeof runExamplesQuerySchema>;

export const downloadRunExamples = operation({
  method: 'GET',
  path: '/runs/{id}/examples.jsonl',
  summary: "Download a run's transcripts for distillation or preference training, in TRL's shapes",
  scope: null,
  query: runExamplesQuerySchema,
  reply: { contentTypes: [DATASET_TYPES.jsonl] },
});
