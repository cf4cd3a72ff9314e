// Saved models and verified endpoints. A key goes in and never comes back out.
import { z } from 'zod';
import { priceSchema, providerSchema, rateLimitSchema } from '../model';
import { pauseReasonSchema } from '../outcome';
import { usageSchema } from '../transcript';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

const line = z
  .string()
  .trim()
  .min(1, 'It cannot be empty.')
  .max(200, 'Use 200 characters at most.')
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Use one line of text, without control characters.');

export const modelNameSchema = line.describe("The model's name at the endpoint.");

export const baseUrlSchema = z.string().max(500, 'Use 500 characters at most.').describe('Usually ends in /v1.');

export const apiKeySchema = z
  .string()
  .trim()
  .min(1, 'The key is empty. Leave it out if the endpoint needs none.')
  .max(8192, 'A key can be 8,192 characters at most.')
  .regex(/^[\x20-\x7e]*$/, 'The key holds a line break or a character that is not ASCII. Copy it again.');

export const savedModelSchema = z
  .object({
    id: z.string(),
    owner: z.string().describe('A run uses the saved models of its own owner.'),
    label: z.string(),
    provider: providerSchema,
    baseUrl: z.string(),
    model: z.string(),
    hasKey: z.boolean(),
    price: priceSchema.nullable().describe('US dollars per million tokens; null when unknown.'),
    rateLimit: rateLimitSchema.nullable(),
    verified: z.boolean().describe("Whether the hub's operator has verified the endpoint."),
    createdAt: timestamp,
  })
  .meta({ id: 'SavedModel' });
export type SavedModel = z.infer<typeof savedModelSchema>;

const connectionSchema = z.strictObject({
  provider: providerSchema
    .optional()
    .describe("The wire protocol. Default: anthropic at Anthropic's URL, else openai."),
  baseUrl: baseUrlSchema,
  model: modelNameSchema,
  apiKey: apiKeySchema.nullable().optional(),
});
export type Connection = z.infer<typeof connectionSchema>;

const newModelSchema = connectionSchema.extend({
  label: line.optional().describe("What you call it. Default: the model's name."),
  price: priceSchema.nullable().optional(),
  rateLimit: rateLimitSchema.nullable().optional(),
});
export type NewModel = z.infer<typeof newModelSchema> & { owner?: string | undefined };

const connectionChangesSchema = connectionSchema.partial();
export type ConnectionChanges = z.infer<typeof connectionChangesSchema>;

const owner = z.string().max(64).optional().describe('A team that you maintain. Default: you.');

const modelChangesSchema = newModelSchema
  .partial()
  .describe(
    'What is left out stays; null removes the key, the price or the rate limit. A new base URL needs the key again.',
  );
export type ModelChanges = z.infer<typeof modelChangesSchema>;

export const connectionTestSchema = z
  .discriminatedUnion('ok', [
    z.object({ ok: z.literal(true), ms: z.int(), reply: z.string(), usage: usageSchema.nullable() }),
    z.object({
      ok: z.literal(false),
      reason: z.enum([
        ...pauseReasonSchema.exclude(['budget_reached', 'store_refused']).options,
        'unavailable',
        'declined',
      ]),
      message: z.string(),
    }),
  ])
  .meta({ id: 'ConnectionTest' });
export type ConnectionTest = z.infer<typeof connectionTestSchema>;

const modelListSchema = z.object({ models: z.array(savedModelSchema), nextCursor });
export type ModelList = z.infer<typeof modelListSchema>;

export const listModels = operation({
  method: 'GET',
  path: '/models',
  summary: "List your saved models, or a team's",
  scope: 'run',
  query: pageQuery.extend({ owner }),
  reply: modelListSchema,
});

export const createModel = operation({
  method: 'POST',
  path: '/models',
  summary: 'Save a model',
  scope: 'run',
  body: newModelSchema.extend({ owner }),
  reply: savedModelSchema,
  status: 201,
});

export const getModel = operation({
  method: 'GET',
  path: '/models/{id}',
  summary: 'Read a saved model',
  scope: 'run',
  reply: savedModelSchema,
});

export const updateModel = operation({
  method: 'PATCH',
  path: '/models/{id}',
  summary: 'Change a saved model',
  scope: 'run',
  body: modelChangesSchema,
  reply: savedModelSchema,
});

export const deleteModel = operation({
  method: 'DELETE',
  path: '/models/{id}',
  summary: 'Delete a saved model and its key',
  scope: 'run',
  reply: savedModelSchema,
});

export const testConnection = operation({
  method: 'POST',
  path: '/models/test',
  summary: 'Send one tiny request to a model that is not saved',
  scope: 'run',
  body: connectionSchema,
  reply: connectionTestSchema,
});

export const testModel = operation({
  method: 'POST',
  path: '/models/{id}/test',
  summary: 'Send one tiny request to a saved model, optionally with changes that are not saved',
  scope: 'run',
  body: connectionChangesSchema,
  reply: connectionTestSchema,
});

export const verifiedEndpointSchema = z
  .object({ baseUrl: z.string(), createdAt: timestamp })
  .meta({ id: 'VerifiedEndpoint' });
export type VerifiedEndpoint = z.infer<typeof verifiedEndpointSchema>;

const endpointListSchema = z.object({ endpoints: z.array(verifiedEndpointSchema), nextCursor });
export type EndpointList = z.infer<typeof endpointListSchema>;

export const listEndpoints = operation({
  method: 'GET',
  path: '/endpoints',
  summary: 'List the endpoints that the operator has verified',
  scope: 'admin',
  query: pageQuery,
  reply: endpointListSchema,
});

export const addEndpoint = operation({
  method: 'POST',
  path: '/endpoints',
  summary: 'Trust an endpoint to serve the models it names and to receive hidden splits',
  scope: 'admin',
  body: z.strictObject({ baseUrl: baseUrlSchema }),
  reply: verifiedEndpointSchema,
  status: 201,
});

export const removeEndpoint = operation({
  method: 'DELETE',
  path: '/endpoints',
  summary: 'Stop trusting an endpoint',
  scope: 'admin',
  query: z.object({ baseUrl: baseUrlSchema }),
  reply: verifiedEndpointSchema,
});
