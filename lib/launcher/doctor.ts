// Reports what would work if a hub started here now. It installs and starts nothing that stays.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { messageOf } from '@/lib/core/errors';
import type { Config } from '@/lib/infra/config';
import { recordedPid } from './child';
import { pidFile } from './data-folder';
import type { Variables } from './folders';
import { howToInstall, thisMachine } from './install';
import { checkDatabase, checkRedis } from './outside';
import { checkPort, localUrl } from './ports';
import { clusterMajor, findPostgres, programMajor } from './postgres-program';
import { BUBBLEWRAP, CHROMIUM, findProgram, postgresProgram, PYTHON, REDIS, type Program } from './programs';
import { sandboxSettings } from './sandbox-programs';
import { checkSettings, withStandIns } from './settings';

/** `failed` stops a hub from starting. `warning` costs a feature, or the tests. */
type Finding = { status: 'ok' | 'warning' | 'failed'; detail: string };
export type Check = { name: string } & Finding;

export interface Diagnosis {
  /** No check failed. */
  ok: boolean;
  checks: Check[];
}

const ok = (detail: string): Finding => ({ status: 'ok', detail });
const warning = (detail: string): Finding => ({ status: 'warning', detail });

function missing(program: Program, variables: Variables): string {
  return `${program.title} is missing. ${howToInstall(program, thisMachine(variables))}`;
}

function data({ ENVHUB_DATA_DIR: dataDir }: Config): Finding {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder. Set ENVHUB_DATA_DIR to one.`);
  accessSync(nearest, constants.W_OK | constants.X_OK);
  return ok(nearest === dataDir ? dataDir : `${dataDir} (made at the first start)`);
}

async function address({ ENVHUB_DATA_DIR, ENVHUB_HOST, PORT }: Config): Promise<Finding> {
  const web = recordedPid(pidFile(ENVHUB_DATA_DIR, 'web'));
  if (web !== null) return ok(`A hub is running on this data folder (web server: process ${web}).`);
  await checkPort(ENVHUB_HOST, PORT);
  return ok(`${localUrl(ENVHUB_HOST, PORT)} is free`);
}

async function database({ ENVHUB_DATA_DIR }: Config, variables: Variables): Promise<Finding> {
  if (variables.DATABASE_URL) return ok(await checkDatabase(variables.DATABASE_URL));
  const major = clusterMajor(join(ENVHUB_DATA_DIR, 'postgres'));
  const postgres = findPostgres(variables, major);
  if (!postgres) throw new Error(`${missing(postgresProgram(major), variables)}\n\`envhub start\` tries this for you.`);
  return ok(`PostgreSQL ${programMajor(postgres)}, ${postgres}`);
}

async function sandbox(variables: Variables): Promise<Finding> {
  const bwrap = findProgram(BUBBLEWRAP, variables);
  if (process.platform === 'linux' && !bwrap && !variables.ENVHUB_BWRAP) return warning(missing(BUBBLEWRAP, variables));
  // The driver reads the settings of a worker.
  Object.assign(process.env, withStandIns(variables), sandboxSettings(variables));
  const status = await createSandboxes().status();
  if (!status.available) return warning(status.reason);
  const summary = `${status.driver}, limited by ${status.limits}, runs ${status.runtimes.join(', ')}`;
  return status.runtimes.includes('python') ? ok(summary) : warning(`${summary}. ${missing(PYTHON, variables)}`);
}

function testProgram(program: Program, variables: Variables): Finding {
  const path = findProgram(program, variables);
  return path ? ok(path) : warning(`Only the tests need it. ${missing(program, variables)}`);
}

async function check(name: string, examine: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await examine()) };
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) };
  }
}

export async function diagnose(): Promise<Diagnosis> {
  const variables = { ...process.env };
  let settings: Config;
  try {
    settings = checkSettings(variables);
  } catch (error) {
    return { ok: false, checks: [{ name: 'settings', status: 'failed', detail: messageOf(error) }] };
  }
  const checks = await Promise.all([
    check('node', () => ok(process.version)),
    check('data', () => data(settings)),
    check('address', () => address(settings)),
    check('database', () => database(settings, variables)),
    check('queue', async () => ok(settings.REDIS_URL ? await checkRedis(settings.REDIS_URL) : 'in the database')),
    check('sandbox', () => sandbox(variables)),
    check('redis-server', () => testProgram(REDIS, variables)),
    check('chromium', () => testProgram(CHROMIUM, variables)),
  ]);
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}
