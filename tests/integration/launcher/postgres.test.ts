import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { recordedPid } from '@/lib/launcher/child';
import { startPostgres, type PostgresOptions } from '@/lib/launcher/postgres';

// Private, like /root, and too long for a unix socket.
const parent = mkdtempSync(join(tmpdir(), 'envhub-postgres-'));
const folder = join(parent, "a user's long folder ".repeat(6), 'postgres');
const pidFile = join(parent, 'pid');
afterAll(() => rmSync(parent, { recursive: true }));

async function start(options: Partial<PostgresOptions> = {}) {
  const defaults = { folder, password: 'p@ss/word', throwaway: true, variables: process.env, pidFile, say: () => {} };
  const postgres = await startPostgres({ ...defaults, ...options });
  onTestFinished(postgres.stop);
  return postgres;
}

async function query(url: string, sql: string) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

it('runs inside a private folder without opening it, after a first start that was cut short', async () => {
  chmodSync(parent, 0o700);
  mkdirSync(join(folder, 'new'), { recursive: true });
  writeFileSync(join(folder, 'new/PG_VERSION'), '');
  const { url } = await start();
  expect(await query(url, `SELECT lower('ΔЖ') AS text, length('😀') AS size`)).toEqual([{ text: 'δж', size: 1 }]);
  expect(statSync(parent).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder)).toEqual(['data']);
});

it('lets nobody in without the password', async () => {
  const url = new URL((await start()).url);
  url.password = 'guess';
  await expect(query(url.href, 'SELECT 1')).rejects.toThrow('password authentication failed');
});

it('comes back at the same address after it is killed', async () => {
  const { url } = await start({ throwaway: false });
  await query(url, 'CREATE TABLE kept AS SELECT 7 AS value');
  const killed = recordedPid(pidFile)!;
  process.kill(killed, 'SIGKILL');
  await expect.poll(() => recordedPid(pidFile) ?? killed).not.toBe(killed);
  await expect.poll(() => query(url, 'SELECT value FROM kept')).toEqual([{ value: 7 }]);
});

it('starts although its lock file names a pid that a stranger now has', async () => {
  await (await start()).stop();
  writeFileSync(join(folder, 'data/postmaster.pid'), `${process.pid}\n`);
  expect(await query((await start()).url, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
});

it("says so when the password is not the cluster's", async () => {
  await (await start()).stop();
  await expect(start({ password: 'another' })).rejects.toThrow('refused the password in secrets.json');
  expect(recordedPid(pidFile)).toBeNull();
});

it('names the major version that a data folder needs', async () => {
  const future = join(parent, 'future');
  mkdirSync(join(future, 'data'), { recursive: true });
  writeFileSync(join(future, 'data/PG_VERSION'), '99\n');
  // With no PATH there is no package manager to try.
  await expect(start({ folder: future, variables: {} })).rejects.toThrow(
    `PostgreSQL 99 made ${future}, and no other version can open it.`,
  );
});
