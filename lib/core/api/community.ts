import { z } from 'zod';
import { problemSchema } from '../errors';
import { nameSchema, visibilitySchema } from '../names';
import { versionQuery } from './fields';
import { boardSetupSchema } from './leaderboards';
import { nextCursor, operation, pageQuery, timestamp } from './operation';
import { environmentListSchema, environmentSortSchema, splitSchema } from './registry';

export const TITLE_CHARACTERS = 200;
export const COMMENT_CHARACTERS = 10_000;

export const ownerSchema = z
  .object({
    name: z.string(),
    kind: z.enum(['user', 'team']),
    description: z.string(),
    member: z.boolean().describe('Whether the caller sees its private things.'),
    environments: z.int().describe('This and the other counts are of what the caller may see.'),
    stars: z.int().describe('Environments that the user has starred.'),
    collections: z.int(),
    createdAt: timestamp,
  })
  .meta({ id: 'Owner' });
export type Owner = z.infer<typeof ownerSchema>;

export const getOwner = operation({
  method: 'GET',
  path: '/owners/{owner}',
  summary: 'Describe a user or a team',
  scope: null,
  reply: ownerSchema,
});

const starStateSchema = z.object({ environment: z.string(), starred: z.boolean(), stars: z.int() });
export type StarState = z.infer<typeof starStateSchema>;

export const starEnvironment = operation({
  method: 'PUT',
  path: '/environments/{owner}/{name}/star',
  summary: 'Star an environment',
  scope: 'publish',
  reply: starStateSchema,
});

export const unstarEnvironment = operation({
  method: 'DELETE',
  path: '/environments/{owner}/{name}/star',
  summary: 'Take back a star',
  scope: 'publish',
  reply: starStateSchema,
});

const forkSchema = z.object({
  ref: z.string(),
  digest: z.string(),
  forkedFrom: z.string(),
  visibility: visibilitySchema,
  splits: z.array(splitSchema),
  leftOut: z
    .object({ splits: z.array(z.string()), scorers: z.array(z.string()), files: z.array(z.string()) })
    .describe('What the caller may not read, and the fork therefore lacks.'),
  warnings: z.array(problemSchema),
});
export type Fork = z.infer<typeof forkSchema>;

export const forkEnvironment = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/forks',
  summary: 'Copy a version into a new environment that names its origin',
  scope: 'publish',
  body: z.strictObject({
    ...versionQuery.shape,
    owner: z.string().max(200).optional().describe('A team that the caller maintains. Default: the caller.'),
    name: nameSchema.optional().describe("Default: the origin's."),
    visibility: visibilitySchema.optional().describe("Default: the origin's. A private one has only private forks."),
  }),
  reply: forkSchema,
  status: 201,
});

export const listForks = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/forks',
  summary: "List an environment's forks",
  scope: null,
  query: pageQuery.extend({ sort: environmentSortSchema.optional() }),
  reply: environmentListSchema,
});

const taskId = z.string().min(1).max(2000);
const splitName = z.string().min(1).max(200);

const trialSchema = z.object({
  id: z.string().describe("The rollout's."),
  runId: z.string(),
  trial: z.int(),
  status: z.enum(['pending', 'queued', 'running', 'scored', 'errored']),
  passed: z.boolean().nullable(),
  reward: z.number().nullable(),
});
export type Trial = z.infer<typeof trialSchema>;

const setupTrialsSchema = boardSetupSchema.extend({
  scored: z.int(),
  passed: z.int(),
  errored: z.int(),
  meanReward: z.number().nullable().describe('Of the scored trials.'),
  trials: z.array(trialSchema).describe('The newest run first.'),
});
export type SetupTrials = z.infer<typeof setupTrialsSchema>;

const taskTrialsSchema = z.object({
  ref: z.string(),
  split: z.string(),
  id: z.string(),
  setups: z.array(setupTrialsSchema).describe('By pass rate on this task; baselines come last.'),
});
export type TaskTrials = z.infer<typeof taskTrialsSchema>;

export const listTaskTrials = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/task/trials',
  summary: "List every setup's trials of one task",
  scope: null,
  query: versionQuery.extend({ id: taskId, split: splitName.optional() }),
  reply: taskTrialsSchema,
});

export const threadSchema = z
  .object({
    id: z.string(),
    environment: z.string().describe('owner/name'),
    version: z.string().describe('The version that it was opened on.'),
    task: z.object({ split: z.string(), id: z.string(), hidden: z.boolean() }).nullable(),
    title: z.string(),
    author: z.string(),
    closed: z.boolean(),
    locked: z.boolean().describe('Only maintainers may write in it.'),
    commentCount: z.int().describe('Without deleted ones.'),
    createdAt: timestamp,
    activeAt: timestamp.describe('Of its last comment.'),
  })
  .meta({ id: 'Thread' });
export type Thread = z.infer<typeof threadSchema>;

export const commentSchema = z
  .object({
    id: z.string(),
    threadId: z.string(),
    author: z.string(),
    byMaintainer: z.boolean(),
    body: z.string().describe('Markdown, as its author wrote it. Empty once deleted.'),
    createdAt: timestamp,
    editedAt: timestamp.nullable(),
    deletedBy: z.enum(['author', 'maintainer']).nullable(),
    may: z.object({ edit: z.boolean(), delete: z.boolean() }).describe('What the caller may do.'),
  })
  .meta({ id: 'Comment' });
export type Comment = z.infer<typeof commentSchema>;

const threadPageSchema = threadSchema.extend({
  may: z
    .object({ comment: z.boolean(), change: z.boolean(), lock: z.boolean(), delete: z.boolean() })
    .describe('What the caller may do. `change` is to retitle, close and reopen.'),
  comments: z.array(commentSchema).describe('The oldest first.'),
  nextCursor,
});
export type ThreadPage = z.infer<typeof threadPageSchema>;

const title = z
  .string()
  .trim()
  .min(1, 'Write a title.')
  .max(TITLE_CHARACTERS, `A title can have ${TITLE_CHARACTERS} characters at most.`);
// Not trimmed, since leading spaces mean something in Markdown.
const body = z
  .string()
  .regex(/\S/, 'Write a comment.')
  .max(COMMENT_CHARACTERS, 'A comment can have 10,000 characters at most.')
  .describe('Markdown.');

export const threadStateSchema = z.enum(['open', 'closed', 'all']);

const threadListSchema = z.object({
  threads: z.array(threadSchema),
  open: z.int().describe('This and `closed` count over all pages, whatever `state` is.'),
  closed: z.int(),
  nextCursor,
});
export type ThreadList = z.infer<typeof threadListSchema>;

export const listThreads = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/threads',
  summary: 'List discussion threads, the most recently active first',
  scope: null,
  query: pageQuery.extend({
    state: threadStateSchema.optional().describe('Default: open.'),
    task: taskId.optional().describe('Only those about the task with this id.'),
    split: splitName.optional(),
  }),
  reply: threadListSchema,
});

export const createThread = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/threads',
  summary: 'Start a thread on an environment or on one of its tasks',
  scope: 'publish',
  body: z.strictObject({
    title,
    body,
    ...versionQuery.shape,
    task: taskId.optional().describe("A task's id."),
    split: splitName.optional().describe('With `task`. Default: the first split that has the task.'),
  }),
  reply: threadPageSchema,
  status: 201,
});

export const getThread = operation({
  method: 'GET',
  path: '/threads/{id}',
  summary: 'Get a thread with its comments',
  scope: null,
  query: pageQuery,
  reply: threadPageSchema,
});

export const updateThread = operation({
  method: 'PATCH',
  path: '/threads/{id}',
  summary: 'Retitle, close, reopen, lock or unlock a thread',
  scope: 'publish',
  body: z.strictObject({ title: title.optional(), closed: z.boolean().optional(), locked: z.boolean().optional() }),
  reply: threadSchema,
});

export const deleteThread = operation({
  method: 'DELETE',
  path: '/threads/{id}',
  summary: 'Delete a thread with its comments',
  scope: 'publish',
  reply: z.object({ deleted: z.string() }),
});

export const createComment = operation({
  method: 'POST',
  path: '/threads/{id}/comments',
  summary: 'Comment in a thread',
  scope: 'publish',
  body: z.strictObject({ body }),
  reply: commentSchema,
  status: 201,
});

export const updateComment = operation({
  method: 'PATCH',
  path: '/comments/{id}',
  summary: 'Edit a comment of your own',
  scope: 'publish',
  body: z.strictObject({ body }),
  reply: commentSchema,
});

export const deleteComment = operation({
  method: 'DELETE',
  path: '/comments/{id}',
  summary: 'Delete a comment of your own, or remove one as a maintainer',
  scope: 'publish',
  reply: commentSchema,
});
