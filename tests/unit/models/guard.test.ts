// Every name here resolves to the test's own loopback server, so a broken guard could reach nothing else.
import { expect, onTestFinished, test } from 'vitest';
import { createModelClient } from '@/lib/adapters/models';
import type { AddressPolicy } from '@/lib/infra/addresses';
import { createGuardedAgent, permittedAddresses } from '@/lib/infra/guarded-http';
import { connect, failureOf, QUESTION, serve } from './harness';

const at = (address: string) => ({ address, family: 4 });

async function post(url: string, policy: Partial<AddressPolicy>, host = 'models.test') {
  const agent = createGuardedAgent({ allowedHosts: [], allowLoopback: false, ...policy }, async () => [
    at('127.0.0.1'),
  ]);
  onTestFinished(() => agent.destroy());
  const { statusCode, body } = await agent.request({
    origin: `http://${host}:${new URL(url).port}`,
    path: '/v1/chat/completions',
    method: 'POST',
    body: JSON.stringify({ messages: [] }),
  });
  await body.dump();
  return statusCode;
}

test.each(['models.test', '127.0.0.1', '[::ffff:127.0.0.1]'])('%s is refused before anything is sent', async (host) => {
  const server = await serve(() => 'reached');
  await expect(post(server.url, {}, host)).rejects.toMatchObject({ code: 'ENVHUB_BLOCKED' });
  expect(server.requests).toHaveLength(0);
});

test('the operator can allow a name, an address or one port of either', async () => {
  const server = await serve(() => 'reached');
  const port = Number(new URL(server.url).port);
  for (const entry of ['models.test', `models.test:${port}`, '127.0.0.1']) {
    expect(await post(server.url, { allowedHosts: [entry] })).toBe(200);
  }
  await expect(post(server.url, { allowedHosts: [`models.test:${port - 1}`] })).rejects.toThrow('ENVHUB_ALLOWED_HOSTS');
  expect(server.requests).toHaveLength(3);
});

test('of a name with several addresses, only the permitted ones are kept', async () => {
  const policy = { allowedHosts: ['127.0.0.1'], allowLoopback: false };
  const kept = await permittedAddresses({ host: 'models.test', port: 80 }, policy, async () =>
    ['127.0.0.2', '127.0.0.1'].map(at),
  );
  expect(kept).toEqual([at('127.0.0.1')]);
});

test.each(['openai', 'anthropic'] as const)(
  "%s: the admin's open connection is not lent to others",
  async (provider) => {
    const { server, ask } = await connect(provider, () => 'reached');
    await ask();

    const other = createModelClient(
      { provider, baseUrl: server.url, model: 'm' },
      { apiKey: null, allowLoopback: false },
    );
    const request = { messages: [QUESTION], tools: [], sampling: {} };
    const error = await failureOf(other.complete(request, new AbortController().signal));
    expect(error.failure).toEqual({ kind: 'fatal', reason: 'endpoint_blocked' });
    expect(server.requests).toHaveLength(1);
  },
);

test('a redirect is reported and not followed', async () => {
  const elsewhere = await serve(() => 'reached');
  const location = `${elsewhere.url}/chat/completions`;
  const { ask } = await connect('openai', () => ({ status: 307, headers: { location } }));
  const error = await failureOf(ask());
  expect(error.failure).toEqual({ kind: 'fatal', reason: 'bad_parameter' });
  expect(error.message).toContain(location);
  expect(elsewhere.requests).toHaveLength(0);
});
