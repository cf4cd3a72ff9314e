// Finds out, by trying, how this machine can start sandboxes.
import { rm } from 'node:fs/promises';
import { messageOf } from '@/lib/core/errors';
import type { Runtime, Sandbox, SandboxSpec, SandboxStatus } from '@/lib/core/sandbox';
import { bubblewrapCommand } from './bubblewrap';
import { createBundles } from './bundles';
import { createCgroup, findCgroups, type CgroupHome } from './cgroups';
import { diagnose } from './diagnosis';
import { inspectHost, type HostOptions } from './host';
import { sweepLeftovers } from './leftovers';
import { SupervisedSandbox } from './supervised';

export interface StarterOptions extends HostOptions {
  /** False uses rlimits even where cgroups would work. */
  cgroups: boolean;
}

export interface Starter {
  status: Extract<SandboxStatus, { available: true }>;
  start(spec: Omit<SandboxSpec, 'pool'>): Promise<Sandbox>;
}

const TRIAL = { caps: { memoryMb: 256, processes: 64, diskMb: 1 } };
const TRY_RUNTIMES = 'echo bash; node -v >/dev/null && echo node; python3 -S -c "import json" && echo python';
const RUNTIMES: Runtime[] = ['python', 'node', 'bash'];

/** Throws an Error that says why no sandbox starts and how to fix it. */
export async function findStarter(options: StarterOptions): Promise<Starter> {
  const host = await inspectHost(options);
  const commandLine = bubblewrapCommand(host);
  const takeBundle = createBundles(host);
  await sweepLeftovers(host.scratch, (path) => rm(path, { recursive: true }));

  async function start(home: CgroupHome | null, { caps, files }: Omit<SandboxSpec, 'pool'>): Promise<Sandbox> {
    const undo: (() => unknown)[] = [];
    const close = async (): Promise<void> => {
      for (const step of undo.splice(0).reverse()) await step();
    };
    try {
      const bundle = await takeBundle(files);
      undo.push(() => bundle.release());
      const cgroup = home && (await createCgroup(home, caps));
      undo.push(() => cgroup?.remove());
      const line = commandLine(bundle.dir, caps, home ? 'cgroups' : 'rlimits');
      const sandbox = new SupervisedSandbox(host.launcher, line, cgroup);
      undo.push(() => sandbox.close());
      await sandbox.ready();
      return { run: (command) => sandbox.run(command), close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  async function attempt(home: CgroupHome | null): Promise<Starter> {
    const sandbox = await start(home, TRIAL);
    try {
      const { output } = await sandbox.run({
        argv: ['bash', '-c', TRY_RUNTIMES],
        input: '',
        seconds: 30,
        outputBytes: 4096,
      });
      const runtimes = RUNTIMES.filter((runtime) => output.head.split('\n').includes(runtime));
      if (!runtimes.includes('bash')) throw new Error(output.head.trim() || 'it ran no command');
      return {
        status: { available: true, driver: 'bubblewrap', limits: home ? 'cgroups' : 'rlimits', runtimes },
        start: (spec) => start(home, spec),
      };
    } finally {
      await sandbox.close();
    }
  }

  const home = options.cgroups ? await findCgroups() : null;
  const withCgroups = home && (await attempt(home).catch(() => null));
  return (
    withCgroups ??
    attempt(null).catch((error: unknown) => {
      throw new Error(diagnose(messageOf(error)), { cause: error });
    })
  );
}
