import type { Endpoint, ModelClient, Provider } from '@/lib/core/model';
import { config } from '@/lib/infra/config';
import { guardedAgent, hubPolicy } from '@/lib/infra/guarded-http';
import { createTransport, type Transport } from './transport';

export interface ModelAccess {
  apiKey: string | null;
  allowLoopback: boolean;
}

type MakeClient = (endpoint: Endpoint, transport: Transport) => ModelClient;

// An SDK is loaded on its first call, so a process pays memory only for the protocols that it speaks.
const PROTOCOLS: Record<Provider, () => Promise<MakeClient>> = {
  openai: async () => (await import('./openai')).openaiClient,
  anthropic: async () => (await import('./anthropic')).anthropicClient,
};

/** Clients share their connections. Keep one for a run rather than making one for each call. */
export function createModelClient(endpoint: Endpoint, { apiKey, allowLoopback }: ModelAccess): ModelClient {
  const transport = createTransport({
    baseUrl: endpoint.baseUrl,
    apiKey,
    agent: guardedAgent(hubPolicy(allowLoopback)),
    timeoutSeconds: config().ENVHUB_MODEL_TIMEOUT_SECONDS,
  });
  let client: Promise<ModelClient> | undefined;
  return {
    async complete(request, signal) {
      client ??= PROTOCOLS[endpoint.provider]().then((make) => make(endpoint, transport));
      return (await client).complete(request, signal);
    },
  };
}
