// What a worker makes on the host carries its process id, so that the next one can remove what a killed one left.
import { randomBytes } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** Process ids mean nothing across PID namespaces, and containers may share a folder. */
function prefix(): string {
  return `envhub-sandbox-${readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')}-`;
}

export function ownedName(): string {
  return `${prefix()}${process.pid}-${randomBytes(6).toString('hex')}`;
}

/** Best effort: another user's leftovers cannot be removed, and need not be. */
export async function sweepLeftovers(dir: string, remove: (path: string) => Promise<void>): Promise<void> {
  const start = prefix();
  const names = await readdir(dir).catch(() => []);
  const dead = names.filter(
    (name) => name.startsWith(start) && !existsSync(`/proc/${Number.parseInt(name.slice(start.length))}`),
  );
  await Promise.allSettled(dead.map((name) => remove(join(dir, name))));
}
