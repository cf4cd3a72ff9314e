import { z } from 'zod';
import { rangeSchema } from '../figures';
import { visibilitySchema } from '../names';
import { originSchema, type Origin } from '../setup';
import { versionQuery } from './fields';
import { nextCursor, operation, pageQuery, timestamp } from './operation';
import { reviewedSchema } from './reviewed';

export const RANK_RULE =
  'Rank is 1 plus the number of setups that beat this one in a paired test on the same tasks (p < 0.05 after Holm ' +
  'correction), so setups that cannot be told apart share a rank. All complete public runs of a setup are pooled.';

export const ORIGIN_NAMES: Record<Origin, string> = {
  verified: 'Verified endpoint',
  custom: 'Custom endpoint',
  upload: 'Upload',
  outside: 'Outside agent',
  baseline: 'Baseline',
};

/** The hub did not call the model, so these rank only among themselves. */
export function ranElsewhere(origin: string): boolean {
  return origin === 'upload' || origin === 'outside';
}

export const boardSetupSchema = z.object({
  setupHash: z.string(),
  model: z.string(),
  origin: originSchema,
  host: z.string().nullable().describe("The endpoint's host. A board never shows more of its address."),
  uploader: z.string().nullable(),
  settings: z
    .record(z.string(), z.string())
    .describe('Sampling, limits, prompt, tools and judges, where they were set.'),
  differences: z.array(z.string()).describe('What tells it from the other setups here that have its model name.'),
});
export type BoardSetup = z.infer<typeof boardSetupSchema>;

const rollouts = z.object({ total: z.int(), scored: z.int(), passed: z.int() });

export const entrySchema = boardSetupSchema
  .extend({
    rank: z.int().nullable().describe('Among hosted setups, or among uploads and outside agents. Null for a baseline.'),
    passRate: z.number(),
    meanReward: z.number(),
    standardError: z.number().nullable(),
    interval: rangeSchema.describe('95%, over tasks.'),
    reviewed: reviewedSchema,
    trials: z.object({ min: z.int(), max: z.int() }).describe('Of one task, over the pooled runs.'),
    rollouts,
    costPerTask: z.number().nullable().describe('US dollars for one trial of one task; null when unknown.'),
    tokensPerTask: z.number().nullable().describe('Input and output, for one trial; null when none were reported.'),
    frontier: z.boolean().describe('Whether no setup that it ranks with is both better and cheaper.'),
    runs: z
      .array(z.object({ id: z.string(), owner: z.string(), passRate: z.number().nullable(), createdAt: timestamp }))
      .describe('The pooled runs, newest first.'),
    copiedRuns: z
      .object({ carried: z.int(), regraded: z.int() })
      .describe('Of the pooled runs, those from another version.'),
    cancelledRuns: z.int(),
    incompleteRuns: z.int().describe('Running, paused, or finished with rollouts that have no score.'),
  })
  .meta({ id: 'LeaderboardEntry' });
export type Entry = z.infer<typeof entrySchema>;

export const unrankedReasonSchema = z.enum([
  'cancelled',
  'running',
  'paused',
  'incomplete',
  'missing_tasks',
  'sample',
  'subset',
  'adaptive',
  'not_standard',
]);
export type UnrankedReason = z.infer<typeof unrankedReasonSchema>;

export const unrankedRunSchema = boardSetupSchema
  .extend({
    runId: z.string(),
    createdAt: timestamp,
    reasons: z.array(unrankedReasonSchema),
    explanation: z.string(),
    passRate: z.number().nullable().describe('Of what was scored.'),
    bounds: rangeSchema.nullable().describe('If every missing trial failed, then passed; null when none is missing.'),
    reviewed: reviewedSchema,
    rollouts,
  })
  .meta({ id: 'UnrankedRun' });
export type UnrankedRun = z.infer<typeof unrankedRunSchema>;

export const leaderboardSchema = z
  .object({
    ref: z.string(),
    split: z.string(),
    tasks: z.int(),
    splits: z.array(z.string()),
    resultsOnly: z.boolean(),
    visibility: visibilitySchema.describe("The environment's. A private one's board counts private runs too."),
    entries: z.array(entrySchema).describe('Setups that the hub ran, by score.'),
    uploads: z.array(entrySchema).describe('Imported results, by score. They rank only among themselves.'),
    baselines: z.array(entrySchema),
    unranked: z.array(unrankedRunSchema).describe('Newest first. The cursor and the limit apply to this list.'),
    unrankedCount: z.int(),
    ownPrivateRuns: z.int().describe("The caller's runs that are left out because they are private."),
    nextCursor,
  })
  .meta({ id: 'Leaderboard' });
export type Leaderboard = z.infer<typeof leaderboardSchema>;

export const boardQuery = versionQuery.extend({
  split: z.string().optional().describe('Default: test, or else the first that is not hidden.'),
});

export const getLeaderboard = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/leaderboard',
  summary: 'Get the leaderboard of one version and split',
  scope: null,
  query: boardQuery.extend(pageQuery.shape),
  reply: leaderboardSchema,
});

export const getBadge = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/badge.svg',
  summary: 'Get a badge with the best public score, the same for every caller',
  scope: null,
  query: boardQuery.extend({ model: z.string().optional().describe("Shows this model's best setup.") }),
  reply: { contentTypes: ['image/svg+xml'] },
});

export const boardModelSchema = z.object({
  model: z.string(),
  origins: z.array(originSchema),
  environments: z.int(),
  runs: z.int(),
  lastRunAt: timestamp,
});
export type BoardModel = z.infer<typeof boardModelSchema>;

export const listBoardModels = operation({
  method: 'GET',
  path: '/leaderboards/models',
  summary: 'List the models that have runs on any leaderboard',
  scope: null,
  query: pageQuery.extend({ q: z.string().max(200).optional().describe('Part of the name.') }),
  reply: z.object({ models: z.array(boardModelSchema), nextCursor }),
});

export const standingSchema = z.object({
  ref: z.string(),
  latest: z.boolean().describe("Whether this is the environment's latest version."),
  split: z.string(),
  tasks: z.int(),
  entries: z.array(
    entrySchema.extend({
      of: z.int().describe('How many setups it ranks among, itself included.'),
      tied: z.boolean().describe('Whether another of them has its rank.'),
    }),
  ),
  unrankedRuns: z.int(),
});
export type Standing = z.infer<typeof standingSchema>;

export const getStandings = operation({
  method: 'GET',
  path: '/leaderboards/standings',
  summary: "Get one model's place on every leaderboard that it has runs on",
  scope: null,
  query: pageQuery.extend({ model: z.string().min(1).describe('The exact name, slashes and all.') }),
  reply: z.object({ model: z.string(), standings: z.array(standingSchema), nextCursor }),
});
