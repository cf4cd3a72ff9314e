import { z } from 'zod';
import { rangeSchema } from '../figures';
import { versionQuery } from './fields';
import { operation, timestamp } from './operation';

const agreementSchema = z.object({
  replies: z.int().describe('Labelled replies that the judge graded.'),
  rate: z.number().describe('The share on which judge and label agree about pass or fail.'),
  interval: rangeSchema.describe('95%, with the replies to one task as a cluster.'),
  kappa: z.number().nullable().describe("Cohen's; null when judge and labels both give one verdict throughout."),
  meanDifference: z.number().describe('The mean distance between value and label.'),
  bothPass: z.int(),
  bothFail: z.int(),
  falsePasses: z.int().describe('The judge passes what the label fails.'),
  falseFails: z.int(),
});
export type Agreement = z.infer<typeof agreementSchema>;

const measurementSchema = z.object({
  runId: z.string(),
  createdAt: timestamp,
  split: z.string(),
  judges: z.array(z.string()).describe('The models that the run used.'),
  standard: z.boolean().describe('Whether they are the ones that the rubric names.'),
  verified: z.boolean().describe("Whether the hub's admin has verified their endpoints."),
  agreement: agreementSchema.nullable(),
  gated: z.int().describe('Replies that a gate kept from the judge.'),
  missing: z.int().describe('Replies that are unfinished or errored.'),
  disagreements: z
    .array(z.object({ rolloutId: z.string(), task: z.string(), label: z.number(), value: z.number() }))
    .describe('At most 50; none of a split that is hidden from the caller.'),
});
export type Measurement = z.infer<typeof measurementSchema>;

const judgeAgreementSchema = z.object({
  ref: z.string(),
  scorers: z.array(
    z.object({
      name: z.string(),
      threshold: z.number().describe('A value or a label at or above this is a pass.'),
      measurements: z.array(measurementSchema).describe('One for each of the last five runs of the labels.'),
    }),
  ),
});
export type JudgeAgreement = z.infer<typeof judgeAgreementSchema>;

export const getJudgeAgreement = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/agreement',
  summary: "How far each judge agrees with the author's labels, from runs of the baseline `labelled`",
  scope: null,
  query: versionQuery,
  reply: judgeAgreementSchema,
});
