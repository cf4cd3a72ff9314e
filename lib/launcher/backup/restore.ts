// Makes a new hub from a backup. Its database appears in one transaction, so there is a whole hub or none.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type pg from 'pg';
import { HubError, isOutOfSpace } from '@/lib/core/errors';
import type { Config } from '@/lib/infra/config';
import { applyMigration, hasLedger, lockMigrations, readMigrations, type Migration } from '@/lib/infra/migrate';
import { blobsFolder, openStore } from '@/lib/infra/store';
import { STAGING } from '@/lib/infra/store/disk';
import { claimDataFolder, makeDataFolder } from '../data-folder';
import { startOwnDatabase, type HubOptions } from '../hub';
import { reachDatabase, withStops, type Visit } from '../reach';
import { keepSecrets, keptSecrets, randomSecret, secretsFile } from '../secrets';
import { checkSettings } from '../settings';
import { checkStore } from '../storage';
import { readArchive, type Header } from './archive';
import { markOf, secretsInUse } from './backup';
import { FILES, restoreFile } from './files';
import { inspectBackup, tableOf, type Inspected } from './inspect';
import { loadPart, whileUnchecked, withClient } from './tables';

export interface RestoreReport {
  /** Of the Envhub that wrote the backup. */
  release: string;
  createdAt: string;
  rows: number;
  files: number;
  /** The migrations that the backup lacked. */
  migrated: string[];
  warnings: string[];
}

async function requireEmpty(client: pg.Client): Promise<void> {
  if (!(await hasLedger(client))) return;
  const fix = 'Restore into a new ENVHUB_DATA_DIR, or an empty DATABASE_URL, before any hub starts there.';
  throw new HubError('invalid_state', `The database already holds a hub, and a restore replaces nothing. ${fix}`);
}

/** Puts the backup's secret in place unless the hub is given one, and gives what the operator has yet to see to. */
function settleSecrets(settings: Config, visit: Visit, { header, secrets }: Inspected): string[] {
  const dataDir = settings.ENVHUB_DATA_DIR;
  const inUse = secretsInUse(settings, visit);
  if (!secrets) {
    if (inUse && markOf(inUse.secret) === header.secretMark) return [];
    return [
      "The backup has no secret. Start the hub with the old hub's as ENVHUB_SECRET, or give up its saved keys with `envhub rotate-key --force`.",
    ];
  }
  if (!inUse) {
    keepSecrets(dataDir, { ...secrets, databasePassword: randomSecret() });
    return [];
  }
  if (inUse.secret !== secrets.secret) {
    throw new HubError(
      'invalid_state',
      visit.variables.ENVHUB_SECRET
        ? "ENVHUB_SECRET is not the backup's, so saved keys could not be read. Unset it, or take it from the backup's secrets.json."
        : `${secretsFile(dataDir)} holds another hub's secret. Restore into a new ENVHUB_DATA_DIR.`,
    );
  }
  if (!secrets.previousSecret || secrets.previousSecret === inUse.previousSecret) return [];
  return ["A rotation of the key was under way. Set ENVHUB_PREVIOUS_SECRET from the backup's secrets.json."];
}

async function load(
  client: pg.Client,
  file: string,
  header: Header,
  known: Migration[],
  settings: Config,
): Promise<Pick<RestoreReport, 'rows' | 'files' | 'migrated'>> {
  const store = await openStore(settings);
  const [had, lacked] = [known.slice(0, header.migrations.length), known.slice(header.migrations.length)];
  const tally = { rows: 0, files: 0 };
  await lockMigrations(client);
  await requireEmpty(client);
  await client.query('BEGIN');
  for (const migration of had) await applyMigration(client, migration);
  await whileUnchecked(client, header, async () => {
    for await (const member of readArchive(file)) {
      const table = tableOf(header, member);
      if (table) tally.rows += await loadPart(client, table, member);
      else if (member.path.startsWith(FILES)) {
        await restoreFile(store, join(blobsFolder(settings), STAGING), member);
        tally.files++;
      }
    }
  });
  await client.query('COMMIT');
  // Each in a transaction of its own, as a start would apply it, since a new value of an enum needs that.
  for (const migration of lacked) {
    await client.query('BEGIN');
    await applyMigration(client, migration);
    await client.query('COMMIT');
  }
  return { ...tally, migrated: lacked.map(({ name }) => name) };
}

export async function restore({ file: given, ...visit }: Visit & { file: string }): Promise<RestoreReport> {
  const [file, settings] = [resolve(given), checkSettings(visit.variables)];
  const { ENVHUB_DATA_DIR: dataDir, ENVHUB_ROOT: root } = settings;
  const known = await readMigrations(join(root, 'prisma/migrations'));
  const inspected = await inspectBackup(file, known);
  const { header } = inspected;

  async function work(options: HubOptions): Promise<RestoreReport> {
    const exists = visit.variables.DATABASE_URL || existsSync(join(dataDir, 'postgres/data'));
    let url = exists ? await reachDatabase(dataDir, options) : null;
    if (url) await withClient(url, requireEmpty);
    await checkStore(settings, true);
    makeDataFolder(dataDir);
    if (!url) options.onStop(await claimDataFolder(dataDir));
    const warnings = settleSecrets(settings, visit, inspected);
    url ??= await startOwnDatabase(dataDir, keptSecrets(dataDir).databasePassword, options);
    const loaded = await withClient(url, (client) => load(client, file, header, known, settings));
    return { release: header.release, createdAt: header.createdAt, ...loaded, warnings };
  }
  return withStops(visit, work).catch((error: unknown) => {
    if (!isOutOfSpace(error)) throw error;
    throw new HubError('storage_full', `There is no room in ${dataDir}. Make some, and restore again.`);
  });
}
