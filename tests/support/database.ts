import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { db } from '@/lib/infra/db';
import { migrate } from '@/lib/infra/migrate';

export const ROOT = join(import.meta.dirname, '../..');
export const MIGRATIONS = join(ROOT, 'prisma/migrations');

async function administer(sql: string) {
  const client = new pg.Client({ connectionString: process.env.ENVHUB_TEST_DATABASE_URL });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** An empty database on the tests' PostgreSQL, which exists between `create` and `drop`. */
export function throwawayDatabase() {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const url = process.env.ENVHUB_TEST_DATABASE_URL!.replace(/\/[^/?]*(\?|$)/, `/${name}$1`);
  return {
    url,
    create: () => administer(`CREATE DATABASE ${name}`),
    drop: () => administer(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}

/** Gives the test file a migrated database and a data folder of its own. Call it once, at the top of the file. */
export function useDatabase(settings: Record<string, string> = {}) {
  const database = throwawayDatabase();
  const dataDir = mkdtempSync(join(tmpdir(), 'envhub-test-'));
  for (const name of ['REDIS_URL', 'ENVHUB_ADMIN_TOKEN', 'ENVHUB_ALLOWED_HOSTS']) delete process.env[name];
  Object.assign(process.env, {
    DATABASE_URL: database.url,
    ENVHUB_DATA_DIR: dataDir,
    ENVHUB_ROOT: ROOT,
    ENVHUB_SECRET: randomBytes(32).toString('hex'),
    ENVHUB_LOG_LEVEL: 'error',
    ENVHUB_MODEL_BACKOFF_MS: '5',
    ...settings,
  });

  beforeAll(async () => {
    await database.create();
    await migrate(database.url, MIGRATIONS);
  });
  afterAll(async () => {
    const { closeQueue } = await import('@/lib/infra/queue');
    await closeQueue();
    await db().$disconnect();
    await database.drop();
    rmSync(dataDir, { recursive: true, force: true });
  });
  return { url: database.url, dataDir };
}
