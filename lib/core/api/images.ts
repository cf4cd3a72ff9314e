import { z } from 'zod';
import { imageSchema } from '../image-schema';
import { versionQuery } from './fields';
import { operation, timestamp } from './operation';

const imageQuery = versionQuery.extend({
  task: z.string().min(1).max(256).optional().describe('Where each task has its own image. Default: the first.'),
});

export const imageStatusSchema = z
  .object({
    ref: z.string().describe('owner/name@version'),
    task: z.string().nullable().describe('Whose own image this is. Null where all tasks share one.'),
    declaration: imageSchema,
    key: z
      .string()
      .describe("Covers the declaration and the build context. An owner's versions with one key share one image."),
    status: z.enum(['unbuilt', 'queued', 'building', 'ready', 'failed']).describe('Of the latest build.'),
    build: z.int().describe('Raised each time that a build is queued, which also empties the log.'),
    ahead: z.int().describe('Builds before this one, while it is queued.'),
    error: z.string().nullable(),
    digest: z.string().nullable().describe('Of the image in use: that of the last build that succeeded.'),
    bytes: z.int().nullable(),
    startedAt: timestamp.nullable(),
    finishedAt: timestamp.nullable(),
    log: z.string().nullable().describe('From `logFrom` on. Null where the Dockerfile is withheld from the caller.'),
    logLength: z.int().describe('The next `logFrom`.'),
    maintainer: z.boolean().describe('Whether the caller may start and cancel builds.'),
  })
  .meta({ id: 'ImageStatus' });
export type ImageStatus = z.infer<typeof imageStatusSchema>;

export const getImage = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/image',
  summary: "Read the state and the build log of a version's image",
  scope: null,
  query: imageQuery.extend({ logFrom: z.coerce.number().int().min(0).default(0) }),
  reply: imageStatusSchema,
});

export const buildImage = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/image/build',
  summary: "Build a version's image, unless it is built or on its way",
  scope: 'publish',
  query: imageQuery,
  body: z.strictObject({ rebuild: z.boolean().default(false).describe('Build it again, on a fresh base image.') }),
  reply: imageStatusSchema,
  status: 202,
});

export const cancelImageBuild = operation({
  method: 'DELETE',
  path: '/environments/{owner}/{name}/image/build',
  summary: "Cancel the build of a version's image",
  scope: 'publish',
  query: imageQuery,
  reply: imageStatusSchema,
});
