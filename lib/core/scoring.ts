// The `scoring` section of the manifest.
import { z } from 'zod';
import { relativePathSchema } from './paths';
import { forbiddenSchema, stepsSchema } from './scorers/calls';
import { COLLABORATION_SCORERS } from './scorers/collaboration';
import { common } from './scorers/common';
import { judgeSchema, panelOf } from './scorers/judge';
import { packageScorerSchema } from './scorers/package';
import { rewardsSchema } from './scorers/rewards';
import { pageSchema } from './scorers/page';
import { actionsSchema, stateSchema } from './scorers/state';
import { testsSchema } from './scorers/tests';
import { pathTemplateSchema } from './templates';

const patterns = {
  extract: z.string().optional().describe('A pattern for the answer in the reply. The last match counts.'),
  target: z.string().optional().describe("A pattern for the target in the task's answer. The last match counts."),
};

const ignoreCase = z.boolean().describe('Whether upper and lower case count as the same.');
const allowLists = z.boolean().default(false).describe('Accepts the target as one item in a list of four or more.');
const column = z.string().min(1);

const exactSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('exact'),
  ignoreCase: ignoreCase.default(false),
  ignoreSpacing: z.boolean().default(false).describe('Reads any run of white space as one space.'),
  ignorePunctuation: z.boolean().default(false).describe('Drops punctuation, but for the sign or point of a number.'),
});

const containsSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('contains'),
  ignoreCase: ignoreCase.default(true),
  wholeWords: z.boolean().default(true).describe('Refuses the target inside a longer word or number.'),
  require: z.enum(['any', 'all']).default('any').describe('How many of a list of targets the reply must hold.'),
  allowLists,
});

const regexSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('regex'),
  pattern: z.string().min(1).optional().describe("What the reply must match. Default: the task's answer."),
  ignoreCase: ignoreCase.default(false),
  whole: z.boolean().default(false).describe('The pattern must match the whole text, not a part of it.'),
  allowLists,
});

const numberSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('number'),
  tolerance: z.number().min(0).default(0).describe('The largest difference that passes.'),
  relativeTolerance: z.number().min(0).default(0).describe('The same as a share of the target: 0.01 is 1%.'),
  percent: z
    .enum(['ignore', 'fraction', 'strict'])
    .default('ignore')
    .describe('ignore: 40% is 40. fraction: 40% is 0.4. strict: 40% equals only 40%.'),
});

const mathSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('math'),
  relativeTolerance: z.number().min(0).max(1).default(0).describe('The share by which values may differ: 0.01 is 1%.'),
});

const choiceSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('choice'),
  choices: z
    .union([column, z.array(column).min(2).max(26)])
    .optional()
    .describe('The column that lists the choices, or one column for each. Default: "choices" or "options".'),
  targetIs: z.enum(['auto', 'letter', 'index', 'text']).default('auto').describe('How the target names its choice.'),
  firstIndex: z.literal([0, 1]).default(0).describe('The index of choice A.'),
});

const jsonScorerSchema = z.strictObject({
  ...common,
  ...patterns,
  type: z.literal('json'),
  subset: z.boolean().default(false).describe('Allows keys that the target does not have.'),
  ignoreCase: ignoreCase.default(false),
  ignoreOrder: z.boolean().default(false).describe('Allows the items of an array in any order.'),
  partial: z.boolean().default(false).describe('Scores the share of top-level fields or items that are right.'),
});

export const scriptSchema = z.strictObject({
  ...common,
  type: z.literal('script'),
  file: relativePathSchema.describe('A .py, .ts or .js file that exports score(input).'),
  seconds: z.number().positive().max(3600).default(30),
  memoryMb: z.int().min(64).max(16_384).default(1024),
});

export const scorerSchema = z.discriminatedUnion('type', [
  exactSchema,
  containsSchema,
  regexSchema,
  numberSchema,
  mathSchema,
  choiceSchema,
  jsonScorerSchema,
  scriptSchema,
  judgeSchema,
  testsSchema,
  stateSchema,
  actionsSchema,
  pageSchema,
  forbiddenSchema,
  stepsSchema,
  rewardsSchema,
  ...COLLABORATION_SCORERS,
  packageScorerSchema,
]);
export type ScorerSpec = z.infer<typeof scorerSchema>;
export type SpecOf<Type extends ScorerSpec['type']> = Extract<ScorerSpec, { type: Type }>;
/** The scorers that compare the reply with the task's answer, and need neither a sandbox nor a model. */
export type BuiltInSpec = SpecOf<'exact' | 'contains' | 'regex' | 'number' | 'math' | 'choice' | 'json'>;

export const scoringSchema = z.strictObject({
  pass: z.number().default(1).describe('A reward at or above this passes.'),
  reference: z.string().optional().describe('A right reply, made from {target} or any {column}. Default: the answer.'),
  solution: z
    .strictObject({
      file: pathTemplateSchema.optional(),
      column: column.optional(),
      files: pathTemplateSchema.optional().describe('Copied to /solution with the script, which then runs from there.'),
    })
    .optional()
    .describe('Where each task has a script, a patch or a list of tool calls and replies that solves it.'),
  rubric: z.array(scorerSchema).min(1).max(32),
});
export type Scoring = z.infer<typeof scoringSchema>;

/** The models that the rubric names as judges, each once, in order. */
export function judgesOf({ rubric }: Scoring): string[] {
  const named = rubric.flatMap((spec) => {
    if (spec.type === 'judge') return panelOf(spec);
    if (spec.type === 'handover') return [spec.model];
    if (spec.type === 'package') return spec.judges ?? [];
    return spec.type === 'actions' && spec.model ? [spec.model] : [];
  });
  return [...new Set(named)];
}

export function runsCode(spec: ScorerSpec): boolean {
  return (
    ['script', 'tests', 'package', 'state'].includes(spec.type) || (spec.type === 'steps' && spec.file !== undefined)
  );
}
