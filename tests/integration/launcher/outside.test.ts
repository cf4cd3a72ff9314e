import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { checkDatabase, checkRedis } from '@/lib/launcher/outside';
import { freePort } from '@/lib/launcher/ports';
import { throwawayDatabase } from '../../support/database';

const refusal = (check: Promise<string>) => check.then(() => 'accepted', String);

it('names the server that cannot be reached, and never its password', async () => {
  const port = await freePort();
  const database = await refusal(checkDatabase(`postgresql://me:hunter2@127.0.0.1:${port}/hub?password=hunter2`));
  const redis = await refusal(checkRedis(`redis://:hunter2@127.0.0.1:${port}`));
  expect(database).toMatch(new RegExp(`PostgreSQL at 127.0.0.1:${port}/hub .*ECONNREFUSED.*DATABASE_URL`));
  expect(redis).toMatch(new RegExp(`Redis at 127.0.0.1:${port} .*ECONNREFUSED.*REDIS_URL`));
  expect(database + redis).not.toContain('hunter2');
});

it.each([
  'hunter2',
  'mysql://me:hunter2@127.0.0.1/hub',
  'postgresql://me:hunter2#x@127.0.0.1/hub',
  'postgresql://localhost:1/hunter2@127.0.0.1/hub',
])('explains the form of a URL instead of quoting %s', async (url) => {
  const message = await refusal(checkDatabase(url));
  expect(message).toContain('DATABASE_URL is not of the form postgresql://');
  expect(message).not.toContain('hunter2');
});

it('refuses a database that cannot hold all text', async () => {
  const { url, drop } = throwawayDatabase();
  const client = new pg.Client({ connectionString: process.env.ENVHUB_TEST_DATABASE_URL });
  await client.connect();
  await client
    .query(`CREATE DATABASE ${new URL(url).pathname.slice(1)} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`)
    .finally(() => client.end());
  onTestFinished(drop);
  await expect(checkDatabase(url)).rejects.toThrow('is encoded in LATIN1');
});
