// A stopped hub's data folder as one small file, and back.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { withClient } from '@/lib/launcher/backup/tables';
import { runChild } from '@/lib/launcher/child';
import { openPostgresFolder } from '@/lib/launcher/postgres-folder';
import { clusterMajor, findPostgres } from '@/lib/launcher/postgres-program';

/** The widest window spans the cluster's three databases, whose catalogues are nearly alike. */
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** Removes the rows that name this machine, and rewrites the tables so that no dead row does. */
export function forgetMachine(url: string): Promise<void> {
  return withClient(url, async (client) => {
    await client.query('TRUNCATE "Worker", "ProcessReport"; DELETE FROM pg_statistic');
    await client.query('VACUUM FULL');
  });
}

/** After a clean stop nothing needs the write-ahead log, which is larger than all else. */
async function resetLog(path: string): Promise<void> {
  const program = join(dirname(findPostgres(process.env, clusterMajor(path))!), 'pg_resetwal');
  const { inside, access, close } = openPostgresFolder(path);
  await runChild({ title: 'pg_resetwal', program, args: [`${inside}/data`], env: {}, ...access }).finally(close);
}

/** A tar in which no file has an owner. */
export async function tarOf(dataDir: string): Promise<Buffer> {
  await resetLog(join(dataDir, 'postgres'));
  // They name the server's program and its system.
  for (const file of ['postgres/data/postmaster.opts', 'postgres.log.1']) rmSync(join(dataDir, file), { force: true });
  writeFileSync(join(dataDir, 'postgres.log'), '');
  const flags = ['--sort=name', '--owner=0', '--group=0', '--numeric-owner'];
  return execFileSync('tar', ['-cf', '-', ...flags, '-C', dataDir, '.'], { maxBuffer: Infinity });
}

export function compressed(tar: Buffer): Buffer {
  return brotliCompressSync(tar, { params: BROTLI });
}

/** The files become this user's, and keep their modes and times. */
export function unpackFolder(file: string, dataDir: string): void {
  execFileSync('tar', ['-xpf', '-', '--no-same-owner', '-C', dataDir], {
    input: brotliDecompressSync(readFileSync(file)),
  });
}
