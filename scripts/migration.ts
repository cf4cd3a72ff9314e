// `npm run db:migration NAME` writes the migration that takes the existing ones to the schema in prisma/.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { migrate } from '@/lib/infra/migrate';
import { startThrowawayPostgres } from '@/tests/support/postgres';
import { readSchema, schemaDiff } from './schema-diff';

const PRISMA = join(import.meta.dirname, '../prisma');
const MIGRATIONS = join(PRISMA, 'migrations');

const name = process.argv[2] ?? '';
if (!/^[a-z][a-z0-9_]*$/.test(name)) {
  console.error('Name the migration in snake case: npm run db:migration add_stars');
  process.exit(2);
}

const { url, stop } = await startThrowawayPostgres();
const sql = await migrate(url, MIGRATIONS)
  .then(async () => schemaDiff(url, await readSchema(PRISMA)))
  .finally(stop);

if (sql) {
  const existing = (await readdir(MIGRATIONS)).filter((entry) => /^\d{4}_/.test(entry));
  const folder = join(MIGRATIONS, `${String(existing.length + 1).padStart(4, '0')}_${name}`);
  await mkdir(folder);
  await writeFile(join(folder, 'migration.sql'), sql);
  console.log(`Wrote ${folder}/migration.sql:\n\n${sql}`);
} else {
  console.log('The migrations already match the schema.');
}
