// Runs ENVHUB_WEB_PROCESSES web servers on the one port, and counts the rate limits for all of them. Its arguments are
// Node's for each server. If one ends, all do, and the launcher starts them again.
import type { ChildProcess } from 'node:child_process';
import cluster from 'node:cluster';
import { createInterface } from 'node:readline';
import { RateLimiterClusterMaster } from 'rate-limiter-flexible';
import { config } from '@/lib/infra/config';

const execArgv = process.argv.slice(2);
cluster.setupPrimary({ exec: execArgv.pop(), execArgv, args: [], silent: true });
void new RateLimiterClusterMaster();

const fork = (): ChildProcess => cluster.fork().on('error', () => 'An answer to a server that has just ended.').process;
const servers = Array.from({ length: config().ENVHUB_WEB_PROCESSES }, fork);
for (const server of servers) {
  for (const stream of ['stdout', 'stderr'] as const) {
    const input = server[stream];
    // By the line, or the servers' long lines would run into each other.
    if (input) createInterface({ input }).on('line', (line) => process[stream].write(`${line}\n`));
  }
}

let stopping = false;
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(signal, () => {
    stopping = true;
    for (const server of servers) server.kill(signal);
  });
}
cluster.on('exit', () => {
  if (stopping) return;
  process.exitCode = 1;
  for (const server of servers) server.kill('SIGKILL');
});
