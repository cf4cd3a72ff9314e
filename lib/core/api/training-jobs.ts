// Training jobs: a trainer draws tasks from a curriculum, reports their rewards, and ties evals to its steps.
import { z } from 'zod';
import { curriculumSchema, ladderSchema, reasonSchema, standingSchema } from '../curriculum';
import { rangeSchema } from '../figures';
import { levelSchema } from '../generator';
import { nameSchema, visibilitySchema } from '../names';
import { taskSchema } from '../task';
import { nextCursor, operation, pageQuery, timestamp } from './operation';
import { REWARD_LIMITS } from './rewards';
import { runSummarySchema } from './runs';

export const JOB_LIMITS = { sources: 20, tasks: 1_000_000, groups: 1000, evals: 200, points: 300 } as const;

const text = z.string().min(1).max(200);
const step = z.int().min(0).max(1e9);
const share = z.number().min(0).max(1);

const sourceRequestSchema = z.strictObject({
  environment: text.describe('owner/name[@version]. The job keeps to the version that it starts with.'),
  split: text.optional().describe("Default: the generator's stream, or else the split that is named for training."),
  levels: z
    .tuple([levelSchema, levelSchema])
    .optional()
    .describe('The lowest and the highest level of the stream. Default: all.'),
  heldOut: text
    .nullish()
    .describe('The split for evals, which is never served. Default: test, or else another visible one. Null: none.'),
  weight: z.number().min(1e-6).max(1e6).default(1),
  pass: z.number().optional().describe("The reward that passes. Default: the version's."),
});
export type SourceRequest = z.output<typeof sourceRequestSchema>;

export const jobRequestSchema = z
  .strictObject({
    name: nameSchema,
    sources: z.array(sourceRequestSchema).min(1).max(JOB_LIMITS.sources),
    owner: text.optional().describe('A team that you maintain.'),
    visibility: visibilitySchema.default('private'),
    band: text.default('sweet-spot').describe('The pass rates to serve: low:high, sweet-spot or has-signal.'),
    seed: z.int32().min(0).default(0),
    explore: share.default(0.25).describe('The share of a draw that is kept for tasks that were never served.'),
    retest: share.default(0.1).describe('The share of a draw that may go to retired tasks and lower levels.'),
    retestAfter: z.int().min(1).max(1e6).default(20).describe('Steps before a retired task is first tried again.'),
  })
  .refine(({ explore, retest }) => explore + retest <= 1, {
    path: ['explore'],
    error: 'explore and retest add up to more than 1.',
  });
export type JobRequestInput = z.input<typeof jobRequestSchema>;

const environment = z.string().describe('owner/name@version');
const split = z.string().nullable().describe("Null for the generator's stream.");

const sourceSchema = z.object({
  environment,
  split,
  heldOut: z.string().nullable(),
  weight: z.number(),
  pass: z.number(),
  levels: ladderSchema.pick({ lowest: true, highest: true, level: true }).nullable(),
  overlap: z.int().describe('Tasks that are never served, because a held-out split has them too.'),
  served: z.int().describe('Groups.'),
  reported: z.int(),
  useful: z.int().describe('Reported groups in which two rewards differ.'),
});
export type JobSource = z.infer<typeof sourceSchema>;

const jobSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    owner: z.string(),
    visibility: visibilitySchema,
    settings: curriculumSchema,
    step: z.int().describe('The highest that has been drawn.'),
    sources: z.array(sourceSchema),
    manageable: z.boolean(),
    createdAt: timestamp,
    updatedAt: timestamp,
  })
  .meta({ id: 'TrainingJob' });
export type TrainingJob = z.infer<typeof jobSchema>;

export const createTrainingJob = operation({
  method: 'POST',
  path: '/training-jobs',
  summary: 'Start a curriculum over one environment or several',
  scope: 'run',
  body: jobRequestSchema,
  reply: jobSchema,
  status: 201,
});

export const listTrainingJobs = operation({
  method: 'GET',
  path: '/training-jobs',
  summary: 'List training jobs, the newest first',
  scope: null,
  query: pageQuery.extend({
    environment: text.optional().describe('owner/name[@version]'),
    owner: nameSchema.optional(),
  }),
  reply: z.object({ jobs: z.array(jobSchema), nextCursor }),
});

export const getTrainingJob = operation({
  method: 'GET',
  path: '/training-jobs/{id}',
  summary: 'Read a training job',
  scope: null,
  reply: jobSchema,
});

export const updateTrainingJob = operation({
  method: 'PATCH',
  path: '/training-jobs/{id}',
  summary: 'Rename a training job, or change who sees it',
  scope: 'run',
  body: z.strictObject({ name: nameSchema.optional(), visibility: visibilitySchema.optional() }),
  reply: jobSchema,
});

export const deleteTrainingJob = operation({
  method: 'DELETE',
  path: '/training-jobs/{id}',
  summary: 'Delete a training job. Its evals stay as runs.',
  scope: 'run',
  reply: z.object({ deleted: z.string() }),
});

export const drawRequestSchema = z.strictObject({
  count: z.int().min(1).max(JOB_LIMITS.groups).describe('Groups, each of one task.'),
  step: step.optional().describe('The same step and part give the same groups again. Default: the next step.'),
  part: z.int().min(0).max(1e6).default(0).describe('Tells apart the draws of one step, as a rank does.'),
});

const servedGroupSchema = z.object({
  id: z.string().describe('What its rewards are reported under.'),
  source: z.int().describe("Its place among the job's sources, from 0."),
  environment,
  split,
  level: z.int().nullable(),
  reason: reasonSchema,
  system: z.string().nullable().describe("The version's system prompt."),
  task: taskSchema,
});
export type ServedGroup = z.infer<typeof servedGroupSchema>;

export const drawTrainingTasks = operation({
  method: 'POST',
  path: '/training-jobs/{id}/draws',
  summary: "Draw a step's tasks",
  scope: 'run',
  body: drawRequestSchema,
  reply: z.object({ step: z.int(), part: z.int(), groups: z.array(servedGroupSchema) }),
});

export const reportedGroupSchema = z.object({
  id: text,
  rewards: z
    .array(z.number().min(-1e12).max(1e12).nullable())
    .min(1)
    .max(REWARD_LIMITS.rollouts)
    .describe('One for each rollout. Null is an error, which counts for nothing.'),
});

export const reportRequestSchema = z.strictObject({
  groups: z.array(reportedGroupSchema).min(1).max(JOB_LIMITS.groups),
});

export const reportTrainingRewards = operation({
  method: 'POST',
  path: '/training-jobs/{id}/reports',
  summary: 'Report the rewards of groups that were drawn. Each group counts once.',
  scope: 'run',
  body: reportRequestSchema,
  reply: z.object({
    recorded: z.int(),
    repeated: z.int().describe('Groups that had been reported with the same rewards.'),
    conflicts: z.array(z.string()).describe('Groups that had been reported with other rewards, which stand.'),
  }),
});

const figuresSchema = z.object({
  groups: z.int().describe('That were reported with at least one reward.'),
  rollouts: z.int().describe('That have a reward.'),
  errored: z.int(),
  meanReward: z.number().nullable(),
  passRate: z.number().nullable(),
  usefulShare: z.number().nullable().describe('Of the groups, those in which two rewards differ.'),
  level: z.number().nullable().describe('The mean level of the groups from a stream.'),
});

const pointSchema = figuresSchema.extend({ step: z.int().describe('The last of the steps that it covers.') });
export type StepPoint = z.infer<typeof pointSchema>;

const meanSchema = z.object({
  mean: z.number().nullable(),
  interval: rangeSchema.nullable().describe('95%. Null where the tasks do not differ.'),
});

const checkpointSchema = z.object({
  step: z.int(),
  source: z.int(),
  run: runSummarySchema,
  reward: meanSchema,
  change: meanSchema.nullable().describe("In reward since the source's first eval, paired over the tasks of both."),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

const progressSchema = z.object({
  stepsPerPoint: z.int().describe(`A long job is pooled into ${JOB_LIMITS.points} points at most.`),
  points: z.array(pointSchema),
  sources: z.array(z.object({ points: z.array(pointSchema), standings: z.record(standingSchema, z.int()).nullable() })),
  evals: z.array(checkpointSchema).describe('Those whose runs the caller may see, by step.'),
});
export type JobProgress = z.infer<typeof progressSchema>;

export const getTrainingProgress = operation({
  method: 'GET',
  path: '/training-jobs/{id}/progress',
  summary: 'Read reward, difficulty and useful groups over steps, and the evals of checkpoints',
  scope: null,
  reply: progressSchema,
});

const jobTaskSchema = z.object({
  id: z.string(),
  standing: standingSchema,
  passRate: z.number().nullable().describe('With recent rollouts weighing more.'),
  scored: z.int(),
  passed: z.int(),
  due: z.int().describe('The step from which it is wanted again.'),
  quarantined: z.boolean(),
});
export type JobTask = z.infer<typeof jobTaskSchema>;

export const listTrainingTasks = operation({
  method: 'GET',
  path: '/training-jobs/{id}/tasks',
  summary: "List the tasks of a job's split with their pass rates",
  scope: null,
  query: pageQuery.extend({
    source: z.coerce.number().int().min(0).max(JOB_LIMITS.sources).default(0),
    standing: standingSchema.optional(),
  }),
  reply: z.object({ tasks: z.array(jobTaskSchema), nextCursor }),
});

export const addCheckpointEval = operation({
  method: 'PUT',
  path: '/training-jobs/{id}/evals/{run}',
  summary: "Tie a run or an upload on the held-out split to a step, as its checkpoint's eval",
  scope: 'run',
  body: z.strictObject({ step: step.describe('0 is before training.') }),
  reply: checkpointSchema,
});

export const removeCheckpointEval = operation({
  method: 'DELETE',
  path: '/training-jobs/{id}/evals/{run}',
  summary: 'Untie an eval from a training job. The run stays.',
  scope: 'run',
  reply: z.object({ removed: z.string() }),
});
