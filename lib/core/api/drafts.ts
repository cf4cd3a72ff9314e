// Environments that are being put together. A draft is its author's alone, and every change names its revision.
import { z } from 'zod';
import { problemSchema } from '../errors';
import { nameSchema, visibilitySchema } from '../names';
import { gradeSchema } from '../outcome';
import { relativePathSchema } from '../paths';
import { taskSchema } from '../task';
import { operation, timestamp } from './operation';
import { publishEnvironment, splitSchema } from './registry';
import { sourceSchema } from './sources';

const MB = 1024 * 1024;

/** docs/publishing.md states these. A draft also keeps to the limits of a version. */
export const DRAFT_LIMITS = { drafts: 50, bytes: 4096 * MB, uploadBytes: 512 * MB, textBytes: MB } as const;

/** Rows on one page of a preview. */
export const PREVIEW_ROWS = 10;

const BYTES = { contentTypes: ['application/octet-stream'] };
const REVISION = 'The revision that the change was made on. Any other is refused with edit_conflict.';
const revision = z.int().describe(REVISION);
const owner = z.string().max(200).optional().describe('A user or a team. Default: the caller.');
const pathQuery = z.object({ path: relativePathSchema });

const draftSummarySchema = z
  .object({
    id: z.string(),
    owner: z.string().describe('Whom it will be published as.'),
    name: z.string().describe('As its manifest spells it, valid or not.'),
    version: z.string(),
    visibility: visibilitySchema,
    basedOn: z.string().nullable().describe('The version that it was copied from.'),
    revision: z.int(),
    updatedAt: timestamp,
  })
  .meta({ id: 'DraftSummary' });
export type DraftSummary = z.infer<typeof draftSummarySchema>;

const draftFileSchema = z.object({
  path: z.string(),
  size: z.int(),
  executable: z.boolean(),
  hash: z.string().describe('SHA-256 of the bytes.'),
  dataset: z.boolean().describe('It holds tasks, and so is published only while the manifest names it.'),
  published: z.boolean().describe('Whether publishing takes it along.'),
  hidden: z.boolean().describe('It holds a hidden split, or the manifest withholds it.'),
  madeFrom: z.string().nullable().describe('The file that was divided to make it.'),
});
export type DraftFile = z.infer<typeof draftFileSchema>;

const draftSchema = draftSummarySchema
  .extend({ manifest: z.string().describe('The text of envhub.yaml.'), files: z.array(draftFileSchema) })
  .meta({ id: 'Draft' });
export type Draft = z.infer<typeof draftSchema>;

export const listDrafts = operation({
  method: 'GET',
  path: '/drafts',
  summary: "List the caller's drafts, the most recently changed first",
  scope: 'publish',
  reply: z.object({ drafts: z.array(draftSummarySchema) }),
});

const draftStartSchema = z.strictObject({
  from: z.string().max(400).optional().describe('owner/name[@version] of an environment that the caller maintains.'),
  source: sourceSchema.optional(),
  owner,
});
export type DraftStart = z.infer<typeof draftStartSchema>;

const startedSchema = draftSchema.extend({
  warnings: z.array(problemSchema).describe('What the source said of its rows, such as that they are only a part.'),
});
export type StartedDraft = z.infer<typeof startedSchema>;

export const createDraft = operation({
  method: 'POST',
  path: '/drafts',
  summary: 'Start a draft from a URL or Hugging Face (`source`), or as the next version of an environment (`from`)',
  scope: 'publish',
  body: draftStartSchema,
  reply: startedSchema,
  status: 201,
});

export const uploadDraft = operation({
  method: 'POST',
  path: '/drafts/upload',
  summary: 'Start a draft from a dataset or an archive. What it lacks of a manifest is guessed.',
  scope: 'publish',
  query: z.object({ name: relativePathSchema.describe("The file's name."), owner }),
  body: BYTES,
  reply: draftSchema,
  status: 201,
});

export const getDraft = operation({
  method: 'GET',
  path: '/drafts/{id}',
  summary: 'Describe a draft, with its manifest and its list of files',
  scope: 'publish',
  reply: draftSchema,
});

const fileChangeSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('write'), path: relativePathSchema, text: z.string() }),
  z.strictObject({ type: z.literal('rename'), path: relativePathSchema, to: relativePathSchema }),
  z.strictObject({ type: z.literal('delete'), path: relativePathSchema }),
  z
    .strictObject({ type: z.literal('include'), path: relativePathSchema })
    .describe('Publishes a dataset file though the manifest does not name it.'),
]);
export type FileChange = z.infer<typeof fileChangeSchema>;

const draftChangeSchema = z.strictObject({
  revision,
  owner: z.string().max(200).optional(),
  visibility: visibilitySchema.optional(),
  files: z.array(fileChangeSchema).max(100).default([]).describe('Applied in order, all or none.'),
});
export type DraftChange = z.infer<typeof draftChangeSchema>;

export const changeDraft = operation({
  method: 'PATCH',
  path: '/drafts/{id}',
  summary: "Write, rename or delete a draft's files, or set its owner or visibility",
  scope: 'publish',
  body: draftChangeSchema,
  reply: draftSchema,
});

export const deleteDraft = operation({
  method: 'DELETE',
  path: '/drafts/{id}',
  summary: 'Delete a draft and its files',
  scope: 'publish',
  reply: z.object({ deleted: z.string() }),
});

const fileUploadSchema = pathQuery.extend({
  revision: z.coerce.number().int().describe(REVISION),
  split: nameSchema.optional().describe('Makes the file this split, in place of any file that the split had.'),
});
export type FileUpload = z.infer<typeof fileUploadSchema>;

export const uploadDraftFile = operation({
  method: 'PUT',
  path: '/drafts/{id}/file',
  summary: 'Add a file to a draft, or replace one',
  scope: 'publish',
  query: fileUploadSchema,
  body: BYTES,
  reply: draftSchema,
});

export const downloadDraftFile = operation({
  method: 'GET',
  path: '/drafts/{id}/file',
  summary: 'Download one file of a draft',
  scope: 'publish',
  query: pathQuery,
  reply: BYTES,
});

const draftTextSchema = z.object({
  hash: z.string(),
  text: z.string().nullable().describe('Null for a file that is too large to edit, or is not UTF-8 text.'),
});
export type DraftText = z.infer<typeof draftTextSchema>;

export const readDraftText = operation({
  method: 'GET',
  path: '/drafts/{id}/text',
  summary: 'Read one file of a draft as text',
  scope: 'publish',
  query: pathQuery,
  reply: draftTextSchema,
});

export const downloadDraft = operation({
  method: 'GET',
  path: '/drafts/{id}/archive',
  summary: 'Download the files that publishing would take, as a gzipped tar archive',
  scope: 'publish',
  reply: { contentTypes: ['application/gzip'] },
});

const columnSchema = z.object({
  name: z.string(),
  values: z
    .array(z.object({ value: z.string(), rows: z.int() }))
    .nullable()
    .describe('Null where they are many or long.'),
});

const rowPreviewSchema = z.object({
  total: z.int().describe('The rows that can be read.'),
  columns: z.array(columnSchema),
  fields: z.partialRecord(z.enum(['id', 'prompt', 'answer', 'group']), z.string()).describe('The columns in use.'),
  sheets: z.array(z.string()).describe('Of a workbook.'),
  rows: z.array(z.object({ line: z.int().nullable(), cells: z.array(z.string()).describe('Cut where long.') })),
  problems: z.array(problemSchema).describe('Why the file cannot be read to its end.'),
});
export type RowPreview = z.infer<typeof rowPreviewSchema>;

export const previewDraftRows = operation({
  method: 'GET',
  path: '/drafts/{id}/rows',
  summary: 'Preview the rows and columns of a dataset file',
  scope: 'publish',
  query: pathQuery.extend({ offset: z.coerce.number().int().min(0).default(0) }),
  reply: rowPreviewSchema,
});

const part = { name: nameSchema, hidden: z.boolean().default(false) };

const divisionSchema = z.discriminatedUnion('by', [
  z.strictObject({
    by: z.literal('share'),
    seed: z.int().default(0),
    splits: z
      .array(z.strictObject({ ...part, percent: z.number().positive().max(100) }))
      .min(1)
      .max(100),
  }),
  z.strictObject({
    by: z.literal('column'),
    column: z.string().min(1),
    splits: z
      .array(z.strictObject({ ...part, values: z.array(z.string()).min(1).max(1000) }))
      .min(1)
      .max(100)
      .describe('A row whose value none of them lists is left out.'),
  }),
]);
export type Division = z.infer<typeof divisionSchema>;

export const divideDraftFile = operation({
  method: 'POST',
  path: '/drafts/{id}/splits',
  summary: 'Divide a dataset file into splits, in place of those that it held. The file itself is then not published.',
  scope: 'publish',
  body: z.strictObject({ revision, path: relativePathSchema, division: divisionSchema }),
  reply: draftSchema,
});

const draftCheckSchema = z.object({
  revision: z.int(),
  problems: z.array(problemSchema).describe('Each of these stops publishing.'),
  warnings: z.array(problemSchema),
  splits: z.array(splitSchema).describe('Empty until every row can be read.'),
});
export type DraftCheck = z.infer<typeof draftCheckSchema>;

export const checkDraft = operation({
  method: 'GET',
  path: '/drafts/{id}/check',
  summary: 'Run the checks of publishing on a draft',
  scope: 'publish',
  reply: draftCheckSchema,
});

const split = z.string().max(200).optional().describe('Default: `test`, or else the first split.');
const POSITION = 'Its place in the split, from 0.';

export interface TaskPlace {
  split?: string | undefined;
  position: number;
}

const draftTaskSchema = z.object({
  split: z.string(),
  position: z.int(),
  last: z.boolean(),
  task: taskSchema,
  system: z.string().nullable(),
  tools: z.array(z.string()).describe("The types of the harness's parts."),
  rules: z.array(z.string()).describe("Each scorer's rule in words."),
  reference: z.string().nullable().describe('A reply that ought to pass. Null where none can be made.'),
});
export type DraftTask = z.infer<typeof draftTaskSchema>;

export const getDraftTask = operation({
  method: 'GET',
  path: '/drafts/{id}/task',
  summary: 'Get one task of a draft, as it would be published',
  scope: 'publish',
  query: z.object({ split, position: z.coerce.number().int().min(0).default(0).describe(POSITION) }),
  reply: draftTaskSchema,
});

const draftScoreSchema = z.object({
  grade: gradeSchema.nullable().describe('Null when every scorer was skipped.'),
  skipped: z.array(z.string()).describe('Scorers that need a run. The reward leaves them out.'),
});
export type DraftScore = z.infer<typeof draftScoreSchema>;

export const scoreDraftReply = operation({
  method: 'POST',
  path: '/drafts/{id}/score',
  summary: "Score a reply to one of a draft's tasks",
  scope: 'publish',
  body: z.strictObject({ split, position: z.int().min(0).default(0).describe(POSITION), reply: z.string() }),
  reply: draftScoreSchema,
});

export const publishDraft = operation({
  method: 'POST',
  path: '/drafts/{id}/publish',
  summary: 'Publish a draft as a version, and delete the draft',
  scope: 'publish',
  body: z.strictObject({ revision }),
  reply: publishEnvironment.reply,
});
