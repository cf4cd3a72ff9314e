import { z } from 'zod';
import { visibilitySchema } from '../names';
import { versionQuery } from './fields';
import { operation, timestamp } from './operation';
import { modelChoiceSchema, RUN_LIMITS, runRequestSchema } from './runs';

export const CONNECTION_SECONDS = { usual: 3600, most: 86_400 } as const;

const newRunSchema = z.strictObject({
  agent: modelChoiceSchema.shape.model.describe('What the board calls the agent.'),
  trials: z.int().min(1).max(RUN_LIMITS.trials).default(1),
  visibility: visibilitySchema.default('public').describe('It cannot be changed later.'),
});

export const connectionRequestSchema = runRequestSchema
  .pick({ judge: true, panel: true, cast: true, owner: true, limits: true, specification: true })
  .extend({
    split: runRequestSchema.shape.split.describe('Serves this split alone. Default: every visible split.'),
    seconds: z
      .int()
      .min(1)
      .max(CONNECTION_SECONDS.most)
      .default(CONNECTION_SECONDS.usual)
      .describe('Until it expires.'),
    idleSeconds: z.number().min(0.1).optional().describe("A shorter idle limit than the hub's."),
    run: newRunSchema.optional().describe('Records the episodes as a new run of an outside agent.'),
    runId: z.string().min(1).max(80).optional().describe('Goes on with such a run.'),
  });
export type ConnectionRequest = z.output<typeof connectionRequestSchema>;
export type ConnectionRequestInput = z.input<typeof connectionRequestSchema>;

export const connectionSchema = z.object({
  environment: z.string().describe('owner/name@version'),
  openenvUrl: z.string().describe("The base URL for OpenEnv's clients."),
  mcpUrl: z.string().describe('MCP over streamable HTTP.'),
  restUrl: z.string().describe('The base of /reset and /episodes.'),
  expiresAt: timestamp.nullable().describe('After it no episode starts. Null offline.'),
  idleSeconds: z.number().describe('An episode without a step for this long is closed.'),
  splits: z.array(z.object({ name: z.string(), tasks: z.int() })).describe('Those served, the default first.'),
  standIns: z.array(z.string()).describe('Roles that a script plays, since no model was named for them.'),
  runId: z.string().nullable(),
});
export type Connection = z.infer<typeof connectionSchema>;

export function connectionUrls(restUrl: string): Pick<Connection, 'openenvUrl' | 'mcpUrl' | 'restUrl'> {
  return { openenvUrl: `${restUrl}/openenv`, mcpUrl: `${restUrl}/mcp`, restUrl };
}

export const createConnection = operation({
  method: 'POST',
  path: '/environments/{owner}/{name}/connections',
  summary: 'Get short-lived URLs for live episodes over REST, OpenEnv and MCP',
  scope: 'run',
  query: versionQuery,
  body: connectionRequestSchema,
  reply: connectionSchema,
});
