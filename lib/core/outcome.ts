// What a rollout comes to: a grade, or an error that is attributed to whoever caused it.
import { z } from 'zod';

/** no_answer: nothing readable was found. time_cap, memory_cap: a scorer was stopped at its cap. */
export const markSchema = z.enum(['no_answer', 'time_cap', 'memory_cap']);
export type Mark = z.infer<typeof markSchema>;

/** One test, checklist item, check or step within a score. */
const scoreItemSchema = z.object({
  name: z.string(),
  value: z.number().describe('1 is met and 0 is not.'),
  weight: z.number().optional(),
  note: z.string().optional().describe('Why.'),
});
export type ScoreItem = z.infer<typeof scoreItemSchema>;

/** What only some scores have. */
export const scoreDetailsSchema = z.object({
  role: z
    .enum(['gate', 'gated', 'penalty', 'seat'])
    .optional()
    .describe(
      'gate: others require it. gated: not run, since a gate failed. penalty: taken off the reward. seat: the reward of another seat.',
    ),
  items: z.array(scoreItemSchema).optional(),
  flags: z.array(z.string()).optional().describe('Signs of tampering with the scoring, in words.'),
});

export const scoreSchema = z.object({
  name: z.string(),
  weight: z.number(),
  value: z.number(),
  extracted: z.string().nullable().describe('What the scorer took from the reply.'),
  target: z.string().nullable().describe('What it compared that with.'),
  explanation: z.string(),
  mark: markSchema.nullable(),
  ...scoreDetailsSchema.shape,
});
export type Score = z.infer<typeof scoreSchema>;

export const gradeSchema = z.object({
  reward: z.number().describe('The weighted mean of the scores, less the penalties.'),
  passed: z.boolean(),
  scores: z.array(scoreSchema),
});
export type Grade = z.infer<typeof gradeSchema>;

/** Weights such as 0.1 and 0.2 leave a perfect score a hair under 1. */
export const REWARD_DIGITS = 12;

/** Whether a reward is at or above a threshold, whoever added it up. */
export function reaches(reward: number, threshold: number): boolean {
  return (
    reward >= threshold || Number(reward.toPrecision(REWARD_DIGITS)) >= Number(threshold.toPrecision(REWARD_DIGITS))
  );
}

export const errorKindSchema = z.enum(['provider', 'platform', 'environment']);
export type ErrorKind = z.infer<typeof errorKindSchema>;

export const pauseReasonSchema = z.enum([
  'key_refused',
  'unknown_model',
  'bad_parameter',
  'quota_spent',
  'endpoint_blocked',
  'budget_reached',
  'store_refused',
]);
export type PauseReason = z.infer<typeof pauseReasonSchema>;

/** A failure that is not the agent's, named for the boundary that failed. The rollout gets no reward. */
export class RolloutError extends Error {
  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.name = 'RolloutError';
  }
}

/** A failure that every other rollout would meet too, so the run waits for its owner. */
export class RunPause extends Error {
  constructor(
    readonly reason: PauseReason,
    message: string,
  ) {
    super(message);
    this.name = 'RunPause';
  }
}
