// The command lines of the web server and the worker.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Config } from '@/lib/infra/config';
import type { ChildSpec } from './child';
import type { Variables } from './folders';
import { logText } from './log-text';

/**
 * V8 would let garbage grow to four times the live heap. These flags collect sooner, and set no ceiling. The last spares
 * some 50 MB that optimising Prisma's WebAssembly would take.
 */
const SMALL_HEAP = ['--max-semi-space-size=16', '--heap-growing-percent=50', '--liftoff-only'];
/** Room for what several pages make while they are rendered, so that it dies young. The old heap is collected sooner. */
const WEB_HEAP = ['--max-semi-space-size=64', '--heap-growing-percent=100'];
/** Longer than proxies and clients keep an idle connection, so that they never reuse one that we just closed. */
const KEEP_ALIVE_MS = 125_000;
/** Next waits for every connection, even one that a browser opened and never used. It holds nothing unsaved. */
const WEB_GRACE_SECONDS = 2;
const DRAIN_SECONDS = 60;
/** To hand back what is left, once the drain is over. */
const WORKER_GRACE_SECONDS = 15;
/** Next announces an address before the hub is ready, and the launcher prints the right one when it is. */
const NEXT_BANNER = /^\s*(▲ Next\.js|- (Local|Network):|✓ (Starting|Ready|Running next\.config)|$)/;

function forward({ ENVHUB_LOG_FORMAT, ENVHUB_LOG_LEVEL }: Config, line: string, stream: 'stdout' | 'stderr'): void {
  const asText = ENVHUB_LOG_FORMAT ? ENVHUB_LOG_FORMAT === 'text' : process.stdout.isTTY;
  const shown = asText ? logText(line, ENVHUB_LOG_LEVEL === 'debug') : line;
  if (shown !== null) process[stream].write(`${shown}\n`);
}

export function webProcess(settings: Config, env: Variables, dev: boolean): ChildSpec {
  const { ENVHUB_ROOT: root, ENVHUB_HOST: host, PORT, ENVHUB_WEB_PROCESSES } = settings;
  // `next dev` hands its flags to its server in NODE_OPTIONS, where Node refuses V8's own.
  const next = dev
    ? [join(root, 'node_modules/next/dist/bin/next'), 'dev', '--hostname', host]
    : [...WEB_HEAP, join(root, 'dist/web/server.js')];
  const cluster = ENVHUB_WEB_PROCESSES > 1 && !dev ? [join(root, 'dist/web-cluster.mjs')] : [];
  return {
    title: 'The web server',
    program: process.execPath,
    args: [...cluster, `--import=${pathToFileURL(join(root, 'dist/front.mjs')).href}`, ...next],
    cwd: root,
    env: { ...env, HOSTNAME: host, PORT: String(PORT), KEEP_ALIVE_TIMEOUT: String(KEEP_ALIVE_MS) },
    graceSeconds: WEB_GRACE_SECONDS,
    onLine: (line, stream) => NEXT_BANNER.test(line) || forward(settings, line, stream),
  };
}

/** A worker that runs apart drains on SIGTERM. A whole hub's has no other to leave the work to, and stops quickly. */
export function workerProcess(settings: Config, env: Variables, dev: boolean, apart = false): ChildSpec {
  const { ENVHUB_ROOT: root, ENVHUB_DRAIN_SECONDS: given } = settings;
  const drainSeconds = given ?? (apart ? DRAIN_SECONDS : undefined);
  const entry = dev ? ['--import', 'tsx', join(root, 'workers/main.ts')] : [join(root, 'dist/worker.mjs')];
  return {
    title: 'The worker',
    program: process.execPath,
    args: [...SMALL_HEAP, ...entry],
    cwd: root,
    // Each of glibc's arenas keeps the memory that it once held.
    env: { MALLOC_ARENA_MAX: '2', ...env, ENVHUB_DRAIN_SECONDS: drainSeconds?.toString() },
    graceSeconds: Math.ceil(drainSeconds ?? 0) + WORKER_GRACE_SECONDS,
    onLine: (line, stream) => forward(settings, line, stream),
  };
}
