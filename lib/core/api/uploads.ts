// Results in and out.
import { z } from 'zod';
import { problemSchema } from '../errors';
import { figuresSchema } from '../figures';
import { nameSchema, visibilitySchema } from '../names';
import { comparisonQuerySchema } from './comparisons';
import { oneLine } from './fields';
import { operation } from './operation';
import { listTasks } from './registry';
import { runFilterSchema, runSummarySchema } from './runs';

const MB = 1024 * 1024;

/** docs/results.md states these. */
export const IMPORT_LIMITS = {
  bytes: 512 * MB,
  unpackedBytes: 1024 * MB,
  /** One sample of an Inspect log, or its header. */
  sampleBytes: 256 * MB,
  rows: 1_000_000,
  models: 500,
  /** Of one model on one task. */
  trials: 1024,
  modelCharacters: 200,
} as const;

export const resultFormatSchema = z.enum([
  'csv',
  'json',
  'xlsx',
  'parquet',
  'tau-bench',
  'inspect',
  'verifiers',
  'harbor',
]);
export type ResultFormat = z.infer<typeof resultFormatSchema>;

export const FORMAT_NAMES: Record<ResultFormat, string> = {
  csv: 'CSV',
  json: 'JSON rows',
  xlsx: 'Excel workbook',
  parquet: 'Parquet',
  'tau-bench': 'tau-bench results',
  inspect: 'Inspect log',
  verifiers: 'verifiers results',
  harbor: 'Harbor job',
};

const decimal = oneLine(40).transform(Number).pipe(z.number('It must be a number.'));

export const importQuerySchema = z.object({
  fileName: oneLine(255).default('results').describe('For messages, and as a hint of the format.'),
  version: oneLine(200).optional().describe('Default: the latest.'),
  split: nameSchema.optional().describe('Default: test, or else the first visible split.'),
  model: oneLine(IMPORT_LIMITS.modelCharacters)
    .optional()
    .describe('Names the model. From a file of several models, it picks one.'),
  map: oneLine(2000).optional().describe('Which column holds what, as in task=COLUMN,reward=COLUMN.'),
  scorer: oneLine(200)
    .optional()
    .describe("Which of an Inspect log's scorers, or of a Harbor job's rewards, gives the reward."),
  encoding: oneLine(40).optional().describe('Such as windows-1251 or shift_jis. Default: detected.'),
  sheet: oneLine(200).optional().describe('Of a workbook. Default: its only sheet with results.'),
  owner: nameSchema.optional().describe('A team that is to own the runs. Default: the caller.'),
  pass: decimal.optional().describe('The pass threshold of an environment that this creates. Default 1.'),
  claimed: decimal.optional().describe('A published score, to be checked against the rows.'),
  visibility: visibilitySchema.default('public').describe('Of the runs, and of an environment that this creates.'),
  dryRun: z.stringbool().default(false).describe('Reads and checks everything, and stores nothing.'),
});
export type ImportQuery = z.output<typeof importQuerySchema>;

export const importedModelSchema = figuresSchema
  .pick({ passRate: true, meanReward: true, standardError: true, interval: true, rollouts: true })
  .extend({
    model: z.string(),
    tasks: z.int(),
    trials: z.object({ min: z.int(), max: z.int() }).describe('Of one task.'),
    claimed: z.number().nullable(),
    disagrees: z.boolean().describe('Whether the rows do not bear the claim out.'),
    existingRun: z.string().nullable().describe('The run that already holds these rows, so that they add nothing.'),
  });
export type ImportedModel = z.infer<typeof importedModelSchema>;

export const importReportSchema = z
  .object({
    runs: z.array(runSummarySchema).describe('One a model, new or not. Empty for a dry run.'),
    dryRun: z.boolean(),
    environment: z.string().describe('owner/name@version'),
    split: z.string(),
    change: z
      .enum(['none', 'created', 'extended'])
      .describe('created: a new results-only environment. extended: a new version of one, with more tasks.'),
    pass: z.number().describe('A reward at or above this passes.'),
    format: resultFormatSchema,
    errorRule: z
      .string()
      .nullable()
      .describe('How failed trials were sorted into scores and errors, where the format leaves a choice.'),
    columns: z.record(z.string(), z.string()).describe('Where in the file each field was read from.'),
    rows: z.int(),
    transcripts: z.int(),
    tasks: z.int().describe('Of the split, with the new ones.'),
    newTasks: z.int(),
    models: z.array(importedModelSchema).describe('Recomputed from the rows, best first.'),
    warnings: z.array(problemSchema),
  })
  .meta({ id: 'ImportReport' });
export type ImportReport = z.infer<typeof importReportSchema>;

export const RESULTS_TYPE = 'application/octet-stream';

export const importResults = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/results',
  summary: 'Import a file of results, as one run a model',
  scope: 'run',
  query: importQuerySchema,
  body: { contentTypes: [RESULTS_TYPE] },
  reply: importReportSchema,
});

export const deletionSchema = z.object({
  deleted: z.string(),
  environment: z.string().nullable().describe('owner/name; null if it held nothing else and went too.'),
});
export type Deletion = z.infer<typeof deletionSchema>;

export const deleteUpload = operation({
  method: 'DELETE',
  path: '/uploads/{id}',
  summary: 'Delete an imported run, by its id',
  scope: 'run',
  reply: deletionSchema,
});

export const exportFormatSchema = z.enum(['csv', 'jsonl']);
export type ExportFormat = z.infer<typeof exportFormatSchema>;

export const EXPORT_TYPES: Record<ExportFormat, string> = { csv: 'text/csv', jsonl: 'application/jsonl' };

const exportQuery = z.object({
  format: exportFormatSchema.default('csv'),
  bom: z.stringbool().default(false).describe('Starts a CSV file with the mark by which Excel knows UTF-8.'),
});
export type ExportOptions = z.output<typeof exportQuery>;

const EXPORT = { method: 'GET' as const, scope: null, reply: { contentTypes: Object.values(EXPORT_TYPES) } };

export const runTableSchema = z.enum(['rollouts', 'tasks', 'transcripts']);
export type RunTable = z.infer<typeof runTableSchema>;

export const exportRun = operation({
  ...EXPORT,
  path: '/runs/{id}/export',
  summary: "Export a run's rollouts, its results by task, or its transcripts",
  query: exportQuery.extend({ table: runTableSchema.default('rollouts') }),
});

export const exportRuns = operation({
  ...EXPORT,
  path: '/runs/export',
  summary: 'Export the list of runs',
  query: exportQuery.extend(runFilterSchema.omit({ cursor: true, limit: true }).shape),
});

export const exportEnvironment = operation({
  ...EXPORT,
  path: '/environments/{owner}/{name}/export',
  summary: "Export an environment's leaderboard, or its tasks with the filters of their list",
  query: exportQuery.extend({
    table: z.enum(['leaderboard', 'tasks']).default('leaderboard'),
    ...listTasks.query.omit({ cursor: true, limit: true }).shape,
  }),
});

export const exportComparison = operation({
  ...EXPORT,
  path: '/compare/export',
  summary: 'Export how two runs did on each task that both scored',
  query: exportQuery.extend(comparisonQuerySchema.pick({ a: true, b: true }).shape),
});

export const exportCollection = operation({
  ...EXPORT,
  path: '/collections/{owner}/{name}/export',
  summary: "Export a collection's board",
  query: exportQuery,
});
