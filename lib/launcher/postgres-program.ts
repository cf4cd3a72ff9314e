// A data folder opens only under the major version of PostgreSQL that made it.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Variables } from './folders';
import { copiesOf, postgresProgram } from './programs';

export const OLDEST_POSTGRES = 14;

/** The major version that made the cluster in this folder, if there is one yet. */
export function clusterMajor(folder: string): number | undefined {
  const file = join(folder, 'data/PG_VERSION');
  return existsSync(file) ? Number.parseInt(readFileSync(file, 'utf8'), 10) : undefined;
}

export function programMajor(postgres: string): number | undefined {
  const { stdout } = spawnSync(postgres, ['--version'], { encoding: 'utf8' });
  const major = /\(PostgreSQL\) (\d+)/.exec(stdout ?? '')?.[1];
  return major === undefined ? undefined : Number(major);
}

/** A server with its initdb beside it: of this major version, or else the newest, so that a restore can leave an old one behind. */
export function findPostgres(variables: Variables, major?: number): string | undefined {
  return copiesOf(postgresProgram(), variables)
    .map((path) => realpathSync(path))
    .filter((path) => existsSync(join(dirname(path), 'initdb')))
    .map((path) => ({ path, found: programMajor(path) ?? 0 }))
    .sort((a, b) => b.found - a.found)
    .find(({ found }) => (major ? found === major : found >= OLDEST_POSTGRES))?.path;
}
