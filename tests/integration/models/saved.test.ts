import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { ANONYMOUS } from '@/lib/core/caller';
import { config } from '@/lib/infra/config';
import { db } from '@/lib/infra/db';
import { unseal } from '@/lib/infra/secrets';
import { testConnection, testModel } from '@/lib/services/models/connection-test';
import { addEndpoint, checkEndpoint, listEndpoints, removeEndpoint } from '@/lib/services/models/endpoints';
import { createModel, deleteModel, getModel, listModels, updateModel } from '@/lib/services/models/saved';
import { useDatabase } from '../../support/database';
import { startModelServer, type ModelHandler } from '../../support/model-server';
import { createUser } from '../../support/users';

const KEY = 'sk-test-0123456789abcdefghij';
const needsKey: ModelHandler = ({ headers }) => (headers.authorization === `Bearer ${KEY}` ? 'OK' : { status: 401 });

const [home, other, unlisted] = await Promise.all([needsKey, needsKey, needsKey].map((each) => startModelServer(each)));
afterAll(() => Promise.all([home, other, unlisted].map((server) => server.stop())));
useDatabase({ ENVHUB_ALLOWED_HOSTS: [home, other].map(({ url }) => new URL(url).host).join(', ') });

const refusal = (code: string) => expect.objectContaining({ code });

async function userWithModel() {
  const user = await createUser();
  return { user, model: await createModel(user, { baseUrl: home.url, model: 'tiny', apiKey: KEY }) };
}

describe('a saved model', () => {
  test('keeps its key sealed and never shows it', async () => {
    const user = await createUser();
    const price = { input: 0.15, output: 0.6 };
    const model = await createModel(user, {
      baseUrl: `${home.url}/chat/completions`,
      model: 'tiny',
      apiKey: KEY,
      price,
    });
    expect(model).toMatchObject({ label: 'tiny', provider: 'openai', baseUrl: home.url, hasKey: true, price });

    const row = await db().model.findUniqueOrThrow({ where: { id: model.id } });
    expect(JSON.stringify([row, model, await listModels(user)])).not.toContain(KEY);
    expect(unseal(row.sealedKey!, home.url)).toBe(KEY);
  });

  test('keeps its key through other edits, and follows its new name', async () => {
    const { user, model } = await userWithModel();
    const edited = await updateModel(user, model.id, { baseUrl: `${home.url}/`, model: 'small', price: null });
    expect(edited).toMatchObject({ label: 'small', model: 'small', hasKey: true, price: null });
    expect(await testModel(user, model.id)).toMatchObject({ ok: true, reply: 'OK' });
  });

  test('needs its key again for a new base URL, to save or to test', async () => {
    const { user, model } = await userWithModel();
    await expect(updateModel(user, model.id, { baseUrl: other.url })).rejects.toEqual(refusal('key_required'));
    await expect(testModel(user, model.id, { baseUrl: other.url })).rejects.toEqual(refusal('key_required'));
    expect(other.requests).toHaveLength(0);
    expect(await getModel(user, model.id)).toEqual(model);

    await updateModel(user, model.id, { baseUrl: other.url, apiKey: KEY });
    expect(await testModel(user, model.id)).toMatchObject({ ok: true });
    expect(await updateModel(user, model.id, { baseUrl: home.url, apiKey: null })).toMatchObject({ hasKey: false });
  });

  test("cannot have its key sent elsewhere by a change to the database's row", async () => {
    const { user, model } = await userWithModel();
    await db().model.update({ where: { id: model.id }, data: { baseUrl: other.url } });
    await expect(testModel(user, model.id)).rejects.toEqual(refusal('key_required'));
  });

  test("is its owner's alone", async () => {
    const { user, model } = await userWithModel();
    for (const stranger of [await createUser(), await createUser({ admin: true })]) {
      expect((await listModels(stranger)).models).toEqual([]);
      for (const act of [getModel, deleteModel, testModel]) {
        await expect(act(stranger, model.id)).rejects.toEqual(refusal('not_found'));
      }
      await expect(updateModel(stranger, model.id, { label: 'mine' })).rejects.toEqual(refusal('not_found'));
    }
    await expect(listModels(ANONYMOUS)).rejects.toEqual(refusal('unauthenticated'));
    await expect(testModel({ ...user, scopes: ['read'] }, model.id)).rejects.toEqual(refusal('insufficient_scope'));
  });

  test('has a label of its own, and is listed by it page by page until deleted', async () => {
    const { user, model } = await userWithModel();
    await expect(createModel(user, { baseUrl: home.url, model: 'tiny' })).rejects.toEqual(refusal('name_taken'));
    const second = await createModel(user, { baseUrl: home.url, model: 'tiny', label: 'again' });
    await expect(updateModel(user, second.id, { label: 'tiny' })).rejects.toEqual(refusal('name_taken'));

    const page = await listModels(user, { limit: 1 });
    expect(page.models).toEqual([second]);
    expect(await listModels(user, { limit: 1, cursor: page.nextCursor! })).toEqual({
      models: [model],
      nextCursor: null,
    });

    await deleteModel(user, model.id);
    expect((await listModels(user)).models).toEqual([second]);
  });
});

describe('a connection test', () => {
  test.each(['openai', 'anthropic'] as const)('is one tiny %s call, and saves nothing', async (provider) => {
    const user = await createUser();
    const before = home.requests.length;
    const result = await testConnection(user, { provider, baseUrl: home.url, model: 'tiny', apiKey: KEY });
    expect(result).toMatchObject({ ok: true, reply: 'OK', usage: { inputTokens: 10, outputTokens: 5 } });
    expect(home.requests.slice(before)).toMatchObject([{ body: { model: 'tiny', max_tokens: 16 } }]);
    expect((await listModels(user)).models).toEqual([]);
  });

  test('tries changes without saving them, and says what went wrong', async () => {
    const { user, model } = await userWithModel();
    expect(await testModel(user, model.id, { apiKey: 'wrong' })).toMatchObject({ ok: false, reason: 'key_refused' });
    expect(await testModel(user, model.id)).toMatchObject({ ok: true });
  });
});

describe('loopback that the operator has not listed', () => {
  const input = { baseUrl: unlisted.url, model: 'tiny', apiKey: KEY };

  test('is refused to a user, with the fix', async () => {
    const { user, model } = await userWithModel();
    await expect(checkEndpoint(user, unlisted.url)).rejects.toThrow(
      `adding ${new URL(unlisted.url).host} to ENVHUB_ALLOWED_HOSTS`,
    );
    const byName = { ...input, baseUrl: unlisted.url.replace('127.0.0.1', 'localhost') };
    await expect(createModel(user, byName)).rejects.toEqual(refusal('endpoint_blocked'));
    await expect(updateModel(user, model.id, input)).rejects.toEqual(refusal('endpoint_blocked'));
    await expect(testConnection(user, input)).rejects.toEqual(refusal('endpoint_blocked'));
    expect(unlisted.requests).toHaveLength(0);
  });

  test('is open to the admin only while the hub listens on loopback', async () => {
    const admin = await createUser({ admin: true });
    const model = await createModel(admin, input);
    expect(await testModel(admin, model.id)).toMatchObject({ ok: true });

    const settings = config();
    const usual = settings.ENVHUB_HOST;
    onTestFinished(() => void (settings.ENVHUB_HOST = usual));
    settings.ENVHUB_HOST = '0.0.0.0';
    await expect(checkEndpoint(admin, unlisted.url)).rejects.toEqual(refusal('endpoint_blocked'));
    expect(await testModel(admin, model.id)).toMatchObject({ ok: false, reason: 'endpoint_blocked' });
  });
});

test('an admin verifies an endpoint, and the models there show it', async () => {
  const admin = await createUser({ admin: true });
  const { user, model } = await userWithModel();
  await expect(addEndpoint(user, home.url)).rejects.toEqual(refusal('forbidden'));
  await expect(listEndpoints(user)).rejects.toEqual(refusal('forbidden'));

  const added = await addEndpoint(admin, `${home.url}/`);
  expect(await addEndpoint(admin, home.url)).toEqual(added);
  expect(await listEndpoints(admin)).toEqual({ endpoints: [added], nextCursor: null });
  expect(await getModel(user, model.id)).toMatchObject({ verified: true });

  await expect(removeEndpoint(user, home.url)).rejects.toEqual(refusal('forbidden'));
  await removeEndpoint(admin, home.url);
  expect(await getModel(user, model.id)).toMatchObject({ verified: false });
  await expect(removeEndpoint(admin, home.url)).rejects.toEqual(refusal('not_found'));
});
