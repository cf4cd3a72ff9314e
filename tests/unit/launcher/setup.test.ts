// The set-up scripts, copied into a small project of their own with a stand-in for npm.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { ROOT } from '@/scripts/setup/step.mjs';

const lockFile = (version: string) => JSON.stringify({ packages: { '': {}, 'node_modules/left-pad': { version } } });

function project() {
  const root = mkdtempSync(join(tmpdir(), 'envhub-setup-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  };
  for (const path of ['bin', 'scripts/setup', 'lib/launcher/lock.mjs', 'lib/launcher/identity.mjs']) {
    cpSync(join(ROOT, path), join(root, path), { recursive: true });
  }
  write('package-lock.json', lockFile('1.0.0'));
  write('lib/cli/main.ts', 'console.log("first")');
  write('installs', '');
  write(
    'path/npm',
    '#!/bin/sh\necho noise\necho "$1" >> installs\ncp package-lock.json node_modules/.package-lock.json',
  );
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/esbuild'), join(root, 'node_modules/esbuild'));

  const env = { ...process.env, PATH: `${root}/path:${process.env.PATH}` };
  const envhub = () => promisify(execFile)(process.execPath, [join(root, 'bin/envhub.mjs')], { env, cwd: tmpdir() });
  return { root, write, envhub, installs: () => readFileSync(join(root, 'installs'), 'utf8') };
}

it('installs once for commands that start together, and keeps their output clean', async () => {
  const { envhub, installs } = project();
  const results = await Promise.all([envhub(), envhub(), envhub(), envhub()]);
  expect(results.map(({ stdout }) => stdout)).toEqual(Array(4).fill('first\n'));
  expect(installs()).toBe('ci\n');
});

it('installs again only when the lock file changes', async () => {
  const { write, envhub, installs } = project();
  await envhub();
  write('lib/cli/main.ts', 'console.log("second")');
  await envhub();
  expect(installs()).toBe('ci\n');
  write('package-lock.json', lockFile('2.0.0'));
  await envhub();
  expect(installs()).toBe('ci\nci\n');
});

it('builds again for new content, not for a new date', async () => {
  const { root, write, envhub } = project();
  await envhub();
  write('dist/cli.mjs', 'console.log("not rebuilt")');
  utimesSync(join(root, 'lib/cli/main.ts'), new Date(), new Date(Date.now() + 60_000));
  expect((await envhub()).stdout).toBe('not rebuilt\n');
  write('lib/cli/main.ts', 'console.log("second")');
  expect((await envhub()).stdout).toBe('second\n');
});

it('fails on a broken source rather than run the old build, and recovers once it is mended', async () => {
  const { write, envhub } = project();
  await envhub();
  write('lib/cli/main.ts', 'console.log(');
  await expect(envhub()).rejects.toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('lib/cli/main.ts'),
  });
  write('lib/cli/main.ts', 'console.log("mended")');
  expect((await envhub()).stdout).toBe('mended\n');
});

it('is not held up by the lock of a process that is gone, even if its pid lives again', async () => {
  const { write, envhub } = project();
  write(`dist/locks/cli/${process.pid}-1-before-a-reboot.0`, '');
  expect((await envhub()).stdout).toBe('first\n');
});
