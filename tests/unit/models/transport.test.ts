import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withoutKey } from '@/lib/adapters/models/redact';
import { config } from '@/lib/infra/config';
import { MAX_REPLY_BYTES } from '@/lib/infra/guarded-http';
import { connect, failureOf, KEY } from './harness';

const never = () => new Promise<never>(() => {});
const maybeBilled = { kind: 'transient', retryAfterMs: null, maybeBilled: true };

describe.each(['openai', 'anthropic'] as const)('%s', (provider) => {
  test('sends the key that it was given', async () => {
    const { server, ask } = await connect(provider, () => '42');
    expect(await ask()).toEqual({
      message: { role: 'assistant', content: '42', finish: 'stop' },
      usage: { inputTokens: 10, cachedTokens: 0, outputTokens: 5 },
    });
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test("takes nothing from the operator's own variables", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const { server, ask } = await connect(provider, () => '42', { apiKey: null });
    for (const name of ['API_KEY', 'ADMIN_KEY', 'AUTH_TOKEN', 'ORG_ID', 'PROJECT_ID']) {
      for (const sdk of ['OPENAI', 'ANTHROPIC']) vi.stubEnv(`${sdk}_${name}`, 'operators-own');
    }
    for (const sdk of ['OPENAI', 'ANTHROPIC']) {
      vi.stubEnv(`${sdk}_BASE_URL`, `${server.url}/operators-own`);
      vi.stubEnv(`${sdk}_CUSTOM_HEADERS`, 'X-Gateway: operators-own\nAuthorization: operators-own');
    }
    await ask();
    expect(JSON.stringify(server.requests)).not.toContain('operators-own');
    expect(server.requests[0].headers).not.toHaveProperty('authorization');
  });

  test('leaves retrying to the engine', async () => {
    const { server, ask } = await connect(provider, () => ({ status: 500, headers: { 'x-should-retry': 'true' } }));
    expect((await failureOf(ask())).failure.kind).toBe('transient');
    expect(server.requests).toHaveLength(1);
  });

  test('a dropped request may have been billed', async () => {
    const { ask } = await connect(provider, () => ({ drop: true }));
    expect((await failureOf(ask())).failure).toEqual(maybeBilled);
  });

  test('a request that outlasts the timeout is given up', async () => {
    const settings = config();
    const usual = settings.ENVHUB_MODEL_TIMEOUT_SECONDS;
    onTestFinished(() => void (settings.ENVHUB_MODEL_TIMEOUT_SECONDS = usual));
    settings.ENVHUB_MODEL_TIMEOUT_SECONDS = 0.05;
    const { ask } = await connect(provider, never);
    const error = await failureOf(ask());
    expect(error.failure).toEqual(maybeBilled);
    expect(error.message).toContain('did not answer within 0.05 s');
  });

  test("an abort throws the signal's own reason", async () => {
    const control = new AbortController();
    const reason = new Error('The run was cancelled.');
    const { server, ask } = await connect(provider, () => (control.abort(reason), never()));
    await expect(ask({}, control.signal)).rejects.toBe(reason);
    await expect(ask({}, control.signal)).rejects.toBe(reason);
    expect(server.requests).toHaveLength(1);
  });

  test('leaves no listener on a signal that outlives the call', async () => {
    const { signal } = new AbortController();
    const { ask } = await connect(provider, () => '42');
    await ask({}, signal);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('a key that the server echoes stays out of the message', async () => {
    const { ask } = await connect(provider, ({ headers }) => ({
      status: 401,
      body: { error: { message: `Bad header ${headers.authorization}. Get a key.` } },
    }));
    expect((await failureOf(ask())).message).toBe(
      'The provider refused the API key (HTTP 401). It said: Bad header Bearer [key]. Get a key.',
    );
  });
});

test('a server that is not running is named, and cannot have billed', async () => {
  const { server, ask } = await connect('openai', () => '42');
  await server.stop();
  const error = await failureOf(ask());
  expect(error.failure).toEqual({ ...maybeBilled, maybeBilled: false });
  expect(error.message).toContain(`Cannot connect to ${new URL(server.url).host} (ECONNREFUSED)`);
});

test('a reply past the size cap is not read', async () => {
  const { ask } = await connect('openai', () => 'x'.repeat(MAX_REPLY_BYTES));
  expect((await failureOf(ask())).message).toContain('a reply of over 16 MB');
});

test('a key that cannot go in a header pauses the run', async () => {
  const { ask } = await connect('openai', () => '42', { apiKey: 'sk-one\nsk-two' });
  expect((await failureOf(ask())).failure).toEqual({ kind: 'fatal', reason: 'key_refused' });
});

test('600 calls can be in flight at once, and each gets its own reply', async () => {
  let release = () => {};
  const allArrived = new Promise<void>((resolve) => (release = resolve));
  const { server, ask } = await connect('openai', async ({ prompt }) => {
    if (server.requests.length === 600) release();
    await allArrived;
    return prompt;
  });
  const prompts = Array.from({ length: 600 }, (_, index) => `call ${index}`);
  const replies = await Promise.all(prompts.map((content) => ask({ messages: [{ role: 'user', content }] })));
  expect(replies.map(({ message }) => message.content)).toEqual(prompts);
});

describe('hiding a key', () => {
  test('no telling piece of it survives, wherever the echo is cut', () => {
    const cut = fc.tuple(fc.nat(KEY.length - 12), fc.integer({ min: 12, max: KEY.length }));
    fc.assert(
      fc.property(fc.string(), cut, fc.string(), (before, [from, length], after) => {
        const piece = KEY.slice(from, from + length);
        expect(withoutKey(before + piece + after, KEY)).not.toContain(piece.slice(0, 12));
      }),
      { seed: 1 },
    );
  });

  test('escaped and encoded echoes are hidden too', () => {
    expect(withoutKey(`?key=${encodeURIComponent(KEY)} ${btoa(KEY)}`, KEY)).toBe('?key=[key] [key]');
  });

  test('a placeholder key is hidden without spoiling other words', () => {
    expect(withoutKey('The key x exceeds max_tokens', 'x')).toBe('The key [key] exceeds max_tokens');
  });
});
