// The endless stream of a generator's tasks.
import { z } from 'zod';
import { MAX_LEVELS, STREAM_SEEDS } from '../generator';
import { taskSchema } from '../task';
import { versionQuery } from './fields';
import { operation } from './operation';

export const MAX_DRAW = 1000;

export const drawQuerySchema = versionQuery.extend({
  level: z.coerce.number().int().min(1).max(MAX_LEVELS).optional().describe('From 1. Default: the levels take turns.'),
  seed: z.coerce
    .number()
    .int()
    .min(0)
    .max(STREAM_SEEDS - 1)
    .default(0)
    .describe('Of the first task. The others count up from it.'),
  count: z.coerce.number().int().min(1).max(MAX_DRAW).default(10),
});
export type DrawQuery = z.infer<typeof drawQuerySchema>;

const drawSchema = z.object({
  ref: z.string(),
  tasks: z.array(taskSchema).describe('Each id names its level and its seed, and is enough to make the task again.'),
  nextSeed: z.int().describe('Where the next draw goes on.'),
});
export type Draw = z.infer<typeof drawSchema>;

export const drawTasks = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/stream',
  summary: "Draw training tasks from an environment's generator. No frozen split has their seeds.",
  scope: 'read',
  query: drawQuerySchema,
  reply: drawSchema,
});
