// The hub's own PostgreSQL. It listens on a free loopback port and asks for a password, so it collides with no other
// server and needs no socket, whose path could be too long.
import { spawnSync } from 'node:child_process';
import { chownSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { codeOf, messageOf } from '@/lib/core/errors';
import { runChild, type ChildSpec } from './child';
import { identityOf } from './identity.mjs';
import { ensureProgram, type InstallOptions } from './install';
import { freePort, LOOPBACK } from './ports';
import { openPostgresFolder, type PostgresFolder } from './postgres-folder';
import { clusterMajor, findPostgres } from './postgres-program';
import { postgresProgram } from './programs';
import { supervise } from './supervise';

export interface PostgresOptions extends InstallOptions, Pick<ChildSpec, 'pidFile' | 'onLine'> {
  folder: string;
  password: string;
  /** Never waits for the disk, so a crash of the machine may lose everything. */
  throwaway?: boolean;
  /** Default: what postgresql.conf says. */
  connections?: number | undefined;
}

export interface Postgres {
  /** Of the superuser. */
  url: string;
  stop(): Promise<void>;
}

/** A fast shutdown. SIGTERM would wait for every client to leave. */
export const POSTGRES_STOP_SIGNAL = 'SIGINT';

const USER = 'envhub';
const START_ATTEMPTS = 20;
/** Another program took the port since we chose it, or the backends of a killed server have yet to exit. */
const PASSING_FAULT = /Address already in use|shared memory block .* still in use/;
const WRONG_PASSWORD = '28P01';
/** The user's PG* and locale variables must not steer our server. macOS needs some locale to be set. */
const ENV = { PATH: '/usr/bin:/bin', LC_ALL: 'C' };

async function serverProgram(options: PostgresOptions): Promise<string> {
  const major = clusterMajor(options.folder);
  try {
    return await ensureProgram(postgresProgram(major), options, () => findPostgres(options.variables, major));
  } catch (cause) {
    const why = major ? `PostgreSQL ${major} made ${options.folder}, and no other version can open it. ` : '';
    throw new Error(`${why}${messageOf(cause)}\nOr set DATABASE_URL to use a PostgreSQL that runs elsewhere.`, {
      cause,
    });
  }
}

/** The cluster gets its name only when it is whole, so an interrupted first start leaves nothing in the way. */
async function createCluster(postgres: string, folder: PostgresFolder, options: PostgresOptions): Promise<void> {
  const passwordFile = join(folder.path, 'password');
  rmSync(join(folder.path, 'new'), { recursive: true, force: true });
  rmSync(passwordFile, { force: true });
  writeFileSync(passwordFile, options.password, { mode: 0o600 });
  const { user } = folder.access;
  if (user) chownSync(passwordFile, user.uid, user.gid);
  const args = [
    `--pgdata=${folder.inside}/new`,
    `--username=${USER}`,
    `--pwfile=${folder.inside}/password`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    // Byte order never changes with the system's libraries. Text search needs to know the letters of other scripts.
    '--locale=C',
    `--lc-ctype=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
    ...(options.throwaway ? ['--no-sync'] : []),
  ];
  try {
    await runChild({ title: 'initdb', program: join(dirname(postgres), 'initdb'), args, env: ENV, ...folder.access });
  } finally {
    rmSync(passwordFile);
  }
  renameSync(join(folder.path, 'new'), join(folder.path, 'data'));
}

/** PostgreSQL takes any process with the recorded pid for a rival, be it a zombie or a stranger after a reboot. */
function clearStaleLock(folder: PostgresFolder): void {
  const file = join(folder.path, 'data/postmaster.pid');
  if (!existsSync(file)) return;
  const pid = Number.parseInt(readFileSync(file, 'utf8'), 10);
  const command = (): string =>
    process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/comm`, 'utf8')
      : spawnSync('ps', ['-o', 'comm=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  if (identityOf(pid) === null || !/postgres|postmaster/.test(command())) rmSync(file, { force: true });
}

async function answers(url: string): Promise<boolean> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 5000 });
  try {
    await client.on('error', () => undefined).connect();
    return true;
  } catch (cause) {
    if (codeOf(cause) !== WRONG_PASSWORD) return false;
    throw new Error("The hub's PostgreSQL refused the password in secrets.json. Restore the file that belongs to it.", {
      cause,
    });
  } finally {
    await client.end();
  }
}

async function startServer(program: string, folder: PostgresFolder, options: PostgresOptions): Promise<Postgres> {
  const { password, pidFile, onLine, say, signal } = options;
  const port = await freePort();
  const settings = [
    `port=${port}`,
    `listen_addresses=${LOOPBACK}`,
    'unix_socket_directories=',
    'cluster_name=envhub',
    'log_checkpoints=off',
    ...(options.connections ? [`max_connections=${options.connections}`] : []),
    ...(options.throwaway
      ? ['fsync=off', 'synchronous_commit=off', 'full_page_writes=off', 'max_connections=300']
      : []),
  ];
  const args = ['-D', `${folder.inside}/data`, ...settings.flatMap((setting) => ['-c', setting])];
  const url = `postgresql://${USER}:${encodeURIComponent(password)}@${LOOPBACK}:${port}/postgres?sslmode=disable`;

  clearStaleLock(folder);
  const server = supervise(
    {
      title: 'PostgreSQL',
      program,
      args,
      env: ENV,
      stopSignal: POSTGRES_STOP_SIGNAL,
      pidFile,
      onLine,
      ...folder.access,
    },
    say,
    () => clearStaleLock(folder),
  );
  try {
    await server.whenReady(() => answers(url), signal);
  } catch (error) {
    await server.stop();
    throw error;
  }
  let stopped: Promise<void> | undefined;
  return { url, stop: () => (stopped ??= server.stop().finally(folder.close)) };
}

export async function startPostgres(options: PostgresOptions): Promise<Postgres> {
  const folder = openPostgresFolder(options.folder);
  try {
    const program = await serverProgram(options);
    if (clusterMajor(folder.path) === undefined) await createCluster(program, folder, options);
    for (let attempt = 1; ; attempt++) {
      try {
        return await startServer(program, folder, options);
      } catch (error) {
        if (attempt === START_ATTEMPTS || !PASSING_FAULT.test(messageOf(error))) throw error;
        await sleep(500);
      }
    }
  } catch (error) {
    folder.close();
    throw error;
  }
}
