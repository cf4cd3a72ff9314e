// The real `prime` CLI, pip and uv, against a real hub. Every address that they know is on loopback.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { getEnvironment } from '@/lib/core/api/registry';
import { getRun } from '@/lib/core/api/runs';
import { clientFor, type Client } from '../support/client';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { startHub, type Hub } from '../support/hub';
import { startModelServer } from '../support/model-server';
import { legacyRollout, pythonPackage, QUESTIONS } from '../support/packages';
import { pythonWith, uv } from '../support/python';

describe('prime 0.18.0', () => {
  let hub: Hub;
  let admin: Client;
  let bin: string;
  let env: NodeJS.ProcessEnv;
  const source = pythonPackage();

  function run(program: string, ...args: string[]) {
    return new Promise<{ ok: boolean; output: string }>((resolve) => {
      execFile(program, args, { env, cwd: env.HOME }, (error, stdout, stderr) =>
        resolve({ ok: !error, output: stdout + stderr }),
      );
    });
  }
  async function succeed(program: string, ...args: string[]) {
    const { ok, output } = await run(program, ...args);
    if (!ok) throw new Error(`${program} ${args.join(' ')} failed:\n${output}`);
    return output;
  }
  const index = (name: string, token?: string) =>
    `${token ? hub.url.replace('://', `://__token__:${token}@`) : hub.url}/compat/prime/simple/admin/${name}/`;
  async function install(tool: 'pip' | 'uv', requirement: string, from: string) {
    const target = scratchFolder();
    const own =
      tool === 'uv' ? ['pip', 'install'] : ['--isolated', 'install', '--no-input', '--disable-pip-version-check'];
    const result = await run(
      tool,
      ...own,
      '--no-cache-dir',
      '--no-build-isolation',
      '--target',
      target,
      '--index-url',
      from,
      requirement,
    );
    const module = `${requirement.replace(/==.*/, '').replaceAll('-', '_')}/__init__.py`;
    return { ...result, text: result.ok ? readFileSync(join(target, module), 'utf8') : null };
  }

  beforeAll(async () => {
    [hub, bin] = await Promise.all([
      // No package is run here, so preparing one is given no time to download anything.
      startHub({ env: { ENVHUB_STARTERS: 'none', ENVHUB_ALLOWED_HOSTS: '127.0.0.1', ENVHUB_BUILD_SECONDS: '0.001' } }),
      pythonWith('prime', ['prime==0.18.0', 'hatchling==1.27.0', 'pip==25.2']),
    ]);
    admin = clientFor({ url: hub.url, token: hub.adminToken });
    const base = `${hub.url}/compat/prime`;
    env = {
      NODE_ENV: 'test',
      PATH: [bin, dirname(await uv()), process.env.PATH].join(':'),
      HOME: scratchFolder(),
      COLUMNS: '200',
      VIRTUAL_ENV: dirname(bin),
      UV_NO_BUILD_ISOLATION: '1',
      UV_NO_CONFIG: '1',
      UV_PYTHON_DOWNLOADS: 'never',
      PRIME_API_KEY: hub.adminToken,
      PRIME_API_BASE_URL: base,
      PRIME_FRONTEND_URL: base,
      PRIME_INFERENCE_URL: base,
      PRIME_TRACES_URL: base,
      PRIME_TRACES_OPT_OUT: '1',
      PRIME_DISABLE_VERSION_CHECK: '1',
    };
  });
  afterAll(() => hub?.stop());

  test('pushes a package, pulls the same files back, and pip and uv install it', async () => {
    const pushed = await succeed('prime', 'env', 'push', '--path', writeEnvironment(source), '--visibility', 'PUBLIC');
    const link = await fetch(/http\S+\/dashboard\/environments\/\S+/.exec(pushed)![0]);
    expect(link.url).toBe(`${hub.url}/admin/tiny-sums`);
    expect(await link.text()).toContain(`uv pip install tiny-sums==0.1.0 --extra-index-url ${index('tiny-sums')}`);
    expect(await admin.api(getEnvironment, { params: { owner: 'admin', name: 'tiny-sums' } })).toMatchObject({
      readme: '# Tiny sums\n',
      tags: ['math', 'single-turn'],
    });

    const target = scratchFolder();
    await succeed('prime', 'env', 'pull', 'admin/Tiny_Sums', '--target', target);
    const pulled = readdirSync(target, { recursive: true, encoding: 'utf8' }).filter((path) =>
      /^\w.*\.\w+$/.test(path),
    );
    expect(Object.fromEntries(pulled.map((path) => [path, readFileSync(join(target, path), 'utf8')]))).toEqual(source);

    for (const tool of ['pip', 'uv'] as const) {
      expect(await install(tool, 'tiny-sums', index('tiny-sums'))).toMatchObject({ text: 'ANSWER = 42\n' });
    }
  });

  test("a last slash is dropped everywhere but on prime's paths, and no redirect leaves the hub", async () => {
    // Not fetch, which would tidy the path before sending it.
    const locationOf = (path: string) =>
      new Promise<string | undefined>((resolve, reject) => {
        get(hub.url, { path }, (reply) => resolve(reply.resume().headers.location)).on('error', reject);
      });
    const expected = {
      '/': undefined,
      '/admin/': '/admin',
      '/admin/tiny-sums/files/a%20b/?version=0.1.0': '/admin/tiny-sums/files/a%20b?version=0.1.0',
      '/api/v1/environments/': '/api/v1/environments',
      '/compat/prime/api/v1/environmentshub/': undefined,
      '/dashboard/evaluations/one': '/compat/prime/dashboard/evaluations/one',
    };
    for (const [path, location] of Object.entries(expected)) {
      expect([path, await locationOf(path)]).toEqual([path, location]);
    }
    const starts = [
      '/',
      '/./',
      '/../',
      '/a/../',
      '/%2e/',
      '/dashboard/environments/',
      '/dashboard/environments/../../../../',
    ];
    for (const start of starts) {
      for (const slash of ['/', '\\', '%2f', '%5c', '%09/']) {
        const path = `${start}${slash}elsewhere.invalid/`;
        expect([path, new URL((await locationOf(path)) ?? '/', hub.url).origin]).toEqual([path, hub.url]);
      }
    }
  });

  test('lists versions and yanks one, which is then installed only by its number', async () => {
    // This one has no wheel, so installers build it.
    await admin.cliJson(['push', writeEnvironment(pythonPackage({ version: '0.1.0.post1', answer: 43 }))]);
    expect(await install('uv', 'tiny-sums', index('tiny-sums'))).toMatchObject({ text: 'ANSWER = 43\n' });
    const listed = await succeed('prime', 'env', 'version', 'list', 'admin/tiny-sums');
    const hash = /0\.1\.0\.post1 .* ([0-9a-f]{8}) /.exec(listed)![1]!;
    await succeed('prime', 'env', 'version', 'delete', 'admin/tiny-sums', hash, '--force');

    const { environments } = JSON.parse(await succeed('prime', 'env', 'list', '--mine', '--output', 'json'));
    expect(environments).toMatchObject([{ environment: 'admin/tiny-sums', version: '0.1.0', visibility: 'PUBLIC' }]);
    expect(await install('uv', 'tiny-sums', index('tiny-sums'))).toMatchObject({ text: 'ANSWER = 42\n' });
    expect(await install('pip', 'tiny-sums==0.1.0.post1', index('tiny-sums'))).toMatchObject({
      text: 'ANSWER = 43\n',
      output: expect.stringContaining('yanked'),
    });
  });

  test('a private package is installed only with a token', async () => {
    const folder = writeEnvironment(pythonPackage({ name: 'kept' }));
    await succeed('prime', 'env', 'push', '--path', folder, '--visibility', 'PRIVATE', '--rc');
    expect(await install('uv', 'kept==0.1.0rc0', index('kept'))).toMatchObject({
      ok: false,
      output: expect.stringContaining('401'),
    });
    for (const tool of ['pip', 'uv'] as const) {
      expect(await install(tool, 'kept==0.1.0rc0', index('kept', hub.adminToken))).toMatchObject({
        text: 'ANSWER = 42\n',
      });
    }
  });

  test('uploads an eval as a labelled run, and starts a hosted one with a saved model', async () => {
    const rows = QUESTIONS.map((question, id) => ({ id, question, answer: 2 * (id + 1) }));
    await admin.cliJson(['push', writeEnvironment(sums({}, { 'data/test.jsonl': rows }))]);
    const folder = writeEnvironment({
      'metadata.json': { env_id: 'sums', model: 'small', num_examples: 3, rollouts_per_example: 1, avg_reward: 2 / 3 },
      'results.jsonl': [legacyRollout(0, 1), legacyRollout(1, 0), legacyRollout(2, 1)],
    });
    const id = /\/runs\/(\w+)/.exec(await succeed('prime', 'eval', 'push', folder, '--env', 'admin/sums'))![1]!;
    expect(await admin.api(getRun, { params: { id } })).toMatchObject({
      origin: 'upload',
      model: 'small',
      visibility: 'private',
      rollouts: { scored: 3, passed: 2 },
      upload: { format: 'verifiers', disagrees: false },
    });
    expect((await admin.cliJson(['results', 'import', folder, '--env', 'admin/sums', '--private'])).runs).toMatchObject(
      [{ id }],
    );

    const model = await startModelServer(({ prompt }) => `${2 * Number(prompt[0])}`);
    try {
      await admin.cliJson(['models', 'add', '--model', 'adder', '--base-url', model.url]);
      const flags = ['--hosted', '-m', 'adder', '-n', '2', '-r', '2', '--follow', '--poll-interval', '0.3'];
      expect(await succeed('prime', 'eval', 'run', 'admin/sums', ...flags)).toMatch(
        /4 of 4 rollouts scored.*pass rate 100.*COMPLETED/s,
      );
    } finally {
      await model.stop();
    }
    expect(await succeed('prime', 'eval', 'list')).toMatch(/adder.*COMPLETED.*HOSTED.*small.*COMPLETED.*LOCAL/s);
  });
});
