// A process that never outlives the one that started it, even when that one is killed with SIGKILL.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@/lib/core/errors';
import { identityOf, livePid } from './identity.mjs';

export interface ChildSpec {
  /** What messages call it. */
  title: string;
  program: string;
  args: string[];
  env: Record<string, string | undefined>;
  cwd?: string;
  user?: { uid: number; gid: number };
  /** An open file that the process gets as descriptor 3. */
  descriptor?: number;
  /** The signal that asks for a clean stop. Default SIGTERM. */
  stopSignal?: NodeJS.Signals;
  /** Once this aborts, a stop is asked for with SIGINT, even one that is under way. */
  hurry?: AbortSignal | undefined;
  /** How long a stop may take before SIGKILL. */
  graceSeconds?: number;
  /** Records the process while it runs, for `endLeftover` and for operators. */
  pidFile?: string;
  onLine?: (line: string, stream: 'stdout' | 'stderr') => void;
}

export interface Child {
  pid: number | undefined;
  /** Resolves to how it ended: "exit 1", "SIGKILL". */
  ended: Promise<string>;
  running(): boolean;
  /** Its last lines of output. */
  tail(): string;
  stop(): Promise<void>;
}

const GRACE_SECONDS = 15;
const TAIL_LINES = 30;
/** Output can still be on its way at exit, but a grandchild may hold the pipe open for ever. */
const DRAIN_MS = 200;

// The kernel closes the guard's input when we die. A line on it means that the child ended first.
const GUARD = `read -r _ && exit
kill -s "$1" "$2" || exit
n=$3
while [ "$((n -= 1))" -ge 0 ]; do sleep 1; kill -0 "$2" || exit; done
kill -s KILL -- "-$2"`;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/** Gives a function that dismisses the guard. */
function guard(pid: number, stopSignal: NodeJS.Signals, graceSeconds: number): () => Promise<void> {
  const args = [stopSignal.slice('SIG'.length), String(pid), String(graceSeconds)];
  const shell = spawn('/bin/sh', ['-c', GUARD, 'envhub-guard', ...args], {
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: process.env.PATH, NODE_ENV: 'production' },
    detached: true,
  });
  const gone = new Promise((done) => shell.on('exit', done).on('error', done));
  return async () => {
    shell.stdin.on('error', () => undefined).end('\n');
    await gone;
  };
}

export function startChild(spec: ChildSpec): Child {
  const { stopSignal = 'SIGTERM', graceSeconds = GRACE_SECONDS, pidFile } = spec;
  const child = spawn(spec.program, spec.args, {
    env: { NODE_ENV: 'production', ...spec.env },
    cwd: spec.cwd,
    ...spec.user,
    stdio: ['ignore', 'pipe', 'pipe', ...(spec.descriptor === undefined ? [] : [spec.descriptor])],
    // Out of the terminal's process group, so that Ctrl-C reaches only us and we stop things in order.
    detached: true,
  });
  const { pid } = child;
  const dismissGuard = pid === undefined ? undefined : guard(pid, stopSignal, graceSeconds);
  if (pid !== undefined && pidFile) writeFileSync(pidFile, `${pid}\n${identityOf(pid)}\n`);

  const lines: string[] = [];
  for (const stream of ['stdout', 'stderr'] as const) {
    const input = child[stream];
    if (!input) continue;
    createInterface({ input }).on('line', (line) => {
      if (lines.push(line) > TAIL_LINES) lines.shift();
      spec.onLine?.(line, stream);
    });
  }

  const running = (): boolean => pid !== undefined && child.exitCode === null && child.signalCode === null;
  const closed = new Promise((done) => child.on('close', done));
  const ended = new Promise<string>((done) => {
    child.on('error', (error) => done(error.message)).on('exit', (code, name) => done(name ?? `exit ${code}`));
  }).then(async (how) => {
    if (pidFile) rmSync(pidFile, { force: true });
    await Promise.all([dismissGuard?.(), Promise.race([closed, sleep(DRAIN_MS)])]);
    return how;
  });

  async function stop(): Promise<void> {
    child.kill(spec.hurry?.aborted ? 'SIGINT' : stopSignal);
    spec.hurry?.addEventListener('abort', () => child.kill('SIGINT'));
    const force = setTimeout(() => pid && signal(-pid, 'SIGKILL'), graceSeconds * 1000);
    await ended;
    clearTimeout(force);
  }
  return { pid, ended, running, stop, tail: () => lines.join('\n') };
}

/** Runs a process to its end, and gives its last lines of output. */
export async function runChild(spec: ChildSpec): Promise<string> {
  const child = startChild(spec);
  const how = await child.ended;
  if (how !== 'exit 0') throw new Error(`${spec.title} failed (${how}).\n${child.tail()}`);
  return child.tail();
}

/** The process that a pid file records, if that very process still runs. */
export function recordedPid(pidFile: string): number | null {
  try {
    return livePid(readFileSync(pidFile, 'utf8').split('\n')[1] ?? '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    throw error;
  }
}

/** Ends a process that an earlier launcher left behind. The caller holds the data folder's lock. */
export async function endLeftover(pidFile: string, stopSignal: NodeJS.Signals): Promise<void> {
  if (!existsSync(pidFile)) return;
  const pid = recordedPid(pidFile);
  if (pid !== null) {
    signal(pid, stopSignal);
    const deadline = Date.now() + GRACE_SECONDS * 1000;
    while (recordedPid(pidFile) !== null) {
      if (Date.now() > deadline) signal(-pid, 'SIGKILL');
      await sleep(50);
    }
  }
  rmSync(pidFile, { force: true });
}
