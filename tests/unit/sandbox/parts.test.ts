import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createCgroup, locateCgroups } from '@/lib/adapters/sandboxes/cgroups';
import { Channel } from '@/lib/adapters/sandboxes/channel';
import { diagnose } from '@/lib/adapters/sandboxes/diagnosis';
import { createSlots } from '@/lib/adapters/sandboxes/slots';
import { verdictOf } from '@/lib/engine/scorers/script-verdict';

test('a channel finds its marker and counts what it drops, however the stream is chunked', async () => {
  const text = fc.stringMatching(/^[a-z]{0,60}$/);
  const property = fc.asyncProperty(text, text, fc.integer({ min: 1, max: 30 }), async (before, after, size) => {
    const stream = new PassThrough();
    const channel = new Channel(stream, 20);
    const kept = channel.until('<END>');
    const whole = `${before}<END>${after}`;
    for (let at = 0; at < whole.length; at += size) stream.emit('data', Buffer.from(whole.slice(at, at + size)));
    const cut = (all: string) =>
      all.length <= 20
        ? { head: all, omitted: 0, tail: '' }
        : { head: all.slice(0, 10), omitted: all.length - 20, tail: all.slice(-10) };
    expect([await kept, channel.take()]).toEqual([cut(before), cut(after)]);
  });
  await fc.assert(property, { seed: 1 });
});

test('500 takers share 3 slots in order', async () => {
  const take = createSlots(3);
  const order: number[] = [];
  let [held, most] = [0, 0];
  const takers = Array.from({ length: 500 }, (_, index) => index);
  await Promise.all(
    takers.map(async (index) => {
      const release = await take(new AbortController().signal);
      order.push(index);
      most = Math.max(most, ++held);
      await new Promise(setImmediate);
      held--;
      release();
    }),
  );
  expect({ most, order }).toEqual({ most: 3, order: takers });
});

test('a party with every slot and a long queue shuts nobody out', async () => {
  const take = createSlots(4);
  const served: string[] = [];
  const releases: (() => void)[] = [];
  const ask = (party: string, times: number) => {
    for (let asked = 0; asked < times; asked++) {
      void take(new AbortController().signal, party).then((release) => releases.push(release) && served.push(party));
    }
    return new Promise(setImmediate);
  };
  await ask('large', 100);
  await ask('small', 10);
  expect(served).toEqual(['large', 'large', 'large', 'large', 'small']);

  for (const release of releases.splice(0, 3)) release();
  await new Promise(setImmediate);
  expect(served.slice(5).sort()).toEqual(['large', 'small']);
});

test('live episodes leave a quarter of the slots to runs, whoever holds them', async () => {
  const take = createSlots(8);
  const { signal } = new AbortController();
  const live = await Promise.all(Array.from({ length: 6 }, () => take(signal, 'trainer', true)));
  await expect(take(signal, 'another trainer', true)).rejects.toMatchObject({ code: 'hub_full' });
  await Promise.all([take(signal, 'run'), take(signal, 'run')]);
  live[0]();
  await take(signal, 'trainer', true);
  await expect(take(signal, 'trainer', true)).rejects.toMatchObject({ code: 'hub_full' });
});

const UNIFIED = '30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate';

test.each(['0::/system.slice/envhub.service', '0::/system.slice/envhub.service/envhub-hub'])(
  'a worker in %s makes its cgroups beneath its service',
  (membership) => {
    const dir = '/sys/fs/cgroup/system.slice/envhub.service';
    expect(locateCgroups(membership, UNIFIED)).toEqual({ version: 2, memory: dir, pids: dir, cpu: dir });
  },
);

test('a container with version 1 cgroups finds its own at the top of each mount', () => {
  const mounts = ['memory', 'pids', 'cpu,cpuacct'].map(
    (name) => `1 2 0:3 /docker/abc /sys/fs/cgroup/${name} rw - cgroup cgroup rw,${name}`,
  );
  expect(
    locateCgroups('4:memory:/docker/abc\n3:pids:/docker/abc\n2:cpu,cpuacct:/docker/abc\n', mounts.join('\n')),
  ).toEqual({
    version: 1,
    memory: '/sys/fs/cgroup/memory',
    pids: '/sys/fs/cgroup/pids',
    cpu: '/sys/fs/cgroup/cpu,cpuacct',
  });
});

test("a version 2 cgroup sets its caps, and tells its own memory cap from the host's shortage", async () => {
  const home = mkdtempSync(join(tmpdir(), 'envhub-cgroup-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const cgroup = await createCgroup(
    { version: 2, memory: home, pids: home, cpu: home },
    { memoryMb: 64, processes: 10, diskMb: 1 },
  );
  const dir = dirname(cgroup.joinFiles[0]!);
  expect(cgroup.joinFiles).toEqual([join(dir, 'cgroup.procs')]);
  expect(['memory.max', 'pids.max'].map((file) => readFileSync(join(dir, file), 'utf8'))).toEqual(['67108864', '26']);
  writeFileSync(join(dir, 'memory.events'), 'max 0\noom 0\noom_kill 1\n');
  expect([cgroup.memoryKills(), cgroup.reachedMemoryCap()]).toEqual([1, false]);
  writeFileSync(join(dir, 'memory.events'), 'max 9\noom 1\noom_kill 2\n');
  expect([cgroup.memoryKills(), cgroup.reachedMemoryCap()]).toEqual([2, true]);
});

test.each<[string, Record<string, string>, string]>([
  [
    'loopback: Failed RTM_NEWADDR: Operation not permitted',
    { 'kernel.apparmor_restrict_unprivileged_userns': '1' },
    'Ubuntu',
  ],
  ['Creating new namespace failed', { 'user.max_user_namespaces': '0' }, 'sysctl -w user.max_user_namespaces'],
  ['No permissions to create new namespace', {}, 'seccomp=unconfined'],
  ['Unknown option --disable-userns', {}, '0.8 or later'],
])('"%s" comes with its fix', (complaint, settings, fix) => {
  expect(diagnose(complaint, (name) => settings[name] ?? null)).toContain(fix);
});

test("a missing Python is the platform's fault, unless the environment's image lacks it", () => {
  const spec = { type: 'script', name: 'tests', file: 'grade.py', weight: 1, seconds: 1, memoryMb: 64 } as const;
  const output = { head: 'exec: python3: not found', omitted: 0, tail: '' };
  const ran = { end: { type: 'exit', code: 127 }, cap: null, output, report: '' } as const;
  expect(() => verdictOf(spec, ran, 'token', false)).toThrow(
    expect.objectContaining({ kind: 'platform', message: expect.stringContaining('python3 did not start') }),
  );
  expect(() => verdictOf(spec, ran, 'token', true)).toThrow(expect.objectContaining({ kind: 'environment' }));
});
