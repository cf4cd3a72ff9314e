// What a trainer asks of the hub: rewards for its completions, and groups of rollouts against its own endpoint.
import { z } from 'zod';
import { turnTokensSchema } from '../model';
import { errorKindSchema, pauseReasonSchema, scoreSchema } from '../outcome';
import { messageSchema, stopReasonSchema } from '../transcript';
import { versionQuery } from './fields';
import { operation } from './operation';
import { runRequestSchema, scoreRequestSchema } from './runs';

export const REWARD_LIMITS = {
  items: 10_000,
  groupSize: 256,
  rollouts: 1024,
  concurrency: 256,
  replyMegabytes: 128,
} as const;

const { task, split, reply: text } = scoreRequestSchema.shape;
const seed = z.int32().min(0).default(0).describe("Decides what is random in the episode. A run's first trial has 0.");

const callSchema = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.union([text, z.record(z.string(), z.unknown())]).nullish() }),
});

const chatMessageSchema = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union([text, z.array(z.object({ type: z.string(), text: text.nullish() }))]).nullish(),
  reasoning_content: text.nullish(),
  tool_calls: z.array(callSchema).nullish(),
});

export const completionSchema = z.union([text, z.array(chatMessageSchema).min(1)], {
  error: 'It must be text, or a list of chat messages that each have a role.',
});
export type Completion = z.infer<typeof completionSchema>;

export const rewardItemSchema = z.object({
  task: z.union([task, z.int().transform(String).pipe(z.string())], { error: "It must be a task's id." }),
  completion: completionSchema.describe("The assistant's turns are played again, and their tool calls are made."),
  split: split.describe("In place of the request's."),
  seed,
});
export type RewardItem = z.output<typeof rewardItemSchema>;

export const rewardsRequestSchema = runRequestSchema.pick({ judge: true, panel: true, owner: true }).extend({
  items: z
    .array(z.union([rewardItemSchema, z.unknown()]))
    .max(REWARD_LIMITS.items, `A batch holds ${REWARD_LIMITS.items} items at most. Send several.`)
    .describe('One that is malformed gets an error, and the others are scored.'),
  split,
  details: z.boolean().default(false).describe("Adds each scorer's value and explanation."),
});
export type RewardsRequest = z.output<typeof rewardsRequestSchema>;

export const failureSchema = z.object({
  kind: z.enum(['request', ...errorKindSchema.options]).describe('request: the item itself is at fault.'),
  message: z.string(),
});
export type Failure = z.infer<typeof failureSchema>;

export const rewardResultSchema = z.object({
  reward: z.number().nullable().describe('Null on an error, which is never a zero.'),
  passed: z.boolean().nullable(),
  stopReason: stopReasonSchema.nullable(),
  error: failureSchema.nullable(),
  scores: z.array(scoreSchema).optional(),
});
export type RewardResult = z.infer<typeof rewardResultSchema>;

export const scoredBatchSchema = z.object({
  rewards: z.array(z.number().nullable()).describe('In the order of the items.'),
  errored: z.int(),
  results: z.array(rewardResultSchema),
});
export type ScoredBatch = z.infer<typeof scoredBatchSchema>;

const environment = z.string().describe('owner/name@version');

export const rewardsReplySchema = scoredBatchSchema.extend({ environment });
export type RewardsReply = z.infer<typeof rewardsReplySchema>;

export const scoreCompletions = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/rewards',
  summary: 'Score a batch of completions, exactly as a run would',
  scope: 'read',
  query: versionQuery,
  body: rewardsRequestSchema,
  reply: rewardsReplySchema,
});

export const advantageSchema = z
  .enum(['mean', 'std', 'leave-one-out'])
  .describe(
    "mean: less the group's mean. std: then over its standard deviation. leave-one-out: less the others' mean.",
  );
export type Advantage = z.infer<typeof advantageSchema>;

export const groupsRequestSchema = runRequestSchema
  .omit({
    environment: true,
    baseline: true,
    exploit: true,
    trials: true,
    adaptive: true,
    budgetUsd: true,
    visibility: true,
  })
  .required({ model: true })
  .extend({
    tasks: z
      .array(task)
      .min(1)
      .max(REWARD_LIMITS.rollouts)
      .optional()
      .describe('Ids, each of which gets a group. Default: the split or subset, or a sample of it.'),
    sample: z.int().min(1).optional().describe('This many tasks, drawn at random.'),
    subset: z.string().min(1).max(200).optional().describe("A subset's id."),
    limits: runRequestSchema.shape.limits.describe("In place of the version's own."),
    size: z.int().min(1).max(REWARD_LIMITS.groupSize).default(8).describe('Rollouts of each task.'),
    seed: seed.describe('Decides what is random in the episodes. The rollouts of a group share it.'),
    advantage: advantageSchema.default('mean'),
    tokens: z.boolean().default(true).describe('Asks the server for token ids and log-probabilities.'),
    concurrency: z.int().min(1).max(REWARD_LIMITS.concurrency).default(64).describe('Rollouts in flight at once.'),
  });
export type GroupsRequest = z.output<typeof groupsRequestSchema>;
export type GroupsRequestInput = z.input<typeof groupsRequestSchema>;

export const groupRolloutSchema = rewardResultSchema.extend({
  advantage: z.number().nullable().describe('Null on an error, which is also left out of the baseline.'),
  messages: z.array(messageSchema).describe('The prompt, and all that followed.'),
  turns: z
    .array(
      turnTokensSchema.extend({
        message: z.int().describe("The place of the model's reply in messages, from 0."),
        reward: z.number().nullable().describe('What the environment gave for this step, if it gave any.'),
      }),
    )
    .describe('One for each reply of the model.'),
  costUsd: z.number().nullable().describe('Null when a price or a usage is unknown.'),
});
export type GroupRollout = z.infer<typeof groupRolloutSchema>;

export const groupSchema = z.object({
  task: z.string(),
  meanReward: z.number().nullable().describe('Of the scored rollouts.'),
  zeroVariance: z.boolean().describe('No two rewards differ, so the group gives no gradient.'),
  errored: z.int(),
  tools: z.array(
    z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
  ),
  rollouts: z.array(groupRolloutSchema),
});
export type Group = z.infer<typeof groupSchema>;

export const playedGroupsSchema = z.object({
  groups: z.array(groupSchema).describe('In the order of the tasks.'),
  begun: z.int().describe('Rollouts that were started, and so count against the quota.'),
  halted: z
    .object({ reason: pauseReasonSchema, message: z.string() })
    .nullable()
    .describe('What would have paused a run. The rollouts that were not done by then are errors.'),
});
export type PlayedGroups = z.infer<typeof playedGroupsSchema>;

export const groupsReplySchema = playedGroupsSchema.extend({ environment });
export type GroupsReply = z.infer<typeof groupsReplySchema>;

export const rollOutGroups = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/groups',
  summary: "Roll out groups against a trainer's endpoint, with rewards, advantages and tokens",
  scope: 'run',
  query: versionQuery,
  body: groupsRequestSchema,
  reply: groupsReplySchema,
});
