// The figures of a run or of a pool of runs. docs/statistics.md gives the method.
import { z } from 'zod';

/** What the rollouts of one task add up to. */
export interface TaskTally {
  /** Rollouts planned, whatever became of them. */
  planned: number;
  scored: number;
  passed: number;
  rewardSum: number;
  group: string | null;
}

export const rangeSchema = z.tuple([z.number(), z.number()]);
const byK = z.record(z.string(), z.number());

export const estimatesSchema = z.object({
  passRate: z.number().nullable().describe('The mean of per-task pass rates, 0 to 1; null until something is scored.'),
  meanReward: z.number().nullable().describe('The mean of per-task mean rewards.'),
  standardError: z.number().nullable().describe('Over tasks, or groups of tasks; null with fewer than two.'),
  rerunError: z.number().nullable().describe('Noise of a rerun on these same tasks; null if a task has one trial.'),
  interval: rangeSchema.nullable().describe('95%, for the pass rate.'),
  bounds: rangeSchema.nullable().describe('The pass rate if every missing trial failed, then passed.'),
  passAtK: byK.describe('At least one of k trials passes. Only for k that every task has reached.'),
  passAllK: byK.describe('All k trials pass. Only for k that every task has reached.'),
});
export type Estimates = z.infer<typeof estimatesSchema>;

export const figuresSchema = estimatesSchema.extend({
  rollouts: z.object({ total: z.int(), scored: z.int(), errored: z.int(), passed: z.int() }),
  errors: z.object({ provider: z.int(), platform: z.int(), environment: z.int() }),
  tokens: z.object({ input: z.number(), output: z.number() }),
  costUsd: z.number().nullable().describe('Retries and judges included; null when unknown.'),
});
export type Figures = z.infer<typeof figuresSchema>;
