import { z } from 'zod';
import { caseStatusSchema, flagKindSchema } from '../flag';
import { nextCursor, operation, pageQuery, timestamp } from './operation';
import { reviewedSchema } from './reviewed';
import { modelChoiceSchema } from './runs';

export const MAX_NOTE = 4000;
export const MAX_SEARCH = 200;

export const flagSchema = z
  .object({
    kind: flagKindSchema.describe('The rule that raised it, or else who did.'),
    reason: z.string(),
    evidence: z.string().nullable().describe('The command or the words that it rests on.'),
    message: z.int().nullable().describe("The evidence's place among the transcript's messages, from 1."),
    model: z.string().nullable().describe('Of a model-labelled flag, like the question.'),
    question: z.string().nullable(),
    actor: z.string().nullable(),
    createdAt: timestamp,
  })
  .meta({ id: 'Flag' });
export type Flag = z.infer<typeof flagSchema>;

const decisionSchema = caseStatusSchema.exclude(['open']);

export const reviewSchema = z
  .object({ decision: decisionSchema, note: z.string(), actor: z.string(), createdAt: timestamp })
  .meta({ id: 'Review' });
export type Review = z.infer<typeof reviewSchema>;

export const flaggedSchema = z
  .object({
    rolloutId: z.string(),
    runId: z.string(),
    environment: z.string().describe('owner/name@version'),
    model: z.string(),
    split: z.string(),
    taskId: z.string(),
    trial: z.int(),
    reward: z.number().nullable(),
    passed: z.boolean().nullable(),
    status: caseStatusSchema.nullable().describe('Null for a rollout without flags.'),
    flags: z.array(flagSchema).describe('Oldest first.'),
    reviews: z.array(reviewSchema).describe('Oldest first. The last one stands.'),
    reviewable: z.boolean().describe('Whether the caller may flag and review it.'),
  })
  .meta({ id: 'FlaggedRollout' });
export type Flagged = z.infer<typeof flaggedSchema>;

export const queueFilterSchema = pageQuery.extend({
  status: z.enum([...caseStatusSchema.options, 'all']).default('open'),
  kind: flagKindSchema.optional(),
  outcome: z.enum(['passed', 'failed']).optional(),
  run: z.string().max(80).optional(),
  limit: z.coerce.number().int().min(1).max(200).default(25),
});
export type QueueFilter = z.input<typeof queueFilterSchema>;

export const queueSchema = z.object({
  rollouts: z.array(flaggedSchema).describe('The most recently flagged first.'),
  counts: z.record(caseStatusSchema, z.int()).describe('Under the other filters.'),
  nextCursor,
});
export type ReviewQueue = z.infer<typeof queueSchema>;

export const getReviewQueue = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/flags',
  summary: "List an environment's flagged rollouts, for its maintainers",
  scope: 'read',
  query: queueFilterSchema,
  reply: queueSchema,
});

export const getFlags = operation({
  method: 'GET',
  path: '/rollouts/{id}/flags',
  summary: "Get a rollout's flags and reviews",
  scope: null,
  reply: flaggedSchema,
});

const note = z.string().trim().max(MAX_NOTE);

export const flagRequestSchema = z.strictObject({
  note: note.min(1, 'Say what is wrong with it.'),
  message: z.int32().min(1).optional().describe('The message that shows it, from 1.'),
});

export const flagRollout = operation({
  method: 'POST',
  path: '/rollouts/{id}/flags',
  summary: 'Flag a rollout',
  scope: 'publish',
  body: flagRequestSchema,
  reply: flaggedSchema,
  status: 201,
});

export const reviewRequestSchema = z.strictObject({ decision: decisionSchema, note: note.default('') });

export const reviewRollout = operation({
  method: 'POST',
  path: '/rollouts/{id}/reviews',
  summary: 'Confirm a flagged rollout as a hack, or dismiss its flags',
  scope: 'publish',
  body: reviewRequestSchema,
  reply: flaggedSchema,
  status: 201,
});

export const getReviewedScore = operation({
  method: 'GET',
  path: '/runs/{id}/reviewed',
  summary: "Get a run's score with its confirmed hacks counted as failures",
  scope: null,
  reply: reviewedSchema,
});

export const scanSchema = z
  .object({
    id: z.string(),
    runId: z.string(),
    status: z.enum(['queued', 'running', 'paused', 'cancelled', 'completed']),
    question: z.string().nullable().describe('Null where the rules are applied, like the model.'),
    model: z.string().nullable(),
    onlyPassed: z.boolean(),
    total: z.int(),
    done: z.int(),
    flagged: z.int(),
    unreadable: z.int().describe('Of those done, the ones without a readable answer. They are neither yes nor no.'),
    expired: z.int().describe('Transcripts that expired before it could read them. They are no part of the total.'),
    tokens: z.object({ input: z.number(), output: z.number() }),
    costUsd: z.number().nullable().describe('Null when unknown. It is no part of the cost of the run.'),
    budgetUsd: z.number().nullable(),
    message: z.string().nullable().describe('Why it is paused.'),
    actor: z.string(),
    manageable: z.boolean().describe('Whether the caller may cancel and resume it.'),
    createdAt: timestamp,
    finishedAt: timestamp.nullable(),
  })
  .meta({ id: 'Scan' });
export type Scan = z.infer<typeof scanSchema>;

const budgetUsd = z.number().positive().max(1e9).describe('The scan pauses before it could spend more than this.');

export const scanRequestSchema = z.strictObject({
  question: z
    .string()
    .trim()
    .min(1)
    .max(MAX_NOTE)
    .optional()
    .describe('For a model to answer of each transcript; a yes raises a flag. Without one, the rules are applied.'),
  reader: modelChoiceSchema.optional().describe('The model that reads.'),
  owner: z.string().max(64).optional().describe('The team whose saved model it is. Default: the caller.'),
  onlyPassed: z.boolean().default(false),
  budgetUsd: budgetUsd.optional(),
});
export type ScanRequest = z.input<typeof scanRequestSchema>;

export const startScan = operation({
  method: 'POST',
  path: '/runs/{id}/scans',
  summary: "Apply the rules to a run's scored rollouts, or have a model read them against a question",
  scope: 'run',
  body: scanRequestSchema,
  reply: scanSchema,
  status: 202,
});

export const listScans = operation({
  method: 'GET',
  path: '/runs/{id}/scans',
  summary: "List a run's latest scans, for its owner and the environment's maintainers",
  scope: 'read',
  reply: z.object({ scans: z.array(scanSchema) }),
});

export const getScan = operation({
  method: 'GET',
  path: '/scans/{id}',
  summary: 'Get the progress and the cost of a scan',
  scope: 'read',
  reply: scanSchema,
});

export const scanAnswerSchema = z.object({
  rolloutId: z.string(),
  taskId: z.string(),
  trial: z.int(),
  answer: z.enum(['yes', 'no', 'unreadable']),
  reason: z.string(),
});
export type ScanAnswer = z.infer<typeof scanAnswerSchema>;

export const answerFilterSchema = pageQuery.extend({ answer: scanAnswerSchema.shape.answer.optional() });

export const listScanAnswers = operation({
  method: 'GET',
  path: '/scans/{id}/answers',
  summary: "List what a scan's model said of each transcript",
  scope: 'read',
  query: answerFilterSchema,
  reply: z.object({ answers: z.array(scanAnswerSchema), nextCursor }),
});

export const cancelScan = operation({
  method: 'POST',
  path: '/scans/{id}/cancel',
  summary: 'Stop a scan, and keep what it has found',
  scope: 'run',
  reply: scanSchema,
});

export const resumeScanSchema = z.strictObject({
  budgetUsd: budgetUsd.optional(),
  apiKey: modelChoiceSchema.shape.apiKey,
});

export const resumeScan = operation({
  method: 'POST',
  path: '/scans/{id}/resume',
  summary: 'Go on with a scan, and ask again where no answer could be read',
  scope: 'run',
  body: resumeScanSchema,
  reply: scanSchema,
  status: 202,
});

export const placeSchema = z
  .enum(['prompt', 'agent', 'call', 'result'])
  .describe("System and user messages, the agent's words and thinking, its tool calls, or their results.");
export type Place = z.infer<typeof placeSchema>;

export const transcriptQuerySchema = pageQuery.extend({
  q: z.string().min(1).max(MAX_SEARCH).describe('Plain text, in any case. Any white space fits any other.'),
  in: placeSchema.optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type TranscriptQuery = z.input<typeof transcriptQuerySchema>;

export const hitSchema = z.object({
  rolloutId: z.string(),
  taskId: z.string(),
  trial: z.int(),
  passed: z.boolean().nullable(),
  message: z.int().describe("Its place among the transcript's messages, from 1."),
  place: placeSchema,
  before: z.string(),
  match: z.string(),
  after: z.string(),
});
export type Hit = z.infer<typeof hitSchema>;

export const hitsSchema = z.object({
  hits: z.array(hitSchema).describe('One for each message that holds the text, by task and trial.'),
  nextCursor: nextCursor.describe('Null once the whole run is searched. A page may be short, or empty, before that.'),
  expired: z
    .int()
    .optional()
    .describe("How many of the run's transcripts have expired, if any. They are not searched."),
});
export type Hits = z.infer<typeof hitsSchema>;

export const searchTranscripts = operation({
  method: 'GET',
  path: '/runs/{id}/search',
  summary: 'Search all messages and tool calls of a run',
  scope: null,
  query: transcriptQuerySchema,
  reply: hitsSchema,
});
