// How soon a sandbox is ready, beside a bare start of bubblewrap and of a container. The three take turns, so that
// whatever else the machine does falls on all of them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createSandboxes, localOptions } from '@/lib/adapters/sandboxes';
import { table } from '@/lib/cli/output';
import type { SandboxSpec } from '@/lib/core/sandbox';
import { onPath } from '@/lib/launcher/programs';
import { sandboxSettings } from '@/lib/launcher/sandbox-programs';
import { makeBaseImage, podmanSettings } from '@/tests/support/base-image';
import { median } from './quantiles';

const SPEC: SandboxSpec = { pool: 'agent', caps: { memoryMb: 2048, processes: 256, diskMb: 512 } };
const IMAGE = 'localhost/envhub-bench';
/** A container is started in one round of this many. */
const SELDOM = 10;
const TICK_MS = 10;

interface Contender {
  name: string;
  every: number;
  /** Resolves when it is ready, with what ends it. */
  start(): Promise<() => Promise<unknown>>;
}

/** Of this process and the children that it has collected. */
function cpuMs(): number {
  const ticks = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
  return ticks.reduce((sum, each) => sum + Number(each) * TICK_MS, 0);
}

export async function benchStarts(rounds: number): Promise<string> {
  const env = { ...process.env, ...sandboxSettings(process.env), ...podmanSettings(), ENVHUB_SANDBOX: 'bubblewrap' };
  const sandboxes = createSandboxes(localOptions(env));
  const status = await sandboxes.status();
  if (!status.available) throw new Error(status.reason);

  const bare = (name: string, every: number, program: string, words: string[]): Contender => ({
    name,
    every,
    async start() {
      const child = spawn(program, [...words, 'bash', '-c', 'echo ready'], {
        env,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const ended = once(child, 'close');
      const ready = await Promise.race([once(child.stdout, 'data').then(() => true), ended.then(() => false)]);
      if (!ready) throw new Error(`${name} did not start.`);
      return () => ended;
    },
  });
  const ours = (name: string, spec: SandboxSpec): Contender => ({
    name,
    every: 1,
    start: async () => (await sandboxes.open(spec, new AbortController().signal)).close,
  });
  const bwrap = sandboxSettings(process.env).ENVHUB_BWRAP ?? 'bwrap';
  const contenders = [
    bare('Bare bubblewrap', 1, bwrap, ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev']),
    ours(`Envhub, with ${status.limits}`, SPEC),
    ours('Envhub, with a writable root', { ...SPEC, writableRoot: true }),
  ];
  const podman = onPath('podman', env);
  if (podman) {
    execFileSync(podman, ['import', '--quiet', makeBaseImage(), IMAGE], { env, stdio: 'ignore' });
    contenders.push(
      bare('Bare Podman', SELDOM, podman, ['run', '--rm', '--pull', 'never', '--network', 'none', IMAGE]),
    );
  }

  const results = contenders.map((contender) => ({ ...contender, waits: new Array<number>(), cpu: 0 }));
  try {
    for (let round = 0; round < rounds; round++) {
      for (const result of results.filter(({ every }) => round % every === 0)) {
        const [cpu, started] = [cpuMs(), performance.now()];
        const end = await result.start();
        result.waits.push(performance.now() - started);
        await end();
        result.cpu += cpuMs() - cpu;
      }
    }
  } finally {
    if (podman) execFileSync(podman, ['rmi', IMAGE], { env, stdio: 'ignore' });
  }

  const [floor = NaN, , , container] = results.map(({ waits }) => median(waits));
  const rows = results.map(({ name, waits, cpu }) => [
    name,
    `${median(waits).toFixed(1)} ms`,
    `${(median(waits) / floor).toFixed(1)}×`,
    container ? `${(container / median(waits)).toFixed(1)}×` : 'no Podman',
    `${(cpu / waits.length).toFixed(1)} ms`,
  ]);
  const header = ['', 'READY, MEDIAN', 'OF BARE BUBBLEWRAP', 'SOONER THAN PODMAN', 'CPU, START TO END'];
  return `${table(header, rows)}\nTargets: within 3× of bare bubblewrap, and 10× sooner than a container.`;
}
