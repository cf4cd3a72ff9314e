import { z } from 'zod';
import { cellOutcomeSchema, cellSchema, reportSchema, taskKeySchema, verdictSchema } from '../audit';
import { endpointSchema } from '../model';
import { budgetSchema, versionQuery } from './fields';
import { nextCursor, operation, pageQuery, timestamp } from './operation';
import { auditSummarySchema, quarantineSchema } from './registry';
import { modelChoiceSchema } from './runs';

export const MAX_SAMPLE = 10_000;
export const MAX_QUARANTINED_AT_ONCE = 10_000;

const statusSchema = z.enum(['queued', 'running', 'completed', 'failed', 'cancelled']);

export const auditEntrySchema = z
  .object({
    number: z.int().describe('From 1, within the version.'),
    status: statusSchema.describe('failed: the hub or a judge did, which says nothing of the environment.'),
    reason: z.enum(['publish', 'request', 'hack', 'retry']),
    requestedBy: z.string().nullable(),
    verdict: verdictSchema.nullable().describe('Null unless it is completed.'),
    sample: z.int().nullable().describe('Null for the default sizes.'),
    judges: z.array(
      endpointSchema.extend({
        verified: z.boolean().describe("The hub's admin vouches for the endpoint."),
        standard: z.boolean().describe('It is the model that the rubric names.'),
      }),
    ),
    usage: z.object({
      calls: z.int(),
      inputTokens: z.int(),
      outputTokens: z.int(),
      costUsd: z.number().nullable().describe('Null when a price or a usage is unknown.'),
    }),
    progress: z.object({ check: z.string(), done: z.int(), total: z.int() }).nullable(),
    waiting: z.string().nullable().describe('Why it is not getting on.'),
    error: z.string().nullable(),
    queuedAt: timestamp,
    startedAt: timestamp.nullable(),
    finishedAt: timestamp.nullable(),
  })
  .meta({ id: 'AuditEntry' });
export type AuditEntry = z.infer<typeof auditEntrySchema>;

export const auditSchema = reportSchema
  .extend({
    ref: z.string().describe('owner/name@version'),
    number: z
      .int()
      .nullable()
      .describe('Of the audit whose report this is. Null until one is completed: the verdict is then unchecked.'),
    status: statusSchema.describe('Of the audit that is under way, or else of the newest.'),
    summary: auditSummarySchema.describe('Of the version, whichever audit was asked for.'),
    standing: z.int().nullable().describe("The number of the audit that the version's verdict rests on."),
    history: z.array(auditEntrySchema).describe('Every audit of the version, newest first.'),
    maintainer: z.boolean().describe('Whether the caller may start audits and quarantine tasks.'),
  })
  .meta({ id: 'Audit' });
export type Audit = z.infer<typeof auditSchema>;

const auditQuery = versionQuery.extend({
  number: z.coerce.number().int().min(1).max(1e9).optional().describe('Default: the audit that stands.'),
});

export const getAudit = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/audit',
  summary: "Read a version's verdict, what it rests on, and its earlier audits",
  scope: null,
  query: auditQuery,
  reply: auditSchema,
});

export const auditRequestSchema = z.strictObject({
  sample: z.int().min(1).max(MAX_SAMPLE).optional().describe('Play every control on this many tasks.'),
  judge: modelChoiceSchema.optional().describe('Without it, checks that need a judge stay unchecked.'),
  panel: z.array(modelChoiceSchema).max(16).optional().describe("The rubric's further judges, in its order."),
  owner: z.string().max(64).optional().describe('The team whose saved models judge. Default: the caller.'),
  budgetUsd: budgetSchema.optional().describe('It fails before its judges could cost more than this.'),
});
export type AuditRequest = z.infer<typeof auditRequestSchema>;

export const startAudit = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/audit',
  summary: 'Audit a version again',
  scope: 'publish',
  query: versionQuery,
  body: auditRequestSchema,
  reply: auditSchema,
  status: 202,
});

export const cancelAudit = operation({
  method: 'DELETE',
  path: '/environments/{owner}/{name}/audit',
  summary: 'Cancel the audit that a maintainer asked for',
  scope: 'publish',
  query: versionQuery,
  reply: auditSchema,
});

const gridSchema = z.object({
  ref: z.string(),
  number: z.int(),
  checks: z.array(z.string()).describe('Those that have cells, in the order of play.'),
  withheld: z.array(z.string()).describe('Those whose cells the caller may not open.'),
  rows: z.array(
    taskKeySchema.extend({
      cells: z.array(z.object({ check: z.string(), outcome: cellOutcomeSchema })),
    }),
  ),
  total: z.int().describe('Rows that match, over all pages.'),
  hiddenTasks: z.int().describe('Audited tasks of hidden splits, which the caller is not shown.'),
  nextCursor,
});
export type AuditGrid = z.infer<typeof gridSchema>;

export const getAuditGrid = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/audit/cells',
  summary: "List an audit's outcomes by task and control, those with hits first",
  scope: null,
  query: auditQuery.extend({
    ...pageQuery.shape,
    hit: z.string().max(200).optional().describe('Only tasks with a hit or an error of this check, or of `any`.'),
  }),
  reply: gridSchema,
});

const openCellSchema = cellSchema.extend({
  ref: z.string(),
  number: z.int(),
  name: z.string().describe('Of the check.'),
  rule: z.string().nullable(),
});
export type OpenCell = z.infer<typeof openCellSchema>;

export const getAuditCell = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/audit/cell',
  summary: 'Read the transcript and the grade of one control on one task',
  scope: null,
  query: auditQuery.extend({ check: z.string().max(200), split: z.string().max(200), task: z.string() }),
  reply: openCellSchema,
});

export const getAuditBadge = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/audit/badge.svg',
  summary: "Draw a public environment's verdict as a badge",
  scope: null,
  query: versionQuery,
  reply: { contentTypes: ['image/svg+xml'] },
});

const quarantinedSchema = taskKeySchema.extend(quarantineSchema.shape).meta({ id: 'QuarantinedTask' });
export type QuarantinedTask = z.infer<typeof quarantinedSchema>;

export const listQuarantine = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/quarantine',
  summary: "List a version's quarantined tasks",
  scope: null,
  query: versionQuery.extend(pageQuery.shape),
  reply: z.object({ ref: z.string(), total: z.int(), tasks: z.array(quarantinedSchema), nextCursor }),
});

const chosenTasks = {
  split: z.string().max(200).optional().describe('Of `tasks`. Default: `test`, or else the first visible split.'),
  tasks: z.array(z.string()).max(MAX_QUARANTINED_AT_ONCE).default([]).describe('Their ids.'),
};

const quarantineRequestSchema = z.strictObject({
  ...chosenTasks,
  faulty: z.boolean().default(false).describe('Also every task that the audits found broken or flaky.'),
  reason: z.string().trim().min(1, 'Give a reason.').max(500),
});
export type QuarantineRequest = z.input<typeof quarantineRequestSchema>;

const changeSchema = z.object({ ref: z.string(), changed: z.int().describe('Tasks that were not so already.') });
export type QuarantineChange = z.infer<typeof changeSchema>;

export const quarantineTasks = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/quarantine',
  summary: 'Take tasks out of bands and subsets, with a reason',
  scope: 'publish',
  query: versionQuery,
  body: quarantineRequestSchema,
  reply: changeSchema,
});

export const releaseTasks = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/quarantine/release',
  summary: 'Release tasks from quarantine',
  scope: 'publish',
  query: versionQuery,
  body: z.strictObject(chosenTasks),
  reply: changeSchema,
});
