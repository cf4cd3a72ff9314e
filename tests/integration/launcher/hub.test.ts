import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { completeSetup, getAccount, logIn } from '@/lib/core/api/accounts';
import * as registry from '@/lib/core/api/registry';
import { withClient } from '@/lib/launcher/backup/tables';
import { createRun, getRun } from '@/lib/core/api/runs';
import { identityOf, livePid } from '@/lib/launcher/identity.mjs';
import { randomSecret } from '@/lib/launcher/secrets';
import { clientFor } from '../../support/client';
import { throwawayDatabase } from '../../support/database';
import { startHub, type Hub } from '../../support/hub';

function childrenOf(pid: number): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

/** Gives a function that lists which of the hub's present processes still run. */
function watchProcesses(hub: Hub) {
  const tree = (pid: number): number[] => [pid, ...childrenOf(pid).flatMap(tree)];
  const pids = tree(hub.launcher.pid!);
  expect(pids).toEqual(expect.arrayContaining([hub.pidOf('postgres'), hub.pidOf('web'), hub.pidOf('worker')]));
  const identities = pids.flatMap((pid) => identityOf(pid) ?? []);
  return () => identities.flatMap((identity) => livePid(identity) ?? []);
}

async function started(...args: Parameters<typeof startHub>) {
  const hub = await startHub(...args);
  onTestFinished(hub.stop);
  return hub;
}

function dataFolder() {
  const parent = mkdtempSync(join(tmpdir(), 'envhub-kept-'));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  return join(parent, 'data');
}

async function expectBaselineToPass({ url, adminToken }: Hub) {
  const { api } = clientFor({ url, token: adminToken });
  const starter = async () =>
    (await api(registry.listEnvironments)).environments.find(({ name }) => name === 'word-problems');
  await expect.poll(starter).toBeDefined();
  const environment = `${(await starter())!.owner}/word-problems`;
  const { id } = await api(createRun, { body: { environment, baseline: 'reference', sample: 3 } });
  await expect
    .poll(() => api(getRun, { params: { id } }))
    .toMatchObject({ status: 'completed', rollouts: { total: 3, passed: 3 } });
}

it('prints a link that creates the admin, stops whole on SIGTERM, and keeps secrets until they are rotated', async () => {
  const env = { ENVHUB_DATA_DIR: dataFolder(), ENVHUB_ADMIN_TOKEN: undefined };
  const secretsFile = join(env.ENVHUB_DATA_DIR, 'secrets.json');
  const account = { name: 'ada', password: 'a long password' };

  const first = await started({ env });
  expect(first.output()).toContain(`Envhub is ready at ${first.url}\n`);
  const token = new URL(/http\S+\/setup\S+/.exec(first.output())![0]).searchParams.get('token')!;
  await clientFor(first).api(completeSetup, { body: { token, ...account } });
  const secrets = readFileSync(secretsFile, 'utf8');
  expect([env.ENVHUB_DATA_DIR, secretsFile].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  for (const secret of Object.values(JSON.parse(secrets))) expect(first.output()).not.toContain(secret);

  const stillRunning = watchProcesses(first);
  process.kill(first.launcher.pid!, 'SIGTERM');
  expect(await first.launcher.ended).toBe('exit 0');
  expect(stillRunning()).toEqual([]);

  const second = await started({ env });
  expect(second.output()).not.toContain('/setup');
  expect(readFileSync(secretsFile, 'utf8')).toBe(secrets);
  expect((await clientFor(second).api(logIn, { body: account })).user).toMatchObject({ name: 'ada', admin: true });

  const { cli, cliJson } = clientFor(second);
  const here = { env: { ...env, ENVHUB_SECRET: undefined, DATABASE_URL: undefined, REDIS_URL: undefined } };
  expect((await cli(['rotate-key'], here)).stderr).toContain('A hub already runs');
  await second.stop();
  const done = {
    finished: true,
    columns: expect.arrayContaining([{ column: 'SeedKey.sealed', resealed: 1, unreadable: [] }]),
  };
  expect(await cliJson(['rotate-key'], here)).toMatchObject(done);
  const rotated = JSON.parse(readFileSync(secretsFile, 'utf8'));
  expect(rotated).toEqual({ ...JSON.parse(secrets), secret: expect.not.stringContaining(JSON.parse(secrets).secret) });

  // One that was killed after it had chosen a secret goes on with that secret.
  const chosen = { ...rotated, secret: randomSecret() };
  writeFileSync(secretsFile, JSON.stringify({ ...chosen, previousSecret: rotated.secret }));
  expect(await cliJson(['rotate-key'], here)).toMatchObject(done);
  expect(JSON.parse(readFileSync(secretsFile, 'utf8'))).toEqual(chosen);
});

it('leaves nothing running when the launcher is killed, and clears up when even its guards were', async () => {
  const env = { ENVHUB_DATA_DIR: dataFolder(), ENVHUB_ADMIN_TOKEN: randomSecret() };
  const first = await started({ env });
  const ofFirst = watchProcesses(first);
  process.kill(first.launcher.pid!, 'SIGKILL');
  await expect.poll(ofFirst).toEqual([]);

  const second = await started({ env });
  const ofSecond = watchProcesses(second);
  const parts = [second.pidOf('postgres'), second.pidOf('web'), second.pidOf('worker')];
  const guards = childrenOf(second.launcher.pid!).filter((pid) => !parts.includes(pid));
  for (const pid of [...guards, second.launcher.pid!]) process.kill(pid, 'SIGKILL');
  await second.launcher.ended;
  expect(ofSecond()).toContain(parts[0]);

  const third = await started({ env: { ...env, PORT: new URL(second.url).port } });
  expect(ofSecond()).toEqual([]);
  expect((await clientFor({ url: third.url, token: third.adminToken }).api(getAccount)).user.name).toBe('admin');
});

describe('a running hub with two web processes', () => {
  let hub: Hub;
  beforeAll(async () => {
    hub = await startHub({
      env: { ENVHUB_BWRAP: '/no/such/bwrap', ENVHUB_WEB_PROCESSES: '2', ENVHUB_RATE_SIGN_IN: '3' },
    });
    return hub.stop;
  });

  it('has started without a sandbox, and said what that costs', () => {
    expect(hub.output()).toContain('warning: Environments with scripts or a shell will be refused.');
  });

  it('listens on loopback only', () => {
    const port = Number(new URL(hub.url).port).toString(16).toUpperCase().padStart(4, '0');
    const sockets = ['/proc/net/tcp', '/proc/net/tcp6'].filter(existsSync).map((file) => readFileSync(file, 'utf8'));
    expect(sockets.join('').match(new RegExp(`\\w+(?=:${port} \\S+ 0A )`, 'g'))).toEqual(['0100007F']);
  });

  it('refuses a second launcher on its folder, and one on its port', async () => {
    const { port } = new URL(hub.url);
    await expect(startHub({ env: { ENVHUB_DATA_DIR: hub.dataDir } })).rejects.toThrow(
      `A hub already runs on ${hub.dataDir} (process ${hub.launcher.pid}).`,
    );
    await expect(startHub({ env: { PORT: port } })).rejects.toThrow(`Port ${port} is in use`);
    expect((await fetch(`${hub.url}/api/health`)).status).toBe(200);
  });

  /** On a connection of its own. The processes take those in turn. */
  async function ask(path: string, options: Parameters<typeof request>[1] = {}) {
    const { statusCode, headers, body } = await request(hub.url + path, { reset: true, ...options });
    return { statusCode, headers, bytes: Buffer.from(await body.arrayBuffer()) };
  }

  it('gives its PostgreSQL room for the pools of both', async () => {
    const { rows } = await withClient(hub.databaseUrl, (client) => client.query('SHOW max_connections'));
    expect(rows).toEqual([{ max_connections: '125' }]);
  });

  it('holds both to one rate limit', async () => {
    expect(childrenOf(hub.pidOf('web'))).toHaveLength(2);
    const statuses = [];
    for (let n = 0; n < 6; n++) statuses.push((await ask('/api/v1/logins', { method: 'POST' })).statusCode);
    expect(statuses.map((status) => status === 429)).toEqual([false, false, false, true, true, true]);
  });

  it.each([
    ['/docs/api', 'gzip, br', 200, true],
    ['/docs/nothing', 'br;q=1.0, GZIP;q=0.5', 404, true],
    ['/docs/api', 'gzip;q=0', 200, false],
    ['/docs/api', '', 200, false],
  ])('sends %s whole to a client that takes "%s"', async (path, taken, status, zipped) => {
    const { statusCode, headers, bytes } = await ask(path, { headers: { 'accept-encoding': taken } });
    expect([statusCode, headers['content-encoding']]).toEqual([status, zipped ? 'gzip' : undefined]);
    expect(String(headers.vary)).toContain('Accept-Encoding');
    expect(String(zipped ? gunzipSync(bytes) : bytes)).toMatch(/^<!DOCTYPE html>.*<\/html>$/s);
  });

  it('starts both again when one is killed, and they work whatever is asked of them first', async () => {
    const before = childrenOf(hub.pidOf('web'));
    process.kill(before[0]!, 'SIGKILL');
    await expect.poll(() => childrenOf(hub.pidOf('web')).filter((pid) => !before.includes(pid))).toHaveLength(2);
    expect(before.flatMap((pid) => identityOf(pid) ?? [])).toEqual([]);
    // A route is the first to read the database, and a page the first to use Prisma. Each has its own copy of the code.
    await expect.poll(async () => (await ask('/api/v1/runs/none')).statusCode).toBe(404);
    const statuses = [];
    for (const path of ['/api/v1/runs/none', '/collections', '/collections'])
      statuses.push((await ask(path)).statusCode);
    expect(statuses).toEqual([404, 200, 200]);
  });

  it.each(['worker', 'web', 'postgres'] as const)('works again after its %s process is killed', async (name) => {
    const killed = hub.pidOf(name);
    process.kill(killed, 'SIGKILL');
    await expect.poll(() => hub.pidOf(name)).not.toBe(killed);
    await expect.poll(async () => (await fetch(`${hub.url}/api/health`)).status).toBe(200);
    await expectBaselineToPass(hub);
  });

  it('stops whole', async () => {
    const stillRunning = watchProcesses(hub);
    await hub.stop();
    expect(stillRunning()).toEqual([]);
  });
});

describe('with an outside PostgreSQL', () => {
  const database = throwawayDatabase();
  beforeAll(database.create);
  afterAll(database.drop);

  it('refuses to run one part with a secret of its own making', async () => {
    await expect(startHub({ env: { DATABASE_URL: database.url }, args: ['--only', 'worker'] })).rejects.toThrow(
      'With --only, set DATABASE_URL and ENVHUB_SECRET',
    );
  });
});

it('names a bad setting before it makes anything', async () => {
  const dataDir = dataFolder();
  await expect(startHub({ env: { ENVHUB_DATA_DIR: dataDir, ENVHUB_ADMIN_TOKEN: 'short' } })).rejects.toThrow(
    'ENVHUB_ADMIN_TOKEN: Use 32 characters or more.',
  );
  expect(existsSync(dataDir)).toBe(false);
});
