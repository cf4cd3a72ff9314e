// One launcher at a time owns a data folder.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@/lib/core/errors';
import { endLeftover } from './child';
import { takeLock } from './lock.mjs';
import { POSTGRES_STOP_SIGNAL } from './postgres';

export type ProcessName = 'postgres' | 'web' | 'worker';

/** Long enough for two launchers that start together to settle on one. */
const LOCK_PATIENCE_MS = 1000;

export function pidFile(dataDir: string, name: ProcessName): string {
  return join(dataDir, 'run', `${name}.pid`);
}

/** Holds the URL of the hub's own PostgreSQL while it runs, for psql and pg_dump. */
export function databaseUrlFile(dataDir: string): string {
  return join(dataDir, 'run', 'database-url');
}

export function makeDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK | constants.X_OK);
  } catch (cause) {
    throw new Error(
      `Cannot keep data in ${dataDir} (${messageOf(cause)}). Set ENVHUB_DATA_DIR to a folder that you can write to.`,
      { cause },
    );
  }
}

/** Also ends what a killed launcher left running. Gives a function that lets the folder go. */
export async function claimDataFolder(dataDir: string): Promise<() => void> {
  mkdirSync(join(dataDir, 'run'), { recursive: true, mode: 0o700 });
  const lock = await takeLock(join(dataDir, 'run', 'lock'), LOCK_PATIENCE_MS);
  if ('holder' in lock) {
    throw new Error(
      `A hub already runs on ${dataDir} (process ${lock.holder}). Stop it, or set ENVHUB_DATA_DIR to another folder.`,
    );
  }
  await Promise.all([
    endLeftover(pidFile(dataDir, 'worker'), 'SIGTERM'),
    endLeftover(pidFile(dataDir, 'web'), 'SIGKILL'),
  ]);
  await endLeftover(pidFile(dataDir, 'postgres'), POSTGRES_STOP_SIGNAL);
  return lock.release;
}
