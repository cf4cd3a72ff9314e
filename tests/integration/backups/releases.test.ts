// Each folder under tests/fixtures/releases holds a hub as one release wrote it. Today's code must open them all.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { describe, expect, it, onTestFinished } from 'vitest';
import { logIn } from '@/lib/core/api/accounts';
import { createRun, getRun, scoreReply } from '@/lib/core/api/runs';
import { allOpened } from '@/lib/core/rotation';
import { config } from '@/lib/infra/config';
import { db } from '@/lib/infra/db';
import { verifyPassword } from '@/lib/infra/passwords';
import { openSealed } from '@/lib/infra/secrets';
import { restore } from '@/lib/launcher/backup/restore';
import { withClient } from '@/lib/launcher/backup/tables';
import { keptSecrets } from '@/lib/launcher/secrets';
import { resealAll } from '@/lib/services/admin/reseal';
import { version } from '@/package.json';
import { readSchema, schemaDiff } from '@/scripts/schema-diff';
import { clientFor } from '@/tests/support/client';
import { ROOT, useDatabase } from '@/tests/support/database';
import { scratchFolder, writeEnvironment } from '@/tests/support/environments';
import { startHub } from '@/tests/support/hub';
import { unpackFolder } from '@/tests/support/release/folder';
import { ask, type Read } from '@/tests/support/release/reads';
import { GENERATED, OWNERS_SECRET, SETTINGS } from '@/tests/support/release/sample';
import { AWKWARD, describeHub, PASSWORD, PROVIDER_KEY, rowCounts } from '@/tests/support/sample-hub';

const RELEASES = join(ROOT, 'tests/fixtures/releases');
/** A worker removes their rows as they age. */
const PASSING = ['ExpiredBlob', 'ImageBuild', 'ProviderLimit', 'WebhookDelivery'];
const { url } = useDatabase({ ENVHUB_LOG_LEVEL: 'silent' });
const drift = async (database: string) => schemaDiff(database, await readSchema(join(ROOT, 'prisma')));

it('this release has a fixture: `npm run db:fixture` writes it', () => {
  expect(readdirSync(RELEASES)).toContain(version);
});

describe.each(readdirSync(RELEASES))('of release %s', (release) => {
  const file = (name: string) => join(RELEASES, release, name);
  const { secret, sample, described, rows } = JSON.parse(readFileSync(file('expected.json'), 'utf8'));

  it('the data folder starts, shows all that it held, and goes on working', async () => {
    const dataDir = scratchFolder();
    unpackFolder(file('data.tar.br'), dataDir);
    const hub = await startHub({ env: { ...SETTINGS, ENVHUB_DATA_DIR: dataDir } });
    onTestFinished(hub.stop);

    expect(await drift(hub.databaseUrl)).toBe('');
    const now = await rowCounts(hub.databaseUrl);
    expect(Object.keys(rows).filter((table) => !PASSING.includes(table) && !(now[table] >= rows[table]))).toEqual([]);
    const reads: Read[] = readFileSync(file('replies.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(reads.length).toBeGreaterThan(100);
    await pLimit(4).map(reads, async (read) => {
      const recorded = { status: 200, ...('reply' in read && { reply: read.reply }) };
      expect.soft(await ask({ url: hub.url, token: sample.token }, read), read.path).toMatchObject(recorded);
    });

    const signedIn = await clientFor(hub).api(logIn, { body: { name: 'ana', password: PASSWORD } });
    expect(signedIn.user).toMatchObject({ name: 'ana', admin: true });
    const models = await withClient(hub.databaseUrl, (client) => client.query('SELECT * FROM "Model"'));
    const keys = { ENVHUB_SECRET: keptSecrets(dataDir).secret };
    expect(openSealed(models.rows[0].sealedKey, models.rows[0].baseUrl, keys)?.secret).toBe(PROVIDER_KEY);
    const { api, cliJson } = clientFor({ url: hub.url, token: sample.token });
    const body = { task: 't1', reply: OWNERS_SECRET };
    expect(await api(scoreReply, { params: { owner: 'ana', name: 'made' }, body })).toMatchObject({ reward: 1 });
    // Under another seed key its hidden tasks would differ, and the push would be refused.
    expect(await cliJson(['push', writeEnvironment(GENERATED)])).toMatchObject({ created: false });
    const { id } = await api(createRun, { body: { environment: sample.ref, baseline: 'reference' } });
    await expect.poll(() => api(getRun, { params: { id } })).toMatchObject({ status: 'completed', passRate: 1 });
    expect(hub.output()).not.toContain('"level":"error"');
  });

  it('the backup is restored with all that it held', async () => {
    await withClient(url, (client) =>
      client.query(`DROP SCHEMA public CASCADE; CREATE SCHEMA public;
        SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`),
    );
    config().ENVHUB_SECRET = secret;
    const variables = { ...process.env, ENVHUB_SECRET: secret };
    const restored = await restore({ variables, say: console.error, file: file('hub.tar.gz') });
    expect(restored).toMatchObject({ release, warnings: [] });

    expect(await drift(url)).toBe('');
    expect(Object.keys(rows).length).toBeGreaterThan(60);
    expect(await rowCounts(url)).toMatchObject(rows);
    const now = await describeHub(sample);
    expect(now).toMatchObject(described);
    expect(now).toMatchObject({
      providerKey: PROVIDER_KEY,
      reply: `${AWKWARD}\n4`,
      run: { passRate: expect.closeTo(10 / 12) },
    });
    const { passwordHash } = await db().user.findFirstOrThrow({ where: { admin: true } });
    expect(await verifyPassword(PASSWORD, passwordHash)).toBe(true);
    expect(allOpened(await resealAll())).toBe(true);
  });
});
