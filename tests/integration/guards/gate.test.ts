// The gate, before a server that only says who is calling. guards.spec.ts meets it on a whole hub.
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { call } from '@/lib/cli/client';
import { OPERATIONS } from '@/lib/core/api';
import { getAccount } from '@/lib/core/api/accounts';
import { sendPatiently } from '@/lib/core/api/call';
import { newId } from '@/lib/core/names';
import { identify } from '@/lib/http/identity';
import { errorResponse, readBody } from '@/lib/http/route';
import { config, parseConfig, type Config } from '@/lib/infra/config';
import { sealConnection } from '@/lib/infra/connection-keys';
import { log } from '@/lib/infra/log';
import { closeLimits, limit } from '@/lib/infra/rate-limit';
import { createGate } from '@/lib/live/gate';
import { addressReader } from '@/lib/live/gate/client-address';
import { allowedMethods } from '@/lib/live/gate/methods';
import { logIn } from '@/lib/services/accounts/passwords';
import { issueToken } from '@/lib/services/accounts/tokens';
import { db } from '@/lib/infra/db';
import { useDatabase } from '../../support/database';
import { listenOnLoopback } from '../../support/loopback';
import { startRedis } from '../../support/redis';
import { createUser } from '../../support/users';
import { useSettings } from '../accounts/browser';

useDatabase();

/** As if in a process of its own: it has counted nothing yet. */
function newProcess() {
  const holder = globalThis as Record<symbol, unknown>;
  for (const key of Object.getOwnPropertySymbols(holder)) {
    if (key.description?.startsWith('envhub.limit.')) delete holder[key];
  }
}

function listening(server: Server) {
  onTestFinished(() => void server.close());
  return listenOnLoopback(server);
}

async function gated(settings: Partial<Config>) {
  newProcess();
  const gate = createGate({ ...config(), ...settings });
  const server = createServer((request, response) => {
    void gate.request(request, response).then(async (open) => {
      if (!open) return;
      const headers = request.headers as Record<string, string>;
      const caller = await identify(new Request('http://127.0.0.1', { headers })).catch(() => null);
      response.writeHead(caller ? 200 : 401).end();
    });
  });
  server.on('upgrade', (request, socket) => void gate.upgrade(request, socket).then((open) => open && socket.end()));
  const url = await listening(server.on('clientError', gate.unreadable));
  const statuses = async (count: number, path: string, init: (n: number) => RequestInit = () => ({})) => {
    const found: number[] = [];
    for (let n = 0; n < count; n++) found.push((await fetch(url + path, init(n))).status);
    return found;
  };
  return { url, statuses };
}

async function bearers(count: number) {
  const { userId } = await createUser();
  const issue = () => issueToken(db(), { userId, name: newId(), scopes: ['read'] });
  return (await Promise.all(Array.from({ length: count }, issue))).map(({ token }) => `Bearer ${token}`);
}

describe('rate limits', () => {
  test('are on by default, and refuse each kind of client in its own form, with Retry-After', async () => {
    expect(config()).toMatchObject({ ENVHUB_RATE_ANONYMOUS: 6000, ENVHUB_RATE_USER: 30_000 });
    const { url, statuses } = await gated({ ENVHUB_RATE_ANONYMOUS: 2 });
    expect(await statuses(3, '/')).toEqual([200, 200, 429]);
    const message = expect.stringMatching(/^This hub takes 2 requests a minute .* Try again in \d+ seconds\.$/m);
    for (const [path, body] of [
      ['/api/v1/runs', { error: { code: 'rate_limited', message } }],
      ['/live/not-a-key/episodes', { error: { code: 'rate_limited', message } }],
      ['/compat/prime/api/v1/user/whoami', { code: 'rate_limited', detail: message }],
      ['/runs', message],
    ] as const) {
      const reply = await fetch(url + path);
      expect(Number(reply.headers.get('retry-after'))).toSatisfy((seconds: number) => seconds >= 1 && seconds <= 60);
      expect(await (path === '/runs' ? reply.text() : reply.json())).toEqual(body);
    }
    const handshake = send(`${url}/live/x/openenv/ws`, { headers: { connection: 'upgrade', upgrade: 'websocket' } });
    const [refusal] = await once(handshake.end(), 'response');
    expect(refusal.resume()).toMatchObject({ statusCode: 429, headers: { 'retry-after': expect.any(String) } });
    expect([await statuses(1, '/api/health'), await statuses(1, '/_next/static/a.js')]).toEqual([[200], [200]]);
  });

  test('let a request through when counting itself fails', async () => {
    const { statuses } = await gated({ ENVHUB_RATE_LIVE: 1 });
    const logged = vi.spyOn(log(), 'error').mockReturnValue();
    expect(await statuses(1, `/live/${sealConnection('not a grant')}/episodes`)).toEqual([200]);
    expect(logged).toHaveBeenCalledOnce();
  });

  test('are lifted by no made-up address, token or connection', async () => {
    const { url, statuses } = await gated({ ENVHUB_RATE_ANONYMOUS: 2 });
    const saying = (name: string, start: string) => (n: number) => ({ headers: { [name]: start + n } });
    expect(await statuses(3, '/', saying('x-forwarded-for', '192.0.2.'))).toEqual([200, 200, 429]);
    expect(await statuses(3, '/', saying('authorization', 'Bearer made-up-'))).toEqual([401, 401, 429]);
    expect((await fetch(`${url}/live/${newId()}/episodes`)).status).toBe(429);
  });

  test('pass over health checks and static files only where the path is plainly theirs', async () => {
    const { url, statuses } = await gated({ ENVHUB_RATE_ANONYMOUS: 1 });
    expect(await statuses(2, '/')).toEqual([200, 429]);
    const expected = {
      '/api/health?from=proxy': 200,
      '/_next/static/%5Bowner%5D/page.js': 200,
      '/%5Fnext/static/tasks': 429,
      '/live/key/../../api/health': 429,
      '/_next/static/../../runs': 429,
    };
    for (const [path, status] of Object.entries(expected)) {
      const [reply] = await once(send(url, { path }).end(), 'response');
      expect(reply.resume().statusCode, path).toBe(status);
    }
  });

  test("count a user's tokens together, and apart from other users and from a flood at the same address", async () => {
    const { statuses } = await gated({ ENVHUB_RATE_ANONYMOUS: 3, ENVHUB_RATE_USER: 4 });
    const [own, other] = [await bearers(2), await bearers(1)];
    const using = (tokens: string[]) => (n: number) => ({ headers: { authorization: tokens[n % tokens.length]! } });
    expect((await statuses(4, '/')).at(-1)).toBe(429);
    // The first request of each token is counted before anyone knows whose it is.
    expect(await statuses(7, '/api/v1/runs', using(own))).toEqual([200, 200, 200, 200, 200, 200, 429]);
    expect(await statuses(2, '/api/v1/runs', using(other))).toEqual([200, 200]);
  });

  test("count a token's live connections together, and sign-ins by address however the path is spelled", async () => {
    const { statuses } = await gated({ ENVHUB_RATE_LIVE: 2, ENVHUB_RATE_SIGN_IN: 1, ENVHUB_RATE_ANONYMOUS: 0 });
    const live = (id: string) => `/live/${sealConnection(JSON.stringify({ by: { id } }))}/episodes`;
    const found = [await statuses(2, live('a')), await statuses(1, live('a')), await statuses(1, live('b'))];
    expect(found).toEqual([[200, 200], [429], [200]]);
    const post = (path: string) => statuses(1, path, () => ({ method: 'POST' }));
    const posted = [await post('/api/v1/users'), await post('/api/v1/%6cogins'), await post('/api/auth/callback/x')];
    expect(posted).toEqual([[200], [429], [429]]);
  });
});

test.each([
  [{}, '127.0.0.1', '192.0.2.1', '127.0.0.1'],
  [{ ENVHUB_PUBLIC_URL: 'https://hub.example' }, '::ffff:127.0.0.1', '192.0.2.1, 192.0.2.2', '192.0.2.2'],
  [{ ENVHUB_PUBLIC_URL: 'https://hub.example' }, '192.0.2.9', '192.0.2.1', '192.0.2.9'],
  [{ ENVHUB_TRUSTED_PROXIES: '10.0.0.0/8, ::1' }, '::1', '192.0.2.1, 192.0.2.2:5000, 10.1.1.1', '192.0.2.2'],
  [{ ENVHUB_TRUSTED_PROXIES: '10.0.0.1' }, '10.0.0.1', '[2001:db8::1:2]:443', '2001:db8::/64'],
  [{ ENVHUB_TRUSTED_PROXIES: '10.0.0.1' }, '10.0.0.1', '192.0.2.1, nonsense', '10.0.0.1'],
  [{ ENVHUB_TRUSTED_PROXIES: '10.0.0.1' }, '10.0.0.1', undefined, '10.0.0.1'],
])('with %j, %s forwarding for %s counts as %s', (settings, peer, forwardedFor, address) => {
  expect(addressReader(parseConfig({ ...process.env, ...settings }))(peer, forwardedFor)).toBe(address);
});

test('processes share counts and wrong passwords through Redis, and count alone while it is frozen or gone', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  let frozen = false;
  const sockets: Socket[] = [];
  const relay = createTcpServer((near) => {
    const far = connect(Number(new URL(redis.url).port), '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => undefined));
    near.on('data', (bytes) => frozen || far.write(bytes));
    far.pipe(near);
  });
  useSettings({ REDIS_URL: (await listening(relay)).replace('http', 'redis') });
  onTestFinished(() => closeLimits().then(() => sockets.forEach((socket) => socket.destroy())));
  const refused = async (key: string) => (await limit('test', { most: 2, seconds: 600 }).take(key)) > 0;
  const guess = () => logIn({ name: 'ada', password: 'a wrong guess', tokenName: 'cli' }, '192.0.2.1');

  newProcess();
  expect([await refused('a'), await refused('a')]).toEqual([false, false]);
  await Promise.allSettled(Array.from({ length: 10 }, guess));
  newProcess();
  expect(await refused('a')).toBe(true);
  const reply = await guess().then(() => new Response(), errorResponse);
  expect([reply.status, Number(reply.headers.get('retry-after'))]).toEqual([429, expect.closeTo(850, -2.1)]);

  frozen = true;
  expect([await refused('a'), await refused('a'), await refused('a')]).toEqual([false, false, true]);
  frozen = false;
  await expect.poll(() => (newProcess(), refused('a'))).toBe(true);
  await redis.stop();
  expect([await refused('b'), await refused('b'), await refused('b')]).toEqual([false, false, true]);
});

test('a wrong method is refused with the right ones, for every path of the API', async () => {
  for (const { op } of OPERATIONS) {
    const declared = OPERATIONS.filter((other) => other.op.path === op.path).map((other) => other.op.method);
    const allowed = allowedMethods(`/api/v1${op.path.replace(/\{\w+\}/g, 'x')}`);
    expect(allowed.filter((method) => !/HEAD|OPTIONS/.test(method))).toEqual(declared.sort());
  }
  const { url } = await gated({});
  const reply = await fetch(`${url}/api/v1/runs`, { method: 'PUT' });
  expect([reply.status, reply.headers.get('allow')]).toEqual([405, 'GET, HEAD, OPTIONS, POST']);
  expect(await reply.json()).toMatchObject({ error: { code: 'method_not_allowed' } });
});

test('a long URL is refused by name, and a body that is declared too large is refused unread', async () => {
  const reply = await fetch(`${(await gated({})).url}/api/v1/runs?q=${'x'.repeat(17_000)}`);
  expect([reply.status, (await reply.json()).error.message]).toEqual([431, expect.stringContaining('16 KB')]);

  const neverSent = { method: 'POST', body: new ReadableStream(), duplex: 'half' };
  const request = new Request('http://127.0.0.1', { ...neverSent, headers: { 'content-length': `${2 ** 23 + 1}` } });
  await expect(readBody(request, z.object({}))).rejects.toThrow('A JSON body can be 8 MB at most.');
});

test('the CLI waits out a short limit and says so, but sits out no long wait', async () => {
  const waits: string[] = [];
  const server = createServer((_request, response) => {
    const wait = waits.shift();
    response.writeHead(wait ? 429 : 200, { 'content-type': 'application/json', 'retry-after': wait ?? '' });
    response.end(JSON.stringify(wait ? { error: { code: 'rate_limited', message: `Try again in ${wait}.` } } : {}));
  });
  const hub = { url: await listening(server), token: 'token' };
  const said = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => said.mockRestore());

  waits.push('1');
  expect(await call(getAccount, {}, hub)).toEqual({});
  expect(said.mock.calls).toEqual([["The hub's rate limit is reached. Waiting 1 second.\n"]]);
  waits.push('900');
  await expect(call(getAccount, {}, hub)).rejects.toThrow('Try again in 900.');

  waits.push(...Array(5).fill('0.01'));
  expect((await sendPatiently(() => fetch(hub.url), { longestSeconds: 1 })).status).toBe(429);
  expect(waits).toHaveLength(1);
});
