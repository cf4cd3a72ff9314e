import { z } from 'zod';
import { rangeSchema } from '../figures';
import { nextCursor, operation, pageQuery } from './operation';
import { runSummarySchema } from './runs';

const sideSchema = z.object({
  scored: z.int(),
  passed: z.int(),
  rolloutId: z.string().describe('A pass from the side that won the task, and a failure from the other.'),
});

export const changedTaskSchema = z.object({ id: z.string(), preview: z.string(), a: sideSchema, b: sideSchema });
export type ChangedTask = z.infer<typeof changedTaskSchema>;

export const comparisonSchema = z
  .object({
    verdict: z.enum(['better', 'worse', 'not_distinguishable']).describe('Of A against B, at p < 0.05.'),
    summary: z.string().describe('The verdict in words.'),
    difference: z.number().describe("A's pass rate minus B's, on the tasks that both scored."),
    standardError: z.number().nullable().describe('Null, like the interval, with fewer than two tasks or groups.'),
    interval: rangeSchema.nullable().describe('95%.'),
    p: z.number(),
    test: z.enum(['mcnemar', 'sign-flip', 't']),
    detectable: z.number().nullable().describe('The smallest true difference that would be found four times in five.'),
    tasks: z.int().describe('Those that both scored.'),
    passRates: z.object({ a: z.number(), b: z.number() }).describe('On those tasks.'),
    won: z.int(),
    lost: z.int(),
    tied: z.int(),
    complete: z.boolean().describe('Whether every rollout of both runs is scored.'),
    caveats: z.array(z.string()),
    settings: z.array(z.object({ name: z.string(), a: z.string(), b: z.string() })).describe('Those that differ.'),
    changed: z.array(changedTaskSchema).describe('Tasks won or lost, largest change first. Empty for a hidden split.'),
    nextCursor,
    a: runSummarySchema,
    b: runSummarySchema,
  })
  .meta({ id: 'Comparison' });
export type Comparison = z.infer<typeof comparisonSchema>;

export const comparisonQuerySchema = pageQuery.extend({
  a: z.string().min(1).max(80).describe("A run's id."),
  b: z.string().min(1).max(80),
  only: z.enum(['won', 'lost']).optional().describe('Filters `changed`, as the cursor and the limit page it.'),
});
export type ComparisonQuery = z.input<typeof comparisonQuerySchema>;

export const compareRuns = operation({
  method: 'GET',
  path: '/compare',
  summary: 'Compare two runs, task by task',
  scope: null,
  query: comparisonQuerySchema,
  reply: comparisonSchema,
});
