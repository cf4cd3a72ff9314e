import { onTestFinished } from 'vitest';
import { createModelClient } from '@/lib/adapters/models';
import { ModelError, type ModelRequest, type Provider } from '@/lib/core/model';
import { startModelServer, type ModelHandler } from '../../support/model-server';

Object.assign(process.env, {
  DATABASE_URL: 'unused',
  ENVHUB_DATA_DIR: 'unused',
  ENVHUB_SECRET: 'unused'.repeat(6),
  ENVHUB_ALLOWED_HOSTS: '',
});

export const KEY = 'sk-test-Zq81LmWx0Pv7/Tb3+Rk9YcJd5HsNe2Ua';
export const QUESTION = { role: 'user', content: 'What is 6 × 7?' } as const;
export const BASH = {
  name: 'bash',
  description: 'Runs a command.',
  parameters: { type: 'object', properties: { command: { type: 'string' } } },
};

export async function serve(handler: ModelHandler) {
  const server = await startModelServer(handler);
  onTestFinished(() => server.stop());
  return server;
}

/** A client of a scripted server that stops with the test. */
export async function connect(
  provider: Provider,
  handler: ModelHandler,
  { apiKey = KEY as string | null, allowLoopback = true, baseUrl = (url: string) => url } = {},
) {
  const server = await serve(handler);
  const client = createModelClient({ provider, baseUrl: baseUrl(server.url), model: 'm' }, { apiKey, allowLoopback });
  const ask = (request: Partial<ModelRequest> = {}, signal = new AbortController().signal) =>
    client.complete({ messages: [QUESTION], tools: [], sampling: {}, ...request }, signal);
  return { server, ask };
}

export async function failureOf(call: Promise<unknown>): Promise<ModelError> {
  const outcome = await call.catch((error: unknown) => error);
  if (outcome instanceof ModelError) return outcome;
  throw new Error(`Expected a ModelError, got ${outcome instanceof Error ? outcome.stack : JSON.stringify(outcome)}`);
}
