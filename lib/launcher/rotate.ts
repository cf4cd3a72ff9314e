// Rotates the hub's secret. The old one stays known until nothing stored needs it, so this may stop at any point.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { allOpened, resealedSchema, type Resealed } from '@/lib/core/rotation';
import { migrate } from '@/lib/infra/migrate';
import { runChild } from './child';
import { claimDataFolder } from './data-folder';
import { dataFolder, projectRoot, type Variables } from './folders';
import { startOwnDatabase, type HubOptions } from './hub';
import { reachDatabase, withStops, type Visit } from './reach';
import { requireKnownToWorkers } from './secret-check';
import { keepSecrets, keptSecrets, randomSecret, secretsFile } from './secrets';
import { checkSettings } from './settings';

export interface Rotation {
  columns: Resealed;
  /** Where the hub keeps its own secret. Null where the operator sets ENVHUB_SECRET. */
  secretFile: string | null;
  /** Whether the previous secret is no longer needed. */
  finished: boolean;
}

type Options = Visit & { force: boolean };
type Opening = Omit<HubOptions, 'only'>;

async function reseal(env: Variables, force: boolean): Promise<Omit<Rotation, 'secretFile'>> {
  const root = projectRoot();
  const setup = pathToFileURL(join(root, 'scripts/setup/index.mjs')).href;
  await ((await import(setup)) as { setUp(parts: string[]): Promise<void> }).setUp(['prisma', 'reseal']);
  await migrate(env.DATABASE_URL ?? '', join(root, 'prisma/migrations'));
  let reply = '';
  await runChild({
    ...{
      title: 'Resealing',
      program: process.execPath,
      args: [join(root, 'dist/reseal.mjs'), ...(force ? ['--force'] : [])],
    },
    env: { ...env, ENVHUB_DATA_DIR: dataFolder(env) },
    onLine: (line) => void (line.startsWith('[') && (reply = line)),
  });
  const columns = resealedSchema.parse(JSON.parse(reply));
  return { columns, finished: force || allOpened(columns) };
}

function requireHub(dataDir: string): void {
  if (existsSync(secretsFile(dataDir))) return;
  throw new Error(`No hub keeps its data in ${dataDir}. Set ENVHUB_DATA_DIR, or ENVHUB_SECRET and DATABASE_URL.`);
}

/** The operator has given the hub both secrets, and it may go on serving. With `force`, the previous one may be lost. */
async function rotateGiven(dataDir: string, options: Opening, force: boolean): Promise<Rotation> {
  const { variables } = options;
  const { ENVHUB_PREVIOUS_SECRET: previous } = variables;
  if (previous ? previous === variables.ENVHUB_SECRET : !force) {
    throw new Error('Set ENVHUB_SECRET to the new secret and ENVHUB_PREVIOUS_SECRET to the old: see docs/security.md.');
  }
  const url = await reachDatabase(dataDir, options);
  await requireKnownToWorkers(url, checkSettings(variables));
  return { ...(await reseal({ ...variables, DATABASE_URL: url }, force)), secretFile: null };
}

/** A running hub would go on with the secret that it started with, so it must be stopped. */
async function rotateKept(dataDir: string, options: Opening, force: boolean): Promise<Rotation> {
  requireHub(dataDir);
  options.onStop(await claimDataFolder(dataDir));
  const { previousSecret: unfinished, ...kept } = keptSecrets(dataDir);
  const url = options.variables.DATABASE_URL || (await startOwnDatabase(dataDir, kept.databasePassword, options));
  const [secret, previousSecret] = unfinished ? [kept.secret, unfinished] : [randomSecret(), kept.secret];
  keepSecrets(dataDir, { ...kept, secret, previousSecret });
  const settings = { DATABASE_URL: url, ENVHUB_SECRET: secret, ENVHUB_PREVIOUS_SECRET: previousSecret };
  const resealed = await reseal({ ...options.variables, ...settings }, force);
  if (resealed.finished) keepSecrets(dataDir, { ...kept, secret });
  return { ...resealed, secretFile: secretsFile(dataDir) };
}

export async function rotateKey({ force, ...given }: Options): Promise<Rotation> {
  const { ENVHUB_DATA_DIR: dataDir } = checkSettings(given.variables);
  const rotate = given.variables.ENVHUB_SECRET ? rotateGiven : rotateKept;
  return withStops(given, (options) => rotate(dataDir, options, force));
}
