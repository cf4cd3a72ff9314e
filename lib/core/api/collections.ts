import { z } from 'zod';
import { rangeSchema } from '../figures';
import { nameSchema, visibilitySchema } from '../names';
import { boardSetupSchema, entrySchema } from './leaderboards';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

export const MAX_COLLECTION_SIZE = 50;

export const MEAN_RULE =
  'The mean weighs each environment the same, and is given only to a setup that has a ranked run in all of them. ' +
  "Ranks are those of each environment's own board; the order of two means is no claim that they differ.";

export const collectionSchema = z
  .object({
    owner: z.string(),
    name: z.string(),
    description: z.string(),
    visibility: visibilitySchema,
    environments: z.array(z.string()).describe('As owner/name, in order.'),
    withheld: z.int().describe('Environments of the collection that the caller may not see.'),
    manageable: z.boolean().describe('Whether the caller may change it.'),
    createdAt: timestamp,
  })
  .meta({ id: 'Collection' });
export type Collection = z.infer<typeof collectionSchema>;

const cellSchema = z.object(entrySchema.shape).pick({ passRate: true, interval: true, rank: true, runs: true });

export const collectionRowSchema = boardSetupSchema.omit({ setupHash: true }).extend({
  agentHash: z.string().describe('Endpoint, model and sampling. The judge belongs to each environment.'),
  cells: z.array(cellSchema.nullable()).describe('One a column; null where it has no ranked result.'),
  mean: z.number().nullable().describe('Each environment weighs the same. Null unless every cell has a result.'),
  interval: rangeSchema.nullable(),
  missing: z.array(z.string()).describe('The environments in which it has no ranked result.'),
});
export type CollectionRow = z.infer<typeof collectionRowSchema>;

export const collectionBoardSchema = z
  .object({
    collection: collectionSchema,
    columns: z.array(
      z.object({
        environment: z.string(),
        version: z.string().nullable().describe('The latest; null when all are yanked.'),
        split: z.string().nullable(),
      }),
    ),
    rows: z
      .array(collectionRowSchema)
      .describe('Uploads last. Those with a mean first, by mean; then by environments covered.'),
  })
  .meta({ id: 'CollectionBoard' });
export type CollectionBoard = z.infer<typeof collectionBoardSchema>;

const description = z.string().trim().max(500);
const environments = z
  .array(z.string().max(300))
  .min(1, 'Name at least one environment.')
  .max(MAX_COLLECTION_SIZE, `A collection can hold ${MAX_COLLECTION_SIZE} environments at most.`)
  .describe('As owner/name, in the order of the columns.');

export const listCollections = operation({
  method: 'GET',
  path: '/collections',
  summary: 'List collections, newest first',
  scope: null,
  query: pageQuery.extend({ owner: z.string().optional() }),
  reply: z.object({ collections: z.array(collectionSchema), nextCursor }),
});

export const createCollection = operation({
  method: 'POST',
  path: '/collections',
  summary: 'Create a collection of environments',
  scope: 'publish',
  body: z.strictObject({
    name: nameSchema,
    owner: z.string().max(64).optional().describe('A team that you maintain. Default: you.'),
    description: description.default(''),
    visibility: visibilitySchema.default('public'),
    environments,
  }),
  reply: collectionSchema,
  status: 201,
});

export const getCollection = operation({
  method: 'GET',
  path: '/collections/{owner}/{name}',
  summary: 'Get a collection',
  scope: null,
  reply: collectionSchema,
});

export const updateCollection = operation({
  method: 'PATCH',
  path: '/collections/{owner}/{name}',
  summary: 'Change a collection. A list of environments replaces the old one',
  scope: 'publish',
  body: z.strictObject({ description, visibility: visibilitySchema, environments }).partial(),
  reply: collectionSchema,
});

export const deleteCollection = operation({
  method: 'DELETE',
  path: '/collections/{owner}/{name}',
  summary: 'Delete a collection. Its environments and their runs stay',
  scope: 'publish',
  reply: z.object({ deleted: z.string() }),
});

export const getCollectionBoard = operation({
  method: 'GET',
  path: '/collections/{owner}/{name}/leaderboard',
  summary: "Get the board over a collection's environments",
  scope: null,
  reply: collectionBoardSchema,
});
