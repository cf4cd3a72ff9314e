// Reports what would work if a hub started here now. It installs and starts nothing that stays.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { mappedSource } from '@/lib/adapters/sandboxes/images/bases';
import { operatorNetwork } from '@/lib/adapters/sandboxes/network/operator';
import { messageOf } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import type { SandboxStatus } from '@/lib/core/sandbox';
import type { Config } from '@/lib/infra/config';
import { recordedPid } from './child';
import { pidFile } from './data-folder';
import type { Variables } from './folders';
import { howToInstall, thisMachine } from './install';
import { checkDatabase, checkRedis } from './outside';
import { checkPort, localUrl } from './ports';
import { clusterMajor, findPostgres, programMajor } from './postgres-program';
import { BUBBLEWRAP, CHROMIUM, findProgram, postgresProgram, PYTHON, REDIS, type Program } from './programs';
import { gitFault, sandboxSettings, usesContainers } from './sandbox-programs';
import { requireOwnSecret } from './secret-check';
import { checkSettings, withStandIns } from './settings';
import { checkStore, isNoBucket, leftBehind } from './storage';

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

async function queue({ REDIS_URL }: Config): Promise<Finding> {
  if (!REDIS_URL) return ok('in the database');
  let warned: Finding | undefined;
  const found = await checkRedis(REDIS_URL, (detail) => (warned = { status: 'warning', detail }));
  return warned ?? ok(found);
}

function data({ ENVHUB_DATA_DIR: dataDir }: Config): Finding {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder. Set ENVHUB_DATA_DIR to one.`);
  accessSync(nearest, constants.W_OK | constants.X_OK);
  return ok(nearest === dataDir ? dataDir : `${dataDir} (made at the first start)`);
}

async function storage(settings: Config): Promise<Finding> {
  const place = await checkStore(settings).catch((error: unknown) => {
    if (!settings.ENVHUB_S3_CREATE || !isNoBucket(error)) throw error;
  });
  if (!place) return ok(`${settings.ENVHUB_S3_BUCKET} (made at the first start)`);
  const behind = await leftBehind(settings);
  return behind ? warning(behind) : ok(place);
}

async function address({ ENVHUB_DATA_DIR, ENVHUB_HOST, PORT }: Config): Promise<Finding> {
  const web = recordedPid(pidFile(ENVHUB_DATA_DIR, 'web'));
  if (web !== null) return ok(`A hub is running on this data folder (web server: process ${web}).`);
  await checkPort(ENVHUB_HOST, PORT);
  return ok(`${localUrl(ENVHUB_HOST, PORT)} is free`);
}

async function database(settings: Config, variables: Variables): Promise<Finding> {
  if (variables.DATABASE_URL) {
    const found = await checkDatabase(variables.DATABASE_URL);
    if (variables.ENVHUB_SECRET) await requireOwnSecret(variables.DATABASE_URL, settings, 'ENVHUB_SECRET');
    return ok(found);
  }
  const major = clusterMajor(join(settings.ENVHUB_DATA_DIR, 'postgres'));
  const postgres = findPostgres(variables, major);
  if (!postgres) throw new Error(`${missing(postgresProgram(major), variables)}\n\`envhub start\` tries this for you.`);
  return ok(`PostgreSQL ${programMajor(postgres)}, ${postgres}`);
}

async function trySandbox(variables: Variables): Promise<SandboxStatus> {
  const wanted = process.platform === 'linux' && !usesContainers(variables) && !variables.ENVHUB_BWRAP;
  if (wanted && !findProgram(BUBBLEWRAP, variables))
    return { available: false, reason: missing(BUBBLEWRAP, variables) };
  // The driver reads the settings of a worker.
  Object.assign(process.env, withStandIns(variables), sandboxSettings(variables));
  return createSandboxes().status();
}

function sandbox(status: SandboxStatus, variables: Variables): Finding {
  if (!status.available) return warning(status.reason);
  const network = status.network ? 'network on request' : 'no network';
  const summary = `${status.driver}, limited by ${status.limits}, ${network}, runs ${status.runtimes.join(', ')}`;
  const noGit = !usesContainers(variables) && gitFault();
  if (status.runtimes.includes('python')) return noGit ? warning(`${summary}. ${noGit}`) : ok(summary);
  const fix = usesContainers(variables)
    ? 'Set ENVHUB_CONTAINER_IMAGE to an image with python3.'
    : missing(PYTHON, variables);
  return warning(`${summary}. ${fix}`);
}

function images(status: SandboxStatus, settings: Config): Finding {
  if (!status.available) return warning('None can be built without a sandbox.');
  if (status.noImages) return warning(status.noImages);
  try {
    const { mirrors } = operatorNetwork(settings);
    const source = mappedSource(settings.ENVHUB_BASE_IMAGE, settings.ENVHUB_IMAGE_MAP);
    if (source && isAbsolute(source) && !existsSync(source))
      return warning(`ENVHUB_IMAGE_MAP names ${source}, which is missing.`);
    const from = source ? 'as ENVHUB_IMAGE_MAP gives it' : 'pulled at the first build';
    return ok(`packages go on ${settings.ENVHUB_BASE_IMAGE} (${from}), with ${plural(mirrors.length, 'mirror')}`);
  } catch (error) {
    return warning(messageOf(error));
  }
}

function browser(status: SandboxStatus, variables: Variables): Finding {
  const loss = 'Environments with a browser will be refused, unless their image brings one.';
  if (!status.available) return warning('No browser can run without a sandbox.');
  if (status.noBrowser) return warning(`${loss} ${status.noBrowser}`);
  return ok(
    usesContainers(variables) ? "in the containers' image" : (findProgram(CHROMIUM, variables) ?? 'in the sandbox'),
  );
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
  const trial = trySandbox(variables);
  const checks = await Promise.all([
    check('node', () => ok(process.version)),
    check('data', () => data(settings)),
    check('storage', () => storage(settings)),
    check('address', () => address(settings)),
    check('database', () => database(settings, variables)),
    check('queue', () => queue(settings)),
    check('sandbox', async () => sandbox(await trial, variables)),
    check('images', async () => images(await trial, settings)),
    check('redis-server', () => testProgram(REDIS, variables)),
    check('chromium', async () => browser(await trial, variables)),
  ]);
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}
