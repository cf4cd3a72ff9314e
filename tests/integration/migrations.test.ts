import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { db } from '@/lib/infra/db';
import { migrate } from '@/lib/infra/migrate';
import { readSchema, schemaDiff } from '@/scripts/schema-diff';
import { MIGRATIONS, ROOT, useDatabase } from '@/tests/support/database';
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
