import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { provenanceSchema } from '@/lib/core/api/bands';
import { db } from '@/lib/infra/db';
import { UNLOGGED } from '@/lib/infra/log';
import { migrate } from '@/lib/infra/migrate';
import { readSchema, schemaDiff } from '@/scripts/schema-diff';
import { MIGRATIONS, ROOT, throwawayDatabase, useDatabase } from '@/tests/support/database';
import { scratchFolder } from '@/tests/support/environments';

const { url } = useDatabase();

function copyWith(name?: string, sql?: string) {
  const folder = scratchFolder();
  cpSync(MIGRATIONS, folder, { recursive: true });
  if (name && sql) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'migration.sql'), sql);
  }
  return folder;
}

it('the migrations give exactly the schema, and a change to either would show', async () => {
  const schema = await readSchema(join(ROOT, 'prisma'));
  expect(await schemaDiff(url, schema)).toBe('');
  const extra = { path: 'extra.prisma', content: 'model Extra {\n  id Int @id\n}\n' };
  expect(await schemaDiff(url, [...schema, extra])).toContain('CREATE TABLE "Extra"');
});

/** A database at the first migration, with rows in every table. */
async function oldDatabase() {
  const old = throwawayDatabase();
  await old.create();
  const client = new pg.Client({ connectionString: old.url });
  onTestFinished(() => client.end().then(old.drop));
  const first = scratchFolder();
  cpSync(join(MIGRATIONS, '0001_init'), join(first, '0001_init'), { recursive: true });
  await migrate(old.url, first);
  await client.connect();
  await client.query(readFileSync(join(import.meta.dirname, 'rows-of-0001.sql'), 'utf8'));
  return { old, client };
}

it('an upgrade from the first migration keeps every value of every table', async () => {
  const { old, client } = await oldDatabase();
  const { rows: tables } = await client.query<{ name: string }>(
    `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public' AND tablename ~ '^[A-Z]'`,
  );
  async function contents() {
    const all: Record<string, object[]> = {};
    for (const { name } of tables)
      all[name] = (await client.query<object>(`SELECT * FROM "${name}" ORDER BY 1, 2`)).rows;
    return all;
  }

  const before = await contents();
  expect(Object.keys(before).filter((name) => before[name].length === 0)).toEqual([]);
  expect(await migrate(old.url, MIGRATIONS)).toContain('0002_teams_and_agents');
  expect(await contents()).toMatchObject(before);
});

it("an upgrade keeps subsets readable, which stored a setup's origin as its source", async () => {
  const { old, client } = await oldDatabase();
  const named = { setupHash: 'setup', model: 'small', host: null, uploader: 'ada', settings: {}, differences: [] };
  const frozen = (setup: object | null) => ({
    ...{ tasks: 1, measured: 1, band: { low: 0.1, high: 0.7, inclusive: true }, passRate: 0.5, warnings: [] },
    source: { kind: setup ? 'run' : 'pooled', setup, setups: 1, runs: ['r1'], adaptive: false },
    trials: { min: 2, median: 2, max: 2 },
  });
  await client.query(`UPDATE "Subset" SET source = $1`, [frozen({ ...named, source: 'upload' })]);
  await client.query(`INSERT INTO "Subset" VALUES ('b2', 'n1', 'v1', 'test', 'all', 'public', '{0}', $1)`, [
    frozen(null),
  ]);

  await migrate(old.url, MIGRATIONS);
  const { rows } = await client.query<{ source: unknown }>('SELECT source FROM "Subset" ORDER BY id');
  const expected = [frozen({ ...named, origin: 'upload' }), frozen(null)];
  expect(rows.map(({ source }) => provenanceSchema.parse(source))).toEqual(expected);
});

it('a lost connection is logged without its client', async () => {
  const pool = new pg.Pool({ connectionString: url });
  onTestFinished(() => pool.end());
  const { rows } = await pool.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  const [[err]] = await Promise.all([
    once(pool, 'error') as Promise<Error[]>,
    db().$queryRaw`SELECT pg_terminate_backend(${rows[0].pid}::int)`,
  ]);
  const logged = (redact: string[]) => {
    const lines: string[] = [];
    pino({ redact }, { write: (line) => lines.push(line) }).warn({ err });
    return lines.join('');
  };
  expect(logged([])).toContain('secretKey');
  expect(logged(UNLOGGED)).toContain('terminating connection');
  expect(logged(UNLOGGED)).not.toContain('secretKey');
});

it('a failing migration leaves nothing behind', async () => {
  await expect(migrate(url, copyWith('9999_broken', 'CREATE TABLE half (id int); SELECT 1 / 0;'))).rejects.toThrow(
    /division/,
  );
  expect(await db().$queryRaw`SELECT to_regclass('half')::text AS half`).toEqual([{ half: null }]);
});

it('an edited migration is refused', async () => {
  const folder = copyWith();
  appendFileSync(join(folder, '0001_init/migration.sql'), '-- edited');
  await expect(migrate(url, folder)).rejects.toThrow(/0001_init differs/);
});

it('processes that start together apply a migration once, and an older release then refuses the database', async () => {
  const folder = copyWith('9999_later', 'CREATE TABLE later (id int);');
  expect((await Promise.all([migrate(url, folder), migrate(url, folder)])).flat()).toEqual(['9999_later']);
  await expect(migrate(url, MIGRATIONS)).rejects.toThrow(/Upgrade Envhub/);
});
