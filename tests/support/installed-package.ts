// What must hold of the package once npm has installed it, however it came.
import { execFile } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { startChild } from '@/lib/launcher/child';
import { toolsFolder, type Variables } from '@/lib/launcher/folders';
import { freePort } from '@/lib/launcher/ports';
import { ROOT } from './database';
import { scratchFolder, sums, writeEnvironment } from './environments';
import { startModelServer } from './model-server';
import { solveSum } from './worker';

const TOKEN = 'installed-'.repeat(4);
/** What npm and the tests tell their children about this checkout, and the settings of a developer's own hub. */
const OF_THIS_CHECKOUT =
  /^(npm_(?!config_(registry|cache)$)|INIT_CWD$|NODE_(ENV|PATH)$|ENVHUB_(?!BWRAP$)|(DATABASE|REDIS)_URL$)/;

function cleanEnv(added: Variables) {
  const kept = Object.entries(process.env).filter(([name]) => !OF_THIS_CHECKOUT.test(name));
  return { ...Object.fromEntries(kept), npm_config_update_notifier: 'false', ...added } as unknown as NodeJS.ProcessEnv;
}

export async function runIn(cwd: string, [program, ...args]: string[], env: Variables = {}) {
  return (await promisify(execFile)(program, args, { cwd, env: cleanEnv(env), maxBuffer: 2 ** 26 })).stdout;
}

function filesIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => !path.includes('__pycache__') && statSync(join(folder, path)).isFile()).sort();
}

/** `source` is a tarball's path or a git URL. */
export async function expectWorkingInstall(source: string, { global = false, npmEnv = {} as Variables } = {}) {
  const folder = writeEnvironment({ 'package.json': '{ "private": true }' });
  chmodSync(folder, 0o755);
  const flags = ['--prefer-offline', '--no-audit', '--no-fund', ...(global ? ['--global', '--prefix', folder] : [])];
  await runIn(folder, ['npm', 'install', ...flags, source], npmEnv);
  const modules = join(folder, global ? 'lib/node_modules' : 'node_modules');
  const bin = global ? join(folder, 'bin/envhub') : join(modules, '.bin/envhub');
  for (const part of ['environments', 'templates', 'docs', 'prisma/migrations', 'lib/adapters/sandboxes/guest']) {
    expect(filesIn(join(modules, 'envhub', part))).toEqual(filesIn(join(ROOT, part)));
  }
  const installed = filesIn(modules);

  const [port, home] = [await freePort(), scratchFolder()];
  const url = `http://127.0.0.1:${port}`;
  const settings = { PORT: String(port), ENVHUB_ADMIN_TOKEN: TOKEN, ENVHUB_STARTERS: 'word-problems' };
  const env = cleanEnv({ ...settings, XDG_DATA_HOME: home, ENVHUB_TOOLS_DIR: toolsFolder(process.env) });
  let output = '';
  const onLine = (line: string) => (output += `${line}\n`);
  const hub = startChild({ title: 'The installed hub', program: bin, args: ['start'], cwd: folder, env, onLine });
  onTestFinished(() => hub.stop());
  await expect
    .poll(() => !hub.running() || /Data is kept|"level":"error"/.test(output), { timeout: 180_000 })
    .toBe(true);
  expect(output).toContain(`Data is kept in ${join(home, 'envhub')}.`);

  const model = await startModelServer(solveSum);
  onTestFinished(() => model.stop());
  const envhub = async (...args: string[]) =>
    JSON.parse(await runIn(folder, [bin, ...args, '--json'], { ENVHUB_URL: url, ENVHUB_TOKEN: TOKEN }));
  expect((await envhub('init', scratchFolder())).files).toContain('envhub.yaml');
  const scripted = sums(
    { scoring: { rubric: [{ name: 'correct', type: 'script', file: 'grade.ts' }] } },
    { 'grade.ts': 'export const score = ({ task, reply }): boolean => reply === task.answer;' },
  );
  const { ref } = await envhub('push', writeEnvironment(scripted));
  const run = await envhub('eval', ref, '--model', 'scripted', '--base-url', model.url, '--wait');
  expect(run).toMatchObject({ status: 'completed', rollouts: { total: 3, passed: 3 } });

  const get = async (path: string) => {
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect(response.status, path).toBe(200);
    return response.text();
  };
  const page = await get('/envhub/word-problems');
  await get(/\/_next\/static\/[^"]+\.css/.exec(page)![0]);
  expect(await get('/docs/hosting')).toContain('id="installing-the-package"');
  expect(await get('/metrics')).toContain('envhub_database_up 1');

  await hub.stop();
  expect(output).not.toContain('"level":"error"');
  expect(existsSync(join(home, 'envhub/secrets.json'))).toBe(true);
  expect(filesIn(modules)).toEqual(installed);
}
