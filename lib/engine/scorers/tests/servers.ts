// Starts the agent's servers again, in a sandbox of their own that holds the agent's work and no test. The tests reach
// their ports over a bridge, and nothing leads the other way.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { tryJson } from '@/lib/core/json';
import { LEFT, serverSchema, type LeftServer } from '@/lib/core/left';
import { SANDBOX_PATHS, type Sandbox, type SandboxProcess } from '@/lib/core/sandbox';
import { afterAwake, awakeMs } from '../../clock';
import { StepFailure } from '../../harness/workspace/guest';
import { POLL_MS, processesIn } from '../../harness/workspace/servers';
import type { ScorerContext } from '../scorer';
import { readFile } from './script';

const START_SECONDS = 60;
const IN_BACKGROUND = 'cd -- "$0" && { env -- "$@" </dev/null & }';

interface BridgeEnd {
  program: SandboxProcess;
  frames: AsyncIterator<Uint8Array>;
}

export interface Restarted {
  ports: number[];
  /** For the tests' sandbox before the agent's work is laid in, which could have replaced perl. */
  bridge: (tests: Sandbox) => Promise<void>;
  /** Whether the tests have connected to any of them. */
  asked(): boolean;
}

export async function serversLeft({ left }: ScorerContext): Promise<LeftServer[]> {
  const kept = await left(LEFT.servers);
  return z.array(serverSchema).safeParse(kept && tryJson(new TextDecoder().decode(kept))).data ?? [];
}

/**
 * Less the ports on which the tests' sandbox listens, or had a connection in the last minute. There the agent's server
 * would pass for one of the script's own, which may hold the right answers.
 */
export async function withoutPortsOf(tests: Sandbox, servers: readonly LeftServer[]): Promise<LeftServer[]> {
  const table = [await readFile(tests, '/proc/net/tcp'), await readFile(tests, '/proc/net/tcp6')].join('\n');
  const taken = new Set([...table.matchAll(/:([\dA-F]{4}) /g)].map(([, port = '']) => parseInt(port, 16)));
  return servers
    .map((server) => ({ ...server, ports: server.ports.filter((port) => !taken.has(port)) }))
    .filter(({ ports }) => ports.length > 0);
}

async function startBridge(sandbox: Sandbox, ports: readonly number[]): Promise<BridgeEnd> {
  const program = await sandbox.spawn(['perl', `${SANDBOX_PATHS.runners}/bridge.pl`, ...ports.map(String)]);
  const frames = program.stdout[Symbol.asyncIterator]();
  const callOff = afterAwake(START_SECONDS * 1000, () => void program.kill());
  await Promise.race([frames.next(), program.exit]).finally(callOff);
  return { program, frames };
}

async function carry({ frames }: BridgeEnd, { program }: BridgeEnd, onData?: () => void): Promise<void> {
  for (let next = await frames.next(); !next.done; next = await frames.next()) {
    onData?.();
    await program.write(next.value);
  }
}

/** Waits until each listens on one of its ports, since others may have been drawn at random. */
async function start(sandbox: Sandbox, servers: readonly LeftServer[]): Promise<LeftServer[]> {
  const earlier = new Set((await processesIn(sandbox)).processes.map(({ pid }) => pid));
  let said = '';
  for (const { folder, variables, command } of servers) {
    const argv = ['bash', '--norc', '-c', IN_BACKGROUND, folder, ...variables, ...command];
    said += (await sandbox.run({ argv, input: '', seconds: START_SECONDS, outputBytes: 2000 })).output.head;
  }
  for (const until = awakeMs() + START_SECONDS * 1000; ; await sleep(POLL_MS)) {
    const { processes, printed } = await processesIn(sandbox);
    said = (said + printed).slice(-1000);
    const open = new Set(processes.flatMap(({ ports }) => ports));
    const up = servers.filter(({ ports }) => ports.some((port) => open.has(port)));
    const starting = up.length < servers.length && processes.some(({ pid }) => !earlier.has(pid));
    if (starting && awakeMs() < until) continue;
    if (up.length > 0) return up;
    throw new StepFailure('failed', said.trim());
  }
}

/** `lay` puts the agent's work in place. Throws a StepFailure if no server comes back. */
export async function restartServers(
  sandbox: Sandbox,
  servers: readonly LeftServer[],
  lay: () => Promise<unknown>,
): Promise<Restarted> {
  const far = await startBridge(sandbox, []);
  await lay();
  const ports = (await start(sandbox, servers)).flatMap((server) => server.ports);
  let asked = false;
  return {
    ports,
    asked: () => asked,
    async bridge(tests) {
      const near = await startBridge(tests, ports);
      void Promise.all([carry(near, far, () => (asked = true)), carry(far, near)]);
    },
  };
}
