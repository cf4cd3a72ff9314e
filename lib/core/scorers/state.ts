// The scorers that look at what the agent did through its tools: the state that it left, and the calls that it made.
import { z } from 'zod';
import { fromColumnSchema, isFromColumn } from '../columns';
import type { Json } from '../json';
import { common } from './common';

export const MAX_CHECKS = 200;
export const MAX_ACTIONS = 100;

const name = z.string().min(1);
// It comes from YAML or from a dataset, and so is JSON. Unlike jsonSchema, this has a form in the published JSON Schema.
const value: z.ZodType<Json> = z.any();
const values = z.record(name, value);
const pointer = z.string().regex(/^(\/.*)?$/s, 'Use a JSON Pointer, such as /orders/0/status.');

const allowanceSchema = z.union(
  [name, z.strictObject({ table: name, where: values.optional(), columns: z.array(name).min(1).optional() })],
  'Use a table, table.column, a JSON Pointer, or {table, where, columns}.',
);
export type Allowance = z.infer<typeof allowanceSchema>;

/** The field that says what a check is, with the fields that it needs and those that it may have. */
const KINDS: Record<string, { needs: string[]; takes: string[] }> = {
  sql: { needs: ['equals'], takes: ['mayChange'] },
  path: { needs: [], takes: ['equals', 'absent'] },
  state: { needs: [], takes: ['equals', 'absent'] },
  insert: { needs: ['values'], takes: [] },
  update: { needs: ['where', 'set'], takes: [] },
  delete: { needs: ['where'], takes: [] },
  column: { needs: [], takes: [] },
};

function checkFault(fields: string[]): string | null {
  const [found, another] = Object.entries(KINDS).filter(([kind]) => fields.includes(kind));
  if (!found || another) return `A check has exactly one of: ${Object.keys(KINDS).join(', ')}.`;
  const [kind, { needs, takes }] = found;
  const lacking = needs.find((field) => !fields.includes(field));
  if (lacking) return `A check with "${kind}" needs "${lacking}".`;
  const stray = fields.find((field) => ![kind, 'name', ...needs, ...takes].includes(field));
  if (stray) return `A check with "${kind}" does not take "${stray}".`;
  const undecided = takes.includes('absent') && fields.includes('equals') === fields.includes('absent');
  return undecided ? `A check with "${kind}" has either "equals" or "absent".` : null;
}

export const checkSchema = z
  .strictObject({
    name: name.max(200).optional(),
    sql: name.optional().describe("A query of the end state. :column binds the task's own value."),
    path: pointer.optional().describe('A place in a JSON database.'),
    state: pointer.optional().describe("A place in the functions' state."),
    equals: value.optional().describe('What must be found there, or {column: NAME}.'),
    absent: z.literal(true).optional().describe('Nothing may be there.'),
    insert: name.optional().describe('A table that must have gained a row with these values.'),
    values: values.optional(),
    update: name.optional().describe('A table in which the row that fits "where" must have got what "set" says.'),
    set: values.optional(),
    delete: name.optional().describe('A table that must have lost the row that fits "where".'),
    where: values.optional(),
    mayChange: z.array(allowanceSchema).optional().describe('The changes that this query accounts for.'),
    column: name.optional().describe('Stands for the checks that each task has in this column.'),
  })
  .superRefine((check, context) => {
    const message = checkFault(Object.keys(check));
    if (message) context.addIssue({ code: 'custom', message });
  });
export type Check = z.infer<typeof checkSchema>;

const comparing = {
  ignoreCase: z.boolean().default(false).describe('Whether upper and lower case count as the same.'),
  ignoreOrder: z
    .boolean()
    .default(false)
    .describe('Allows the rows of a query, or the items of an array, in any order.'),
  partial: z.boolean().default(false).describe('Scores the share that is right, counting each surplus as one wrong.'),
  allowEmpty: z.boolean().default(false).describe('Allows tasks in which the right thing is to change nothing.'),
};

export const stateSchema = z.strictObject({
  ...common,
  type: z.literal('state'),
  checks: z.union([z.array(checkSchema).max(MAX_CHECKS), fromColumnSchema]),
  nothingElse: z.boolean().default(true).describe('Fails on a change of the database that no check accounts for.'),
  mayChange: z.array(allowanceSchema).default([]).describe('What may change without a check, such as a log.'),
  seconds: z.number().positive().max(600).default(30).describe('For each query.'),
  ...comparing,
});

export const actionSchema = z
  .strictObject({
    name: name.optional().describe('The tool.'),
    tool: name.optional().describe('The same as "name".'),
    arguments: values.default({}),
    id: name.optional().describe('What "after" calls this action.'),
    after: z.array(name).default([]).describe('The actions that must come before this one.'),
  })
  .refine((action) => (action.name === undefined) !== (action.tool === undefined), 'Name the tool once, in "name".');

export const actionsSchema = z.strictObject({
  ...common,
  type: z.literal('actions'),
  expected: z.union([z.array(actionSchema).max(MAX_ACTIONS), fromColumnSchema]),
  reads: z.array(name).optional().describe('The tools that change nothing, and may be called freely.'),
  writes: z.array(name).min(1).optional().describe('Or else the only tools that count. With neither, all do.'),
  ordered: z.boolean().default(false).describe('Each action must come after the one above it.'),
  ignore: z.array(name).default([]).describe('Arguments that are not compared, as "argument" or "tool.argument".'),
  judged: z.record(name, name).default({}).describe('For such an argument, the criteria by which a model compares it.'),
  model: name.max(200).optional().describe('The judge model. Runs that use another do not rank.'),
  ...comparing,
});

export type StateSpec = z.infer<typeof stateSchema | typeof actionsSchema>;

function source(list: unknown[] | { column: string }): string {
  return isFromColumn(list) ? `the column "${list.column}"` : 'the manifest';
}

export function describeState(spec: StateSpec): string {
  const sentences =
    spec.type === 'state'
      ? [
          `The state that the agent leaves must meet the checks in ${source(spec.checks)}.`,
          spec.nothingElse && 'Nothing else in the database may have changed.',
        ]
      : [
          `The agent must make the calls in ${source(spec.expected)}${spec.ordered ? ', in order' : ''}, and no other call that writes. Failed calls do not count.`,
          spec.model && `The model ${spec.model} judges ${Object.keys(spec.judged).join(', ')}.`,
        ];
  return [...sentences, spec.partial && 'Partial credit is given.'].filter(Boolean).join(' ');
}
