// The artifacts of a terminal or a repository: what the agent left there.
import { z } from 'zod';

export const LEFT = {
  /** A repository's work tree against its start. */
  patch: 'patch.diff',
  /** All of a terminal's kept paths. */
  files: 'files.tar.gz',
  /** How those differ from the start. Where nothing could be kept, it stands alone and says why. */
  changes: 'changes.json',
  /** Where the whole root is kept: how the servers that were still listening had been started. */
  servers: 'servers.json',
} as const;

const changeStatusSchema = z.enum(['added', 'changed', 'removed']);
export type ChangeStatus = z.infer<typeof changeStatusSchema>;

export const changesSchema = z.object({
  fault: z.string().nullable().describe("Why the agent's work could not be kept."),
  changes: z.array(
    z.object({
      path: z.string(),
      status: changeStatusSchema,
      type: z.enum(['file', 'directory', 'symlink']),
      size: z.int(),
    }),
  ),
  leftOut: z.array(z.object({ path: z.string(), why: z.enum(['special', 'link']), target: z.string().optional() })),
});
export type Changes = z.infer<typeof changesSchema>;

const wordSchema = z.string().regex(/^[^\0]*$/);
export const serverSchema = z.object({
  ports: z.array(z.int().min(1).max(65_535)),
  folder: wordSchema,
  command: z.array(wordSchema),
  variables: z.array(wordSchema).describe('Each is NAME=VALUE.'),
});
export type LeftServer = z.infer<typeof serverSchema>;
