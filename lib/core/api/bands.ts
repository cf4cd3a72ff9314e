import { z } from 'zod';
import { bandSchema } from '../band';
import { rangeSchema } from '../figures';
import { nameSchema, visibilitySchema } from '../names';
import { oneLine } from './fields';
import { boardSetupSchema } from './leaderboards';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

/** The value of `setup` that pools every model setup. */
export const ALL_SETUPS = 'all';
export const GROUP_SIZE = { least: 2, usual: 8, most: 1024 } as const;

const text = oneLine(200);

export const bandParameter = text.describe('low:high with both bounds included, sweet-spot or has-signal.');

export const sourceQuery = z.object({
  version: text.optional().describe("A version or a digest. Default: the run's, or else the latest."),
  split: text.optional().describe("Default: the run's, or else `test`, or else the first visible split."),
  run: text.optional().describe('Measure difficulty by this run.'),
  setup: text
    .optional()
    .describe(
      'Measure it by all runs of a setup (its hash or its model), or by `all` model setups. Default: the best-measured setup.',
    ),
});
export type SourceQuery = z.infer<typeof sourceQuery>;

export const difficultySourceSchema = z
  .object({
    kind: z.enum(['run', 'setup', 'pooled']),
    setup: boardSetupSchema.nullable().describe('Null when pooled.'),
    setups: z.int(),
    runs: z.array(z.string()).describe('Their ids, newest first.'),
    adaptive: z.boolean().describe('Whether tasks are placed under a fitted prior rather than by their raw rates.'),
  })
  .meta({ id: 'DifficultySource' });
export type DifficultySource = z.infer<typeof difficultySourceSchema>;

export const taskDifficultySchema = z
  .object({
    passed: z.int(),
    scored: z.int().describe('Errors are left out.'),
    rate: z.number().describe("When pooled, the mean of the setups' rates."),
    interval: rangeSchema.describe('Wilson, 95%.'),
    passId: z.string().nullable().describe('A rollout that passed.'),
    failureId: z.string().nullable().describe('A rollout that failed.'),
  })
  .meta({ id: 'TaskDifficulty' });
export type TaskDifficulty = z.infer<typeof taskDifficultySchema>;

const trialsSchema = z.object({ min: z.int(), median: z.int(), max: z.int() }).describe('Scored trials of one task.');
export type TrialRange = z.infer<typeof trialsSchema>;

const labelsSchema = z.object({
  column: z.string(),
  values: z.array(
    z.object({
      value: z.string().nullable().describe('Null for tasks without a label.'),
      tasks: z.int().describe('Measured ones.'),
      inBand: z.int(),
      passRate: z.number().nullable(),
      interval: rangeSchema.nullable(),
    }),
  ),
  omitted: z.int().describe('Tasks whose label is too rare to be listed.'),
});
export type Labels = z.infer<typeof labelsSchema>;

const noticeSchema = z.object({
  code: z.enum(['near_zero', 'saturated', 'few_trials', 'unfinished', 'baseline', 'adaptive', 'partial_credit']),
  message: z.string(),
});
export type BandNotice = z.infer<typeof noticeSchema>;

export const bandsSchema = z
  .object({
    ref: z.string(),
    split: z.string(),
    resultsOnly: z.boolean().describe('The environment holds imported results, and nothing to run.'),
    source: difficultySourceSchema.nullable().describe('Null when no model has a scored rollout on this split.'),
    band: bandSchema,
    tasks: z.object({ total: z.int(), measured: z.int(), inBand: z.int() }),
    quarantined: z.int().describe('Tasks of the split that are left out of every figure but `tasks.total`.'),
    presets: z.object({ 'sweet-spot': z.int(), 'has-signal': z.int() }).describe('Tasks in each.'),
    passRate: z.number().nullable().describe("The mean of the measured tasks' rates."),
    trials: trialsSchema.nullable(),
    histogram: z.array(
      z.object({
        rate: z.number().describe('Where the bar stands.'),
        low: z.number().describe('The lowest rate among its tasks.'),
        high: z.number(),
        tasks: z.int(),
        inBand: z.int(),
      }),
    ),
    gradient: z
      .object({
        groupSize: z.int(),
        all: z.number().nullable().describe('Null when no task has two scored trials.'),
        band: z.number().nullable(),
        method: z.enum(['counted', 'fitted']).describe('Of `all`. A part of the tasks is always fitted.'),
      })
      .describe('The share of groups of rollouts whose rewards are expected to differ.'),
    labels: labelsSchema.nullable().describe("The author's difficulty label against the measured rates."),
    warnings: z.array(noticeSchema),
    setups: z
      .array(
        boardSetupSchema.extend({ scored: z.int(), runs: z.array(z.object({ id: z.string(), createdAt: timestamp })) }),
      )
      .describe('The model setups to choose from, the best measured first.'),
  })
  .meta({ id: 'Bands' });
export type Bands = z.infer<typeof bandsSchema>;

export const bandsQuery = sourceQuery.extend({
  band: bandParameter.optional().describe("Default: an adaptive run's own band, or else sweet-spot."),
  group: z.coerce
    .number()
    .int()
    .min(GROUP_SIZE.least)
    .max(GROUP_SIZE.most)
    .optional()
    .describe(`Rollouts in a training group. Default ${GROUP_SIZE.usual}.`),
  label: text.optional().describe("The column with the author's label. Default: one named like difficulty or level."),
});
export type BandsQuery = z.infer<typeof bandsQuery>;

export const getBands = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/bands',
  summary: "Measure the difficulty of a split's tasks",
  scope: null,
  query: bandsQuery,
  reply: bandsSchema,
});

export const provenanceSchema = z.object({
  tasks: z.int(),
  measured: z.int().describe('The tasks that it was chosen from.'),
  band: bandSchema,
  source: difficultySourceSchema,
  trials: trialsSchema,
  passRate: z.number().describe('The mean rate of its tasks when it was frozen.'),
  warnings: z.array(noticeSchema).describe('As they stood when it was frozen.'),
});
export type Provenance = z.infer<typeof provenanceSchema>;

export const subsetSchema = provenanceSchema
  .extend({
    id: z.string(),
    name: z.string(),
    owner: z.string(),
    ref: z.string().describe('owner/name@version'),
    split: z.string(),
    visibility: visibilitySchema.describe('Public only while its environment, its split and its runs are.'),
    resultsOnly: z.boolean().describe('Its environment holds imported results, and nothing to run or pull.'),
    quarantined: z.int().describe('Those of its `tasks` that are in quarantine now, and so are left out of it.'),
    manageable: z.boolean().describe('Whether the caller may delete it.'),
    createdAt: timestamp,
  })
  .meta({ id: 'Subset' });
export type Subset = z.infer<typeof subsetSchema>;

export const subsetRequestSchema = z.strictObject({
  ...sourceQuery.shape,
  name: nameSchema,
  owner: z.string().max(64).optional().describe('A team that you maintain. Default: you.'),
  band: bandParameter,
  visibility: visibilitySchema.optional().describe('Default: public, unless one of its runs is private.'),
});
export type SubsetRequest = z.infer<typeof subsetRequestSchema>;

export const createSubset = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/subsets',
  summary: 'Freeze the tasks of a band as a subset',
  scope: 'publish',
  body: subsetRequestSchema,
  reply: subsetSchema,
  status: 201,
});

export const listSubsets = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/subsets',
  summary: "List an environment's subsets, newest first",
  scope: null,
  query: pageQuery.extend({
    version: text.optional().describe('Default: all versions.'),
    split: text.optional().describe('Default: all splits.'),
  }),
  reply: z.object({ subsets: z.array(subsetSchema), nextCursor }),
});

export const getSubset = operation({
  method: 'GET',
  path: '/subsets/{id}',
  summary: 'Describe a subset and where it came from',
  scope: null,
  reply: subsetSchema,
});

export const deleteSubset = operation({
  method: 'DELETE',
  path: '/subsets/{id}',
  summary: 'Delete a subset that has never been run',
  scope: 'publish',
  reply: z.object({ deleted: z.string() }),
});

export const downloadSubsetTasks = operation({
  method: 'GET',
  path: '/subsets/{id}/tasks.jsonl',
  summary: "Download a subset's tasks as JSON Lines of id, prompt, answer and metadata",
  scope: null,
  reply: { contentTypes: ['application/jsonl'] },
});

export const downloadSubsetArchive = operation({
  method: 'GET',
  path: '/subsets/{id}/archive',
  summary: "Download an environment's folder that holds only a subset's tasks, as a gzipped tar archive",
  scope: null,
  reply: { contentTypes: ['application/gzip'] },
});
