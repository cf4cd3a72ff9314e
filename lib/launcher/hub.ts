// Starts the parts of a hub in order. Each registers how it is stopped, and they stop in reverse.
import { appendFileSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@/lib/core/errors';
import type { Config } from '@/lib/infra/config';
import { migrate } from '@/lib/infra/migrate';
import { runChild, type ChildSpec } from './child';
import { claimDataFolder, databaseUrlFile, makeDataFolder, pidFile } from './data-folder';
import type { Variables } from './folders';
import type { InstallOptions } from './install';
import type { Role, ServeOptions } from './options';
import { checkDatabase, checkRedis } from './outside';
import { checkPort, localUrl } from './ports';
import { startPostgres } from './postgres';
import { webProcess, workerProcess } from './processes';
import { sandboxPrograms } from './sandbox-programs';
import { requireOwnSecret } from './secret-check';
import { keptSecrets, secretsFile } from './secrets';
import { checkSettings } from './settings';
import { checkStore, leftBehind } from './storage';
import { supervise, type Supervised } from './supervise';

export interface HubOptions extends InstallOptions, ServeOptions {
  onStop(stop: () => void | Promise<void>): void;
  /** Cuts a worker's drain short. */
  hurry?: AbortSignal;
}

export interface StartedHub {
  /** Null where only a worker runs. */
  url: string | null;
  setupUrl: string | null;
  dataDir: string;
}

/** PostgreSQL's default is enough for one web process and a worker. Each further process has pools of its own. */
const CONNECTIONS = { atFirst: 100, perProcess: 25 };

export async function startOwnDatabase(dataDir: string, password: string, options: HubOptions): Promise<string> {
  const log = join(dataDir, 'postgres.log');
  if (existsSync(log)) renameSync(log, `${log}.1`);
  const further = checkSettings(options.variables).ENVHUB_WEB_PROCESSES - 1;
  const postgres = await startPostgres({
    ...options,
    folder: join(dataDir, 'postgres'),
    password,
    connections: further > 0 ? CONNECTIONS.atFirst + further * CONNECTIONS.perProcess : undefined,
    pidFile: pidFile(dataDir, 'postgres'),
    onLine: (line) => {
      try {
        appendFileSync(log, `${line}\n`, { mode: 0o600 });
      } catch {
        // A full disk is when PostgreSQL has most to say.
        options.say(line);
      }
    },
  });
  options.onStop(postgres.stop);
  writeFileSync(databaseUrlFile(dataDir), postgres.url, { mode: 0o600 });
  options.onStop(() => rmSync(databaseUrlFile(dataDir), { force: true }));
  return postgres.url;
}

/** The two settings that a whole hub makes for itself, unless they are given. */
async function databaseAndSecret(
  dataDir: string,
  options: HubOptions,
): Promise<{ url: string; secret: string; previousSecret?: string | undefined }> {
  const { DATABASE_URL: url, ENVHUB_SECRET: secret } = options.variables;
  if (url && secret) return { url, secret };
  if (options.only)
    throw new Error('With --only, set DATABASE_URL and ENVHUB_SECRET, the same for every part of the hub.');
  const kept = keptSecrets(dataDir);
  return {
    url: url || (await startOwnDatabase(dataDir, kept.databasePassword, options)),
    ...(secret ? { secret } : { secret: kept.secret, previousSecret: kept.previousSecret }),
  };
}

async function statusOf(url: string): Promise<number | null> {
  try {
    const response = await fetch(`${url}/api/health`, { signal: AbortSignal.timeout(5000) });
    await response.arrayBuffer();
    return response.status;
  } catch {
    return null;
  }
}

async function setupPath(root: string, env: Variables): Promise<string | undefined> {
  const args = [join(root, 'dist/setup-link.mjs')];
  const output = await runChild({ title: 'Making the admin link', program: process.execPath, args, env });
  return output.split('\n').find((line) => line.startsWith('/'));
}

async function startProcesses(settings: Config, env: Variables, options: HubOptions): Promise<void> {
  const { dev, only, say, signal } = options;
  const start = (role: Role, spec: ChildSpec): Supervised[] => {
    if (only && only !== role) return [];
    // Parts that run alone may share a data folder, so they record nothing in it.
    const part = supervise({ ...spec, pidFile: only ? undefined : pidFile(settings.ENVHUB_DATA_DIR, role) }, say);
    options.onStop(part.stop);
    return [part];
  };
  const parts = [
    ...start('web', webProcess(settings, env, dev)),
    ...start('worker', { ...workerProcess(settings, env, dev, only === 'worker'), hurry: options.hurry }),
  ];
  const url = localUrl(settings.ENVHUB_HOST, settings.PORT);
  // A web server that runs alone is ready once it answers: the hub's health also depends on a worker elsewhere.
  const isReady = async (): Promise<boolean> =>
    only === 'worker' || (only === 'web' ? (await statusOf(url)) !== null : (await statusOf(url)) === 200);
  let asking: Promise<boolean> | undefined;
  const ask = (): Promise<boolean> => (asking ??= isReady().finally(() => (asking = undefined)));
  await Promise.all(parts.map((part) => part.whenReady(ask, signal)));
}

export async function startHub(options: HubOptions): Promise<StartedHub> {
  const { variables, only, dev, signal } = options;
  const settings = checkSettings(variables);
  const { ENVHUB_DATA_DIR: dataDir, ENVHUB_ROOT: root } = settings;
  makeDataFolder(dataDir);
  if (!only) options.onStop(await claimDataFolder(dataDir));
  if (only !== 'worker') await checkPort(settings.ENVHUB_HOST, settings.PORT);
  if (variables.DATABASE_URL) await checkDatabase(variables.DATABASE_URL);
  if (variables.REDIS_URL) await checkRedis(variables.REDIS_URL, options.say);
  await checkStore(settings, true);
  const behind = await leftBehind(settings);
  if (behind) options.say(behind);

  const database = await databaseAndSecret(dataDir, options);
  await migrate(database.url, join(root, 'prisma/migrations')).catch((cause: unknown) => {
    throw new Error(`The database could not be migrated: ${messageOf(cause)}`, { cause });
  });
  const keys = {
    ENVHUB_SECRET: database.secret,
    ENVHUB_PREVIOUS_SECRET: database.previousSecret ?? settings.ENVHUB_PREVIOUS_SECRET,
    ENVHUB_NEXT_SECRET: settings.ENVHUB_NEXT_SECRET,
  };
  await requireOwnSecret(database.url, keys, variables.ENVHUB_SECRET ? 'ENVHUB_SECRET' : secretsFile(dataDir));
  const env = {
    ...variables,
    ...(only !== 'web' && (await sandboxPrograms(options))),
    DATABASE_URL: database.url,
    ...keys,
    ENVHUB_DATA_DIR: dataDir,
    ENVHUB_ROOT: root,
    NODE_ENV: dev ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
  };
  signal?.throwIfAborted();

  const [path] = await Promise.all([
    only === 'worker' ? undefined : setupPath(root, env),
    startProcesses(settings, env, options),
  ]);
  if (only === 'worker') return { url: null, setupUrl: null, dataDir };
  const url = settings.ENVHUB_PUBLIC_URL?.replace(/\/+$/, '') ?? localUrl(settings.ENVHUB_HOST, settings.PORT);
  return { url, setupUrl: path ? url + path : null, dataDir };
}
