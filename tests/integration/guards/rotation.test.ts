import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newId, parseRef } from '@/lib/core/names';
import { allOpened } from '@/lib/core/rotation';
import { config } from '@/lib/infra/config';
import { openConnection, sealConnection } from '@/lib/infra/connection-keys';
import { db } from '@/lib/infra/db';
import { seal, unseal } from '@/lib/infra/secrets';
import { isFromHub, workerAuthorization } from '@/lib/infra/worker-calls';
import { requireOwnSecret } from '@/lib/launcher/secret-check';
import { randomSecret } from '@/lib/launcher/secrets';
import { signUp } from '@/lib/services/accounts/signup';
import { resealAll } from '@/lib/services/admin/reseal';
import { SEALED_COLUMNS } from '@/lib/services/admin/sealed-columns';
import { startAudit } from '@/lib/services/audits/control';
import { startScan } from '@/lib/services/flags/scans';
import { startGrowth } from '@/lib/services/growths/start';
import { createModel } from '@/lib/services/models/saved';
import { keepSeedKey, seedKey } from '@/lib/services/registry/seed-key';
import { createRun } from '@/lib/services/runs/create';
import { launcherSecrets } from '@/lib/services/teams/secret-values';
import { setSecret } from '@/lib/services/teams/secrets';
import { createWebhook } from '@/lib/services/webhooks/webhooks';
import { webhookBinding } from '@/lib/services/webhooks/signing';
import { ROOT, useDatabase } from '../../support/database';
import { publishEnvironment, sums } from '../../support/environments';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS } from '../../support/worker';
import { browserAt } from '../accounts/browser';

const { url } = useDatabase(LOOPBACK_MODELS);

function restartWith(ENVHUB_SECRET: string, { previous, next }: { previous?: string; next?: string } = {}) {
  Object.assign(config(), { ENVHUB_SECRET, ENVHUB_PREVIOUS_SECRET: previous, ENVHUB_NEXT_SECRET: next });
}

/** Whatever looks sealed, in any column of any table. */
async function sealedAnywhere() {
  const tables = await db().$queryRaw<{ name: string }[]>`
    SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`;
  const found: { column: string; value: string }[] = [];
  for (const { name } of tables) {
    const cells = await db().$queryRawUnsafe<{ key: string; value: string | null }[]>(
      `SELECT cell.* FROM "${name}" t, jsonb_each_text(to_jsonb(t)) cell`,
    );
    for (const { key, value } of cells) {
      for (const [each] of value?.matchAll(/v1\.[\w-]{38,}/g) ?? [])
        found.push({ column: `${name}.${key}`, value: each });
    }
  }
  return found;
}

const COVERED = SEALED_COLUMNS.map(({ table, column }) => `${table}.${column}`).sort();
const start = () => requireOwnSecret(url, config(), 'ENVHUB_SECRET');
const resealed = async () => (await resealAll()).reduce((sum, column) => sum + column.resealed, 0);

test('the rotation covers every column that the schema calls sealed, and knows every file that seals', () => {
  const folder = join(ROOT, 'prisma/models');
  const schema = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
  const declared = [...schema.join('').matchAll(/^model (\w+) \{$(.*?)^\}/gms)].flatMap(([, table, body]) =>
    [...body!.matchAll(/(?:^ +\/\/\/.*\n)*^ +(\w+) +(?:String|Json|Bytes)\b/gm)]
      .filter(([withComment]) => /sealed|encrypted|credential/i.test(withComment))
      .map(([, column]) => `${table}.${column}`),
  );
  expect(declared.sort()).toEqual(COVERED);

  const sealing = readdirSync(join(ROOT, 'lib'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.includes('generated'))
    .filter((file) => /import \{[^}]*\bseal\b/.test(readFileSync(join(ROOT, 'lib', file), 'utf8')));
  expect(sealing.sort(), 'If a new file stores what it seals, add the column to SEALED_COLUMNS').toEqual([
    'infra/connection-keys.ts',
    'services/admin/reseal.ts',
    'services/models/saved.ts',
    'services/python/push.ts',
    'services/registry/seed-key.ts',
    'services/runs/credentials.ts',
    'services/teams/secrets.ts',
    'services/webhooks/signing.ts',
  ]);
});

test('every stored value opens under the new secret alone, also after a rotation that was cut short', async () => {
  const user = await createUser();
  const at = (model: string) => ({ model, baseUrl: `http://127.0.0.1:9/${model}`, apiKey: `key-of-${model}` });
  const rubric = [{ name: 'right', type: 'judge', model: 'judge', checklist: ['Right.'] }];
  const judged = await publishEnvironment(user, sums({ name: 'judged', scoring: { rubric } }));
  const plain = await publishEnvironment(user, sums());
  const stored = await storeRun(user, plain, {
    ...{
      rewards: [
        [1, 1],
        [1, 1],
        [0, 0],
      ],
      baseUrl: at('saved').baseUrl,
      model: 'saved',
    },
    rollout: () => ({ eventCount: 1 }),
    run: {
      credentials: { agent: { modelId: (await createModel(user, at('saved'))).id, sealedKey: null, price: null } },
    },
  });
  await createRun(user, { environment: judged, ...at('agent'), judge: at('judge') });
  await startAudit(user, parseRef(judged), { judge: at('judge') });
  await startScan(user, stored, { question: 'Does it guess?', reader: at('reader') });
  await startGrowth(user, parseRef(plain), { run: stored, proposer: at('proposer'), variants: 1 });
  await setSecret(user, { owner: user.name }, 'TOKEN', 'the value');
  const { id } = await createWebhook(user, user.name, { url: 'http://127.0.0.1:9/hook' });
  await keepSeedKey();
  const [seed, hook] = [await seedKey(), () => db().webhook.findUniqueOrThrow({ where: { id } })];
  const hookSecret = unseal((await hook()).sealedSecret, webhookBinding(id));
  const before = await sealedAnywhere();
  expect([...new Set(before.map(({ column }) => column))].sort()).toEqual(COVERED);

  const [previous, current] = [config().ENVHUB_SECRET, randomSecret()];
  restartWith(current, { previous });
  await db().$executeRawUnsafe('ALTER TABLE "Run" ADD CONSTRAINT cut_short CHECK (false) NOT VALID');
  await expect(resealAll()).rejects.toThrow('cut_short');
  expect(await launcherSecrets(user.namespaceId, ['TOKEN'])).toEqual({ TOKEN: 'the value' });
  await db().$executeRawUnsafe('ALTER TABLE "Run" DROP CONSTRAINT cut_short');
  restartWith(current);
  await expect(start()).rejects.toThrow('ENVHUB_SECRET does not open');
  restartWith(current, { previous });
  await start();
  expect([await resealed(), await resealed()]).toEqual([5, 0]);

  restartWith(current);
  await start();
  const after = await sealedAnywhere();
  expect(after.map(({ column }) => column)).toEqual(before.map(({ column }) => column));
  const keys = after.flatMap(({ value }) =>
    ['saved', 'agent', 'judge', 'reader', 'proposer'].flatMap((model) => unseal(value, at(model).baseUrl) ?? []),
  );
  const models = ['agent', 'judge', 'judge', 'proposer', 'proposer', 'reader', 'saved'];
  expect(keys.sort()).toEqual(models.map((model) => at(model).apiKey));
  expect(await launcherSecrets(user.namespaceId, ['TOKEN'])).toEqual({ TOKEN: 'the value' });
  expect(unseal((await hook()).sealedSecret, webhookBinding(id))).toBe(hookSecret ?? 'unopened');
  expect(await seedKey()).toEqual(seed);
});

test.each([true, false])('a mistyped previous secret leaves the seed key as it was (stored: %s)', async (stored) => {
  await db().seedKey.deleteMany();
  if (stored) await keepSeedKey();
  const [seed, previous, current] = [await seedKey(), config().ENVHUB_SECRET, randomSecret()];
  restartWith(current, { previous: `${previous}x` });
  if (stored) await expect(start()).rejects.toThrow('Neither ENVHUB_SECRET nor ENVHUB_PREVIOUS_SECRET opens');
  await seedKey();
  expect(allOpened(await resealAll())).toBe(false);

  restartWith(current, { previous });
  expect(allOpened(await resealAll())).toBe(true);
  restartWith(current);
  expect([await seedKey(), await db().seedKey.count()]).toEqual([seed, 1]);
});

test('it goes past a batch, and names a value that no secret opens without touching it', async () => {
  const { namespaceId } = await createUser();
  const secret = (name: string) => {
    const sealed = seal(name, `secret:${namespaceId}//${name}`);
    return { namespaceId, environment: '', name, sealed, updatedBy: 'someone' };
  };
  const [previous, current] = [config().ENVHUB_SECRET, randomSecret()];
  const names = Array.from({ length: 205 }, (_, n) => `S${n}`);
  await db().secret.createMany({ data: names.map(secret) });
  restartWith(randomSecret());
  const lost = await db().secret.create({ data: secret('LOST') });

  restartWith(current, { previous });
  const faults = (await resealAll()).filter(({ unreadable }) => unreadable.length > 0);
  expect(faults).toMatchObject([{ column: 'Secret.sealed', unreadable: [`${namespaceId}//LOST`] }]);
  expect(await db().secret.findFirst({ where: { name: 'LOST' } })).toEqual(lost);
  restartWith(current);
  expect(Object.values(await launcherSecrets(namespaceId, names)).sort()).toEqual(names.sort());
});

test("in a rolling restart, processes on either side of it accept each other's cookies, keys and calls", async () => {
  const account = { name: `user-${newId()}`, password: 'correct horse' };
  await signUp(account);
  const [old, fresh] = [config().ENVHUB_SECRET, randomSecret()];
  const sides = [() => restartWith(old, { next: fresh }), () => restartWith(fresh, { previous: old })];
  for (const [writer, reader] of [sides, sides.toReversed()]) {
    writer!();
    const browser = browserAt('http://127.0.0.1:4100');
    await browser.submit('callback/credentials', { username: account.name, password: account.password });
    const [call, key] = [workerAuthorization(), sealConnection('grant')];
    const accepted = async () => [await browser.name(), isFromHub(call), openConnection(key)];
    reader!();
    expect(await accepted()).toEqual([account.name, true, 'grant']);
    restartWith(randomSecret());
    expect(await accepted()).toEqual([null, false, null]);
  }
});

test('a hub whose secret is lost starts again only after a forced rotation', async () => {
  restartWith(randomSecret());
  await resealAll();
  await expect(start()).rejects.toThrow('rotate-key --force');
  await resealAll(true);
  await start();
});
