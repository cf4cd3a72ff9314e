import { z } from 'zod';
import { bandSchema } from '../band';
import { priceSchema } from '../model';
import { nameSchema } from '../names';
import { taskSchema } from '../task';
import { bandParameter, sourceQuery } from './bands';
import { budgetSchema } from './fields';
import { operation, timestamp } from './operation';
import { modelChoiceSchema } from './runs';

export const GROWTH_LIMITS = { variants: 200, attempts: 16, trials: 64, active: 4 } as const;
export const GROWTH_DEFAULTS = { variants: 10, attempts: 5, trials: 8 } as const;

export const gateSchema = z.enum(['proposal', 'duplicate', 'audit', 'agreement', 'band']);
export type Gate = z.infer<typeof gateSchema>;

const budgetUsd = budgetSchema.describe('It pauses before it could spend more than this.');
const upTo = (most: number): z.ZodInt => z.int().min(1).max(most);

export const growthRequestSchema = z.strictObject({
  ...sourceQuery.omit({ version: true }).shape,
  band: bandParameter.default('sweet-spot'),
  direction: z
    .enum(['auto', 'harder', 'easier'])
    .default('auto')
    .describe("auto: towards the band's middle, from whichever side the parent is on."),
  variants: upTo(GROWTH_LIMITS.variants).default(GROWTH_DEFAULTS.variants).describe('How many are proposed.'),
  proposer: modelChoiceSchema,
  checker: modelChoiceSchema.optional().describe('Makes the independent attempts. Default: the proposer.'),
  attempts: upTo(GROWTH_LIMITS.attempts).min(2).default(GROWTH_DEFAULTS.attempts),
  agree: upTo(GROWTH_LIMITS.attempts).optional().describe('Attempts that must pass: over half. Default: 4 in 5.'),
  trials: upTo(GROWTH_LIMITS.trials).min(2).default(GROWTH_DEFAULTS.trials).describe('By the profiled setup.'),
  setupPrice: priceSchema.optional().describe("Of the profiled setup's model. Default: its run's."),
  budgetUsd: budgetUsd.optional(),
  owner: z.string().min(1).max(64).optional().describe('The team that pays. Default: the caller.'),
});
export type GrowthRequest = z.input<typeof growthRequestSchema>;

export const attemptSchema = z.object({
  passed: z.boolean(),
  reward: z.number(),
  extracted: z.string().nullable().describe('What the scorer took from the reply.'),
  reply: z.string().describe('A long one has lost its middle.'),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const variantSchema = z.object({
  number: z.int(),
  parent: z.object({ id: z.string(), rate: z.number() }),
  direction: z.enum(['harder', 'easier']),
  status: z.enum(['pending', 'rejected', 'passed']),
  gate: gateSchema.nullable().describe('The gate that it waits at, or that stopped it. Null once it has passed all.'),
  reason: z.string().nullable(),
  task: taskSchema.nullable(),
  attempts: z.array(attemptSchema).describe('By the checker.'),
  trials: z.array(attemptSchema).describe('By the profiled setup.'),
  accepted: z.boolean().describe('Whether it has been put in a draft.'),
});
export type Variant = z.infer<typeof variantSchema>;

export const growthSchema = z
  .object({
    id: z.string(),
    environment: z.string().describe('owner/name@version'),
    split: z.string().describe('Of the parents.'),
    into: z.string().describe('The split that variants go into, unless another is named.'),
    status: z.enum(['queued', 'running', 'paused', 'cancelled', 'completed']),
    message: z.string().nullable().describe('Why it waits or is paused.'),
    band: bandSchema,
    models: z.object({ proposer: z.string(), checker: z.string(), setup: z.string() }),
    attempts: z.int(),
    agree: z.int(),
    trials: z.int(),
    variants: z.object({ total: z.int(), pending: z.int(), passed: z.int(), rejected: z.record(gateSchema, z.int()) }),
    tokens: z.object({ input: z.number(), output: z.number() }),
    costUsd: z.number().nullable().describe('Null where a call had no price.'),
    budgetUsd: z.number().nullable(),
    actor: z.string(),
    manageable: z.boolean().describe('Whether the caller pays for it, and so may resume it.'),
    createdAt: timestamp,
    finishedAt: timestamp.nullable(),
  })
  .meta({ id: 'Growth' });
export type Growth = z.infer<typeof growthSchema>;

export const startGrowth = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/growths',
  summary: "Have a model propose variants of the tasks near a band's bounds, and test them",
  scope: 'run',
  query: sourceQuery.pick({ version: true }),
  body: growthRequestSchema,
  reply: growthSchema,
  status: 202,
});

export const listGrowths = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/growths',
  summary: "List an environment's latest growths, for its maintainers",
  scope: 'read',
  reply: z.object({ growths: z.array(growthSchema) }),
});

export const getGrowth = operation({
  method: 'GET',
  path: '/growths/{id}',
  summary: 'Get the progress and the cost of a growth',
  scope: 'read',
  reply: growthSchema,
});

export const listVariants = operation({
  method: 'GET',
  path: '/growths/{id}/variants',
  summary: "List a growth's variants, with the gate that stopped each and why",
  scope: 'read',
  reply: z.object({ variants: z.array(variantSchema) }),
});

export const cancelGrowth = operation({
  method: 'POST',
  path: '/growths/{id}/cancel',
  summary: 'End a growth. The variants that have passed can still be accepted',
  scope: 'run',
  reply: growthSchema,
});

export const growthRoleSchema = z.enum(['proposer', 'checker', 'setup']);

export const resumeGrowthSchema = z.strictObject({
  budgetUsd: budgetUsd.optional(),
  apiKey: modelChoiceSchema.shape.apiKey,
  keyFor: growthRoleSchema.default('proposer').describe('The key goes to every model at the base URL of this one.'),
});

export const resumeGrowth = operation({
  method: 'POST',
  path: '/growths/{id}/resume',
  summary: 'Go on with a paused growth',
  scope: 'run',
  body: resumeGrowthSchema,
  reply: growthSchema,
  status: 202,
});

export const acceptanceSchema = z.strictObject({
  variants: z.array(z.int()).min(1).max(GROWTH_LIMITS.variants).optional().describe('Default: all that have passed.'),
  into: nameSchema.optional().describe('A split, which is made if need be.'),
});

export const acceptedSchema = z.object({
  draftId: z.string(),
  version: z.string(),
  split: z.string(),
  hidden: z.boolean(),
  variants: z.array(z.int()),
});
export type Accepted = z.infer<typeof acceptedSchema>;

export const acceptVariants = operation({
  method: 'POST',
  path: '/growths/{id}/accept',
  summary: 'Put variants that have passed into a new draft of the next version',
  scope: 'publish',
  body: acceptanceSchema,
  reply: acceptedSchema,
  status: 201,
});
