import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenOnLoopback } from '../../support/loopback';
import { testSandboxes } from './driver';
import { openShell, processesMatching, running, score, uniqueSleep } from './support';

const sandboxes = testSandboxes();

function temporaryFolder() {
  const dir = mkdtempSync(join(tmpdir(), 'envhub-isolation-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

test('the status names the driver, the kind of limits and the runtimes', async () => {
  expect(await testSandboxes({ cgroups: false }).status()).toEqual({
    available: true,
    driver: 'bubblewrap',
    limits: 'rlimits',
    runtimes: ['python', 'node', 'bash'],
  });
});

test("a server on the host's loopback is out of reach", async () => {
  const onConnection = vi.fn((socket) => socket.end());
  const server = createServer(onConnection);
  onTestFinished(() => void server.close());
  const { port } = new URL(await listenOnLoopback(server));
  const { bash } = await openShell(sandboxes);
  const result = await bash(`echo hello > /dev/tcp/127.0.0.1/${port}`);
  expect(result).toEqual({ content: expect.stringContaining('Connection refused'), error: 'failed' });
  expect(onConnection).not.toHaveBeenCalled();
});

test("the host's files and variables, and another sandbox, are out of sight", async () => {
  const dir = temporaryFolder();
  chmodSync(dir, 0o755);
  writeFileSync(join(dir, 'planted'), 'planted');
  vi.stubEnv('PLANTED_KEY', 'planted');
  onTestFinished(() => void vi.unstubAllEnvs());
  const [one, other] = await Promise.all([openShell(sandboxes), openShell(sandboxes)]);
  const sleep = uniqueSleep();
  await other.bash(`touch /work/theirs /tmp/theirs /dev/shm/theirs; ${sleep} &`);

  const paths = [`${dir}/planted`, import.meta.filename, '/work/theirs', '/tmp/theirs', '/dev/shm/theirs'];
  expect(await one.bash(`ls -d /usr ${paths.join(' ')} 2>/dev/null; true`)).toEqual({ content: '/usr\n' });
  const { content } = await one.bash('env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr "\\0" " "');
  expect(content).toContain('supervisor.sh');
  expect(content).not.toContain('PLANTED_KEY');
  expect(content).not.toContain(sleep);
});

test('every folder that can be written has a size, and code runs without privileges', async () => {
  const { bash } = await openShell(sandboxes);
  const writable = 'find / -maxdepth 2 -type d -writable -not -path "/proc/*" -not -path /dev/pts | sort';
  expect(await bash(`df -m --output=target,size $(${writable}) | tail -n +2 | xargs`)).toEqual({
    content: '/dev/shm 64 /run 16 /tmp 512 /work 512\n',
  });
  expect(await bash('unshare --user true')).toMatchObject({ error: 'failed' });
  expect(await bash('ls /proc/self/fd | xargs')).toEqual({ content: '0 1 2 3\n' });

  const sleep = uniqueSleep();
  await bash(`${sleep} &`);
  await expect.poll(() => running(sleep)).toBe(1);
  const status = readFileSync(`/proc/${processesMatching((line) => line === sleep)[0]}/status`, 'utf8');
  expect(status).toMatch(/^Uid:\s+[1-9]/m);
  expect(status).toMatch(/^CapEff:\s+0+$/m);
});

test("Python finds the hub's own modules compiled", async () => {
  const { bash } = await openShell(sandboxes);
  const { content } = await bash(
    `cd /opt/envhub && python3 -v -c 'import envhub_serve' 2>&1 | grep 'code object.*envhub'`,
  );
  expect(content).toMatch(/^# code object from '.*__pycache__\/envhub_serve\..*\.pyc'\n$/);
});

test('a Python in a private folder works, and a data folder among its libraries stays hidden', async () => {
  const prefix = temporaryFolder();
  const where = 'import os, sys; print(os.path.realpath(sys.executable)); print(os.path.dirname(os.__file__))';
  const [program, library] = execFileSync('python3', ['-c', where], { encoding: 'utf8' }).trim().split('\n');
  for (const folder of ['bin', 'lib/data']) mkdirSync(join(prefix, folder), { recursive: true });
  execFileSync('cp', [program!, join(prefix, 'bin/python3')]);
  const unneeded = ['site-packages', 'test', '__pycache__', 'config-*'].map((name) => `--exclude=${name}`).join(' ');
  execFileSync('sh', [
    '-c',
    `tar -C "$0/.." -c ${unneeded} "$(basename "$0")" | tar -C "$1" -x`,
    library!,
    `${prefix}/lib`,
  ]);
  for (const file of ['beside', 'lib/shown', 'lib/data/key']) writeFileSync(join(prefix, file), 'planted');

  const driver = testSandboxes({ python: join(prefix, 'bin/python3'), hidden: [join(prefix, 'lib/data')] });
  const script = `import os
def score(input):
    seen = [name for name in ("beside", "lib/shown", "lib/data/key") if os.path.exists("${prefix}/" + name)]
    return {"value": os.__file__.startswith("${prefix}"), "explanation": " ".join(seen)}`;
  expect(await score(driver, { 'grade.py': script })).toMatchObject({ value: 1, explanation: 'lib/shown' });
});

test('without bubblewrap nothing runs, and the reason says how to get it', async () => {
  const dir = temporaryFolder();
  const missing = testSandboxes({ bwrap: join(dir, 'bwrap') });
  expect(await missing.status()).toEqual({ available: false, reason: expect.stringContaining('install bubblewrap') });
  await expect(score(missing, { 'grade.py': `open("${dir}/ran", "w")` })).rejects.toMatchObject({ kind: 'platform' });
  await expect(openShell(missing)).rejects.toMatchObject({ kind: 'platform' });
  expect(existsSync(join(dir, 'ran'))).toBe(false);
});

test('a bubblewrap that is installed but refuses is found out', async () => {
  const bwrap = join(temporaryFolder(), 'bwrap');
  writeFileSync(bwrap, '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n', { mode: 0o755 });
  expect(await testSandboxes({ bwrap }).status()).toEqual({
    available: false,
    reason: expect.stringMatching(/uid map: Permission denied.*user namespaces/i),
  });
});
