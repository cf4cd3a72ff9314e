import { z } from 'zod';
import { taskFaultSchema, verdictSchema } from '../audit';
import { bandSchema } from '../band';
import { problemSchema } from '../errors';
import { manifestSchema } from '../manifest';
import { visibilitySchema } from '../names';
import { originSchema } from '../setup';
import { taskSchema } from '../task';
import { bandParameter, difficultySourceSchema, sourceQuery, taskDifficultySchema } from './bands';
import { versionQuery } from './fields';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

const ARCHIVE = 'application/gzip';

const ref = z.string().describe('owner/name@version');
const digest = z.string().describe('sha256:…, over the list of files.');

const splitName = z.string().max(200).optional().describe('Default: `test`, or else the first visible split.');

export const splitSchema = z.object({ name: z.string(), hidden: z.boolean(), tasks: z.int() }).meta({ id: 'Split' });
export type Split = z.infer<typeof splitSchema>;

const bandMatchSchema = z.object({
  band: bandSchema,
  tasks: z.int(),
  measured: z.int(),
  split: z.string(),
  setupHash: z.string(),
});
export type BandMatch = z.infer<typeof bandMatchSchema>;

export const auditSummarySchema = z
  .object({
    verdict: verdictSchema,
    audited: z.boolean().describe('False until an audit is completed.'),
    underWay: z.boolean(),
    overturned: z.int().describe('Earlier audits that found a flaw which a later one cleared.'),
    customJudge: z.boolean().describe("It rests on a judge at an endpoint that the hub's admin has not verified."),
  })
  .meta({ id: 'AuditSummary' });
export type AuditSummary = z.infer<typeof auditSummarySchema>;

export const quarantineSchema = z.object({ reason: z.string(), by: z.string(), at: timestamp });

export const environmentSummarySchema = z
  .object({
    ref,
    owner: z.string(),
    name: z.string(),
    version: z.string(),
    description: z.string(),
    tags: z.array(z.string()),
    license: z.string().nullable(),
    visibility: visibilitySchema,
    resultsOnly: z.boolean().describe('Holds imported results, and nothing to run or pull.'),
    yanked: z.boolean(),
    taskCount: z.int().describe('Over all splits.'),
    splits: z.array(splitSchema),
    tools: z.array(z.string()).describe("The types of the harness's tools. With none it is single-turn."),
    scorers: z.array(z.string()).describe("The types of the rubric's scorers."),
    needsSandbox: z.boolean(),
    audit: auditSummarySchema.nullable().describe('Null where it holds only results.'),
    best: z
      .object({
        model: z.string(),
        passRate: z.number(),
        origin: originSchema,
        substituted: z.literal(true).optional(),
      })
      .nullable()
      .describe('Of public, ranked model runs.'),
    inBand: bandMatchSchema
      .optional()
      .describe("In a list filtered by `model`: that model's split and setup with the most tasks in the band."),
    stars: z.int(),
    pulls: z.int().describe('Complete downloads of an archive, over all versions.'),
    runs: z.int().describe('Those that the caller may see, over all versions.'),
    forkedFrom: ref.nullable().describe('Its origin, if it is a fork and the caller may see the origin.'),
    takedown: z
      .object({ at: timestamp, reason: z.string() })
      .nullable()
      .describe('Set while an admin has taken it down. Only its owners and admins then see it.'),
    updatedAt: timestamp,
  })
  .meta({ id: 'EnvironmentSummary' });
export type EnvironmentSummary = z.infer<typeof environmentSummarySchema>;

export const environmentSchema = environmentSummarySchema
  .extend({
    digest,
    harnessHash: z.string(),
    scoringHash: z.string(),
    manifest: manifestSchema,
    readme: z.string().nullable().describe('Markdown, as its publisher wrote it.'),
    defaultSplit: z.string().nullable(),
    latestVersion: z.string().nullable().describe('Null when every version is yanked.'),
    yankReason: z.string().nullable(),
    maintainer: z.boolean().describe('Whether the caller maintains it.'),
    starred: z.boolean().describe('By the caller.'),
    forks: z.int().describe('Those that the caller may see.'),
    publishedAt: timestamp,
  })
  .meta({ id: 'Environment' });
export type Environment = z.infer<typeof environmentSchema>;

export const versionSummarySchema = z
  .object({
    ref,
    version: z.string(),
    digest,
    harnessHash: z.string(),
    scoringHash: z.string(),
    taskCount: z.int(),
    splits: z.array(splitSchema),
    latest: z.boolean(),
    yanked: z.boolean(),
    yankReason: z.string().nullable(),
    publishedAt: timestamp,
  })
  .meta({ id: 'Version' });
export type VersionSummary = z.infer<typeof versionSummarySchema>;

export const listedFileSchema = z
  .object({
    path: z.string(),
    size: z.int(),
    executable: z.boolean(),
    hash: z.string().describe("SHA-256 of the bytes. For a hidden file, HMAC-SHA-256 of that under the list's salt."),
    hidden: z.boolean().describe("It belongs to a hidden split, or the manifest's `withhold` lists it."),
    withheld: z.boolean().describe('The caller may not read it.'),
  })
  .meta({ id: 'File' });
export type ListedFile = z.infer<typeof listedFileSchema>;

const fileListSchema = z.object({
  ref,
  digest,
  salt: z.string().nullable().describe('Given to maintainers, so that they can verify hidden files.'),
  files: z.array(listedFileSchema),
});
export type FileList = z.infer<typeof fileListSchema>;

export const listedTaskSchema = taskSchema
  .extend({
    split: z.string(),
    position: z.int().describe('Its place in the split, from 0.'),
    group: z.string().nullable(),
    fault: z
      .object({ kind: taskFaultSchema.shape.fault, audit: z.int().describe('The number of the audit that found it.') })
      .optional(),
    quarantine: quarantineSchema.optional(),
    difficulty: taskDifficultySchema
      .nullable()
      .optional()
      .describe('In a list with a run, a setup, a band or a sort by difficulty. Null when nothing is scored.'),
  })
  .meta({ id: 'Task' });
export type ListedTask = z.infer<typeof listedTaskSchema>;

export const taskPageSchema = z.object({
  ref,
  split: z.string(),
  total: z.int().describe('Tasks that match, over all pages.'),
  source: difficultySourceSchema.optional().describe('What the difficulties are derived from.'),
  band: bandSchema.optional(),
  quarantined: z.int().optional().describe('Tasks of the band or the subset that are left out, if any are.'),
  tasks: z.array(listedTaskSchema),
  nextCursor,
});
export type TaskPage = z.infer<typeof taskPageSchema>;

const publicationSchema = z.object({
  ref,
  digest,
  created: z.boolean().describe('False when this very content was published before.'),
  visibility: visibilitySchema,
  splits: z.array(splitSchema),
  columns: z
    .record(z.string(), z.partialRecord(z.enum(['id', 'prompt', 'answer', 'group']), z.string()))
    .describe('For each split, the columns that were read. Empty when nothing was created.'),
  warnings: z.array(problemSchema),
});
export type Publication = z.infer<typeof publicationSchema>;

/** What the harness filter calls a harness with no parts. */
export const SINGLE_TURN = 'single-turn';

export const environmentSortSchema = z.enum(['relevance', 'recent', 'stars', 'pulls', 'runs']);
export type EnvironmentSort = z.infer<typeof environmentSortSchema>;

const facetSchema = z.object({ value: z.string(), count: z.int() }).meta({ id: 'Facet' });
export type Facet = z.infer<typeof facetSchema>;

const facetValues = z.array(facetSchema);
const facetsSchema = z.object({ tag: facetValues, harness: facetValues, license: facetValues, owner: facetValues });
export type Facets = z.infer<typeof facetsSchema>;
export type FacetName = keyof Facets;

export const environmentListSchema = z.object({
  environments: z.array(environmentSummarySchema),
  total: z.int(),
  facets: facetsSchema.describe('The 50 most used values of each filter, and how many environments each would give.'),
  nextCursor,
});
export type EnvironmentList = z.infer<typeof environmentListSchema>;

const filter = z.string().max(200).optional();

export const listEnvironments = operation({
  method: 'GET',
  path: '/environments',
  summary: 'Search, filter and sort environments',
  scope: null,
  query: pageQuery.extend({
    q: filter.describe('Words to find in the owner, name, description, tags or README. Typos are forgiven.'),
    owner: filter,
    tag: filter,
    harness: filter.describe(`${SINGLE_TURN}, or the type of a part in harness.tools.`),
    license: filter,
    starredBy: filter.describe("A user's name."),
    sort: environmentSortSchema.optional().describe('Default: relevance with `q`, and recent without.'),
    model: z
      .string()
      .max(200)
      .optional()
      .describe('Only those whose latest version has tasks in `band` for this model.'),
    band: bandParameter.optional().describe('With `model`: low:high, sweet-spot (the default) or has-signal.'),
  }),
  reply: environmentListSchema,
});

export const publishEnvironment = operation({
  method: 'POST',
  path: '/environments',
  summary: "Publish a version from a zip or tar archive of an environment's folder",
  scope: 'publish',
  query: z.object({
    owner: z.string().max(200).optional().describe('Default: the caller.'),
    visibility: visibilitySchema.optional().describe('Default: public, or what the environment already is.'),
  }),
  body: { contentTypes: [ARCHIVE, 'application/x-tar', 'application/zip'] },
  reply: publicationSchema,
});

export const getEnvironment = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}',
  summary: 'Describe an environment at one version',
  scope: null,
  query: versionQuery,
  reply: environmentSchema,
});

export const setVisibility = operation({
  method: 'PATCH',
  path: '/environments/{owner}/{name}',
  summary: 'Make an environment public or private',
  scope: 'publish',
  body: z.strictObject({ visibility: visibilitySchema }),
  reply: environmentSchema,
});

export const listVersions = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/versions',
  summary: 'List versions, the highest first',
  scope: null,
  query: pageQuery,
  reply: z.object({ versions: z.array(versionSummarySchema), nextCursor }),
});

export const setYanked = operation({
  method: 'PATCH',
  path: '/environments/{owner}/{name}/versions/{version}',
  summary: 'Yank a version, or restore it',
  scope: 'publish',
  body: z.strictObject({ yanked: z.boolean(), reason: z.string().max(500).optional() }),
  reply: versionSummarySchema,
});

export const listFiles = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/files',
  summary: "List a version's files with their hashes",
  scope: null,
  query: versionQuery,
  reply: fileListSchema,
});

export const readFile = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/file',
  summary: 'Download one file',
  scope: null,
  query: versionQuery.extend({ path: z.string().min(1).max(2000) }),
  reply: { contentTypes: ['application/octet-stream'] },
});

export const downloadArchive = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/archive',
  summary: 'Pull the files that the caller may read, as a gzipped tar archive',
  scope: null,
  query: versionQuery,
  reply: { contentTypes: [ARCHIVE] },
});

export const taskSortSchema = z.enum(['position', 'hardest', 'easiest']);

export const taskMarkSchema = z.enum(['broken', 'flaky', 'quarantined']);

const taskFilterSchema = pageQuery.extend({
  ...sourceQuery.shape,
  q: z.string().max(200).optional().describe('Text to find in the id, prompt, answer or metadata.'),
  band: bandParameter.optional(),
  subset: z.string().min(1).max(200).optional().describe("Only a subset's tasks, in its version and split."),
  mark: taskMarkSchema.optional().describe('Only those that an audit found broken or flaky, or those in quarantine.'),
  sort: taskSortSchema.optional().describe("Default: position, the dataset's order."),
});
export type TaskFilter = Partial<Omit<z.infer<typeof taskFilterSchema>, 'version'>>;

export const listTasks = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/tasks',
  summary: "List a split's tasks, or those of a band or a subset",
  scope: null,
  query: taskFilterSchema,
  reply: taskPageSchema,
});

export const getTask = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/task',
  summary: 'Get one task by its id',
  scope: null,
  query: versionQuery.extend({ id: z.string().min(1).max(2000), split: splitName }),
  reply: listedTaskSchema,
});

export const getManifestSchema = operation({
  method: 'GET',
  path: '/manifest.schema.json',
  summary: 'The JSON Schema of envhub.yaml',
  scope: null,
  reply: z.record(z.string(), z.unknown()),
});
