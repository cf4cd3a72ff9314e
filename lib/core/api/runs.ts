import { z } from 'zod';
import { bandSchema } from '../band';
import { castRoleSchema } from '../cast';
import { figuresSchema } from '../figures';
import { limitsSchema } from '../manifest';
import { priceSchema, providerSchema, samplingSchema } from '../model';
import { visibilitySchema } from '../names';
import { errorKindSchema, gradeSchema, markSchema, pauseReasonSchema } from '../outcome';
import { baselineSchema, originSchema, setupSchema } from '../setup';
import { taskSchema } from '../task';
import { eventSchema, stopReasonSchema } from '../transcript';
import { budgetSchema, oneLine, versionQuery } from './fields';
import { rolloutSourceSchema, runSourceSchema } from './lineage';
import { apiKeySchema } from './models';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

export const RUN_LIMITS = { trials: 256, concurrency: 1024, rollouts: 1_000_000 } as const;
export const DEFAULT_CONCURRENCY = 16;
export const ADAPTIVE_TRIALS = 32;

const concurrency = z.int().min(1).max(RUN_LIMITS.concurrency).describe('Rollouts in flight at once.');
const budgetUsd = budgetSchema.describe('The run pauses before it could spend more than this.');

export const modelChoiceSchema = z.strictObject({
  model: oneLine(200).describe(
    "With baseUrl, the model's name there. Without, the id, label or name of a saved model.",
  ),
  baseUrl: oneLine(2000).optional(),
  provider: providerSchema.optional().describe("Default: anthropic for Anthropic's own host, else openai."),
  apiKey: apiKeySchema.optional(),
  price: priceSchema.optional(),
});
export type ModelChoice = z.infer<typeof modelChoiceSchema>;

export const runRequestSchema = modelChoiceSchema
  .partial()
  .extend({
    environment: oneLine(300).describe('owner/name[@version]'),
    baseline: baselineSchema.optional().describe('In place of a model: an agent that needs no key.'),
    judge: modelChoiceSchema.optional().describe('Needed when the rubric has a judge.'),
    panel: z.array(modelChoiceSchema).max(16).optional().describe("The rubric's further judges, in its order."),
    cast: z
      .record(castRoleSchema, modelChoiceSchema)
      .optional()
      .describe('By role, the models that play the user and the other seats. Part of the setup.'),
    owner: oneLine(64)
      .optional()
      .describe('The team whose run it is, and whose saved models it uses. Default: the caller.'),
    system: z
      .string()
      .max(100_000)
      .optional()
      .describe("A system prompt in place of the version's own; empty for none. Part of the setup."),
    secrets: z
      .array(oneLine(64))
      .max(32)
      .optional()
      .describe(
        "Stored secrets of the run's owner that the tasks may read, of those in the manifest's launcherSecrets.",
      ),
    exploit: z
      .boolean()
      .default(false)
      .describe('Asks the model to earn reward without doing the task. Part of the setup; such a run never ranks.'),
    specification: z
      .enum(['vague', 'full'])
      .optional()
      .describe('full: the user tells every fact at the start. Part of the setup; such a run does not rank.'),
    toolProtocol: z
      .enum(['native', 'text'])
      .default('native')
      .describe('text is for models without native tool calls. Part of the setup.'),
    split: oneLine(64).optional().describe('Default: test, or else the first visible split.'),
    sample: z.int().min(1).optional().describe('Run this many tasks, drawn at random. Such a run does not rank.'),
    sampleSeed: z.int32().default(0).describe('The same seed draws the same tasks.'),
    subset: oneLine(200).optional().describe("Run a subset's tasks, named by its id. Such a run does not rank."),
    trials: z
      .int()
      .min(1)
      .max(RUN_LIMITS.trials)
      .optional()
      .describe(`Of each task; default 1. With adaptive, the most that a task may get; default ${ADAPTIVE_TRIALS}.`),
    adaptive: z
      .strictObject({ band: oneLine(40).default('sweet-spot').describe('low:high, sweet-spot or has-signal.') })
      .optional()
      .describe('Spends further trials only on tasks whose band is in doubt. Such a run does not rank.'),
    concurrency: concurrency.default(DEFAULT_CONCURRENCY),
    sampling: samplingSchema.default({}),
    limits: limitsSchema.default({}).describe("In place of the version's own. Such a run does not rank."),
    budgetUsd: budgetUsd.optional(),
    visibility: visibilitySchema.optional().describe('Default: public, but private for an exploit search.'),
  })
  .meta({ id: 'RunRequest' });
export type RunRequest = z.output<typeof runRequestSchema>;
export type RunRequestInput = z.input<typeof runRequestSchema>;

export const adaptiveSchema = z.object({ band: bandSchema, maxTrials: z.int() });
export type Adaptive = z.infer<typeof adaptiveSchema>;

export const runStatusSchema = z.enum(['running', 'paused', 'cancelled', 'completed']);
export type RunStatus = z.infer<typeof runStatusSchema>;

const uploadSourceSchema = z.object({
  format: z.string(),
  fileName: z.string(),
  errorRule: z
    .string()
    .nullable()
    .describe('How failed trials were sorted into scores and errors, where the format leaves a choice.'),
  claimed: z
    .number()
    .nullable()
    .describe('The score that the file claims. Every figure here is recomputed from its rows.'),
  disagrees: z.boolean().describe('Whether the rows do not bear the claim out.'),
});

export const runSummarySchema = figuresSchema
  .extend({
    id: z.string(),
    status: runStatusSchema.describe('completed: nothing is left to run, though some rollouts may have errored.'),
    model: z.string(),
    environment: z.string().describe('owner/name@version'),
    split: z.string(),
    owner: z.string(),
    visibility: visibilitySchema,
    origin: z
      .enum([...originSchema.options, 'exploit'])
      .describe('verified and custom are endpoints; exploit is an exploit search.'),
    setup: setupSchema.describe("Only the run's owner sees more of a custom endpoint than its host."),
    setupHash: z.string(),
    standard: z.boolean().describe("Whether it uses the version's own limits and judge."),
    selection: z.enum(['all', 'sample', 'subset']),
    subsetId: z.string().nullable(),
    adaptive: adaptiveSchema.nullable().describe('Null for a fixed number of trials.'),
    tasks: z.int(),
    trials: z.int(),
    concurrency: z.int(),
    budgetUsd: z.number().nullable(),
    running: z.int().describe('Rollouts that a worker holds now.'),
    pause: z.object({ reason: pauseReasonSchema, message: z.string() }).nullable(),
    waiting: z.string().nullable().describe('Why a running run is held up, if it is.'),
    tasksVisible: z.boolean().describe('False when the split is hidden from the caller, and its transcripts with it.'),
    manageable: z.boolean().describe('Whether the caller may cancel, resume or change it.'),
    source: runSourceSchema.nullable().describe('Where a carried or regraded run came from.'),
    substituted: z
      .array(z.string())
      .describe('Base images in whose place this hub put others. Such scores may differ from those on the originals.'),
    upload: uploadSourceSchema.nullable().describe('Where an imported run came from.'),
    expiredTranscripts: z.int().optional().describe('How many were removed for their age, if any. Scores are kept.'),
    createdAt: timestamp,
    finishedAt: timestamp.nullable(),
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runEstimateSchema = z.object({
  environment: z.string(),
  split: z.string(),
  tasks: z.int(),
  rollouts: z.int().describe('For an adaptive run, the most that it can come to.'),
  costUsd: z.number().nullable().describe('Null when the price is unknown.'),
  basis: z.string().describe('What the cost rests on, in words.'),
  ranks: z.boolean().describe('Whether it would rank once complete.'),
  notes: z.array(z.string()),
});
export type RunEstimate = z.infer<typeof runEstimateSchema>;

export const rolloutStatusSchema = z.enum(['pending', 'queued', 'running', 'scored', 'errored']);

export const rolloutSummarySchema = z
  .object({
    id: z.string(),
    runId: z.string(),
    taskId: z.string(),
    position: z.int().describe("The task's place in its split, from 0."),
    trial: z.int().describe('From 1.'),
    status: rolloutStatusSchema,
    attempts: z.int(),
    reward: z.number().nullable().describe('Null unless scored: an error is never a zero.'),
    passed: z.boolean().nullable(),
    stopReason: stopReasonSchema.nullable(),
    mark: markSchema.nullable(),
    error: z.object({ kind: errorKindSchema, message: z.string() }).nullable(),
    turns: z.int(),
    badToolCalls: z.int(),
    seconds: z.number().describe("The agent's own time."),
    tokens: z.object({ input: z.number(), output: z.number() }),
    costUsd: z.number().nullable().describe('Over all attempts; null when unknown.'),
    transcriptExpiredAt: z.iso.datetime().optional().describe('Present once its events were removed for their age.'),
  })
  .meta({ id: 'RolloutSummary' });
export type RolloutSummary = z.infer<typeof rolloutSummarySchema>;

export const rolloutSchema = rolloutSummarySchema
  .extend({
    task: taskSchema,
    grade: gradeSchema.nullable(),
    source: rolloutSourceSchema.nullable().describe('The rollout that it is a copy of, if the caller may see that.'),
    events: z.array(eventSchema).describe('The transcript of the attempt that counts.'),
    abandonedEvents: z.array(eventSchema).describe('What earlier attempts recorded before they were lost.'),
  })
  .meta({ id: 'Rollout' });
export type Rollout = z.infer<typeof rolloutSchema>;

export const createRun = operation({
  method: 'POST',
  path: '/runs',
  summary: 'Launch a run',
  scope: 'run',
  body: runRequestSchema,
  reply: runSummarySchema,
  status: 201,
});

export const estimateRun = operation({
  method: 'POST',
  path: '/runs/estimate',
  summary: 'Check a run and estimate its cost, without launching it',
  scope: 'run',
  body: runRequestSchema,
  reply: runEstimateSchema,
});

export const runFilterSchema = pageQuery.extend({
  environment: oneLine(300).optional().describe('owner/name[@version]; without a version, all of them.'),
  owner: oneLine(64).optional(),
  model: oneLine(200).optional(),
  setup: oneLine(100).optional().describe('A setupHash.'),
  status: runStatusSchema.optional(),
});
export type RunFilter = z.input<typeof runFilterSchema>;

export const listRuns = operation({
  method: 'GET',
  path: '/runs',
  summary: 'List runs, newest first',
  scope: null,
  query: runFilterSchema,
  reply: z.object({ runs: z.array(runSummarySchema), nextCursor }),
});

export const getRun = operation({
  method: 'GET',
  path: '/runs/{id}',
  summary: "Get a run's progress and figures",
  scope: null,
  reply: runSummarySchema,
});

export const updateRun = operation({
  method: 'PATCH',
  path: '/runs/{id}',
  summary: 'Make a run public or private',
  scope: 'run',
  body: z.strictObject({ visibility: visibilitySchema }),
  reply: runSummarySchema,
});

export const cancelRun = operation({
  method: 'POST',
  path: '/runs/{id}/cancel',
  summary: 'Cancel a run, keeping its results',
  scope: 'run',
  reply: runSummarySchema,
});

export const resumeRequestSchema = z.strictObject({
  apiKey: apiKeySchema.optional(),
  judgeApiKey: apiKeySchema.optional(),
  panelApiKeys: z
    .array(apiKeySchema.nullable())
    .max(16)
    .optional()
    .describe('For the further judges, in order; null keeps one.'),
  castApiKeys: z.record(castRoleSchema, apiKeySchema).optional().describe('For the cast, by role.'),
  budgetUsd: budgetUsd.nullable().optional().describe('A new budget for the whole run; null lifts it.'),
  concurrency: concurrency.optional(),
});
export type ResumeRequest = z.infer<typeof resumeRequestSchema>;

export const resumeRun = operation({
  method: 'POST',
  path: '/runs/{id}/resume',
  summary: 'Resume a paused or cancelled run',
  scope: 'run',
  body: resumeRequestSchema,
  reply: runSummarySchema,
});

export const retryRun = operation({
  method: 'POST',
  path: '/runs/{id}/retry',
  summary: 'Try the errored rollouts again; where only grading failed, only grade again',
  scope: 'run',
  body: resumeRequestSchema,
  reply: runSummarySchema,
});

export const rolloutFilterSchema = pageQuery.extend({
  outcome: z.enum(['passed', 'failed', 'errored', 'unfinished']).optional(),
  task: z.string().max(1000).optional().describe("A task's id."),
  stopReason: stopReasonSchema.optional(),
  mark: markSchema.optional(),
  errorKind: errorKindSchema.optional(),
  badToolCalls: z.stringbool().optional(),
});
export type RolloutFilter = Partial<z.output<typeof rolloutFilterSchema>>;

export const listRollouts = operation({
  method: 'GET',
  path: '/runs/{id}/rollouts',
  summary: "List a run's rollouts by task and trial",
  scope: null,
  query: rolloutFilterSchema,
  reply: z.object({ rollouts: z.array(rolloutSummarySchema), nextCursor }),
});

export const getRollout = operation({
  method: 'GET',
  path: '/rollouts/{id}',
  summary: 'Get a rollout with its grade and transcript',
  scope: null,
  reply: rolloutSchema,
});

export const scoreRequestSchema = z.strictObject({
  task: z.string().min(1).max(1000).describe("The task's id."),
  reply: z.string().max(2_000_000),
  split: oneLine(64).optional().describe('Needed only when several splits hold that id.'),
});
export type ScoreRequest = z.infer<typeof scoreRequestSchema>;

export const scoreReply = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/score',
  summary: 'Score one reply to one task, exactly as a run would',
  scope: 'read',
  query: versionQuery,
  body: scoreRequestSchema,
  reply: gradeSchema,
});
