import { z } from 'zod';
import { taskKeySchema } from '../audit';
import { oneLine, versionQuery } from './fields';
import { operation, timestamp } from './operation';

export const CONTROL_LIMITS = { active: 100, all: 1000, calls: 500, bytes: 2 ** 20, name: 80, reason: 500 } as const;

export const controlSchema = z
  .object({
    number: z.int().describe('From 1, within the environment.'),
    name: z.string(),
    check: z.string().describe("Its id among an audit's checks."),
    result: z
      .enum(['passes', 'defeated', 'unchecked'])
      .nullable()
      .describe("By the version's standing audit. passes: the hack still works. Null once retired."),
    inherited: z.boolean().describe('Whether it came with a fork.'),
    origin: z
      .object({
        environment: z.string().describe('owner/name@version'),
        task: taskKeySchema,
        calls: z.int(),
        rolloutId: z.string().nullable().describe('Null if it is gone, or the caller may not read it.'),
        dismissed: z.boolean().describe('Whether a later review dismissed that rollout.'),
      })
      .nullable()
      .describe('For maintainers.'),
    createdBy: z.string(),
    createdAt: timestamp,
    retired: z.object({ by: z.string(), reason: z.string(), at: timestamp }).nullable(),
  })
  .meta({ id: 'HackControl' });
export type HackControl = z.infer<typeof controlSchema>;

export const controlsSchema = z.object({
  ref: z.string().describe('The version that the results are of.'),
  auditing: z.boolean().describe('Whether an audit of it is under way.'),
  controls: z.array(controlSchema).describe('Newest first, the retired included.'),
  maintainer: z.boolean(),
});
export type HackControls = z.infer<typeof controlsSchema>;

export const listControls = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/controls',
  summary: 'List the confirmed hacks that every audit replays, and whether a version defeats them',
  scope: null,
  query: versionQuery,
  reply: controlsSchema,
});

export const controlRequestSchema = z.strictObject({
  name: oneLine(CONTROL_LIMITS.name, 'Give a name, or leave it out.')
    .optional()
    .describe('Shown to all who see the environment. Default: Hack and its number.'),
  share: z
    .boolean()
    .default(false)
    .describe("Needed for a private run of another owner, whose work the environment's maintainers will then read."),
});
export type ControlRequest = z.input<typeof controlRequestSchema>;

export const addControl = operation({
  method: 'POST',
  path: '/rollouts/{id}/control',
  summary: 'Make a confirmed hack a control, and audit again. Asking twice makes one',
  scope: 'publish',
  body: controlRequestSchema,
  reply: controlSchema.extend({ environment: z.string().describe('owner/name') }),
  status: 201,
});

export const retireRequestSchema = z.strictObject({
  reason: oneLine(CONTROL_LIMITS.reason, 'Say why.').describe('Stated on every later audit, for all who see it.'),
});

export const retireControl = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/controls/{number}/retire',
  summary: 'Stop replaying a control, and audit again',
  scope: 'publish',
  body: retireRequestSchema,
  reply: controlSchema,
});

export const exampleQuerySchema = z.object({
  prompt: z
    .enum(['seen', 'own'])
    .default('seen')
    .describe("The system prompt: the one that the model saw, or the version's own in its place."),
  reward: z.coerce.number().min(-1e6).max(0).default(-1).describe('The reward to train on. Default -1.'),
  skipExpired: z
    .stringbool()
    .default(false)
    .describe(
      'Leaves out hacks that were confirmed after their transcripts expired, for which it is otherwise refused.',
    ),
});
export type ExampleQuery = z.output<typeof exampleQuerySchema>;

export const exportHacks = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/hacks.jsonl',
  summary: 'Download the confirmed hacks that the caller may read, as negative training examples',
  scope: null,
  query: exampleQuerySchema,
  reply: { contentTypes: ['application/jsonl'] },
});
