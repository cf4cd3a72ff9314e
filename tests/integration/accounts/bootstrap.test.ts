import { beforeEach, expect, test } from 'vitest';
import { db } from '@/lib/infra/db';
import { completeSetup, createSetupLink, ensureAdminFromToken } from '@/lib/services/accounts/bootstrap';
import { callerForToken } from '@/lib/services/accounts/callers';
import { checkPassword } from '@/lib/services/accounts/passwords';
import { createToken, listTokens, revokeToken } from '@/lib/services/accounts/tokens';
import { useDatabase } from '../../support/database';
import { createUser } from '../../support/users';

useDatabase({ ENVHUB_LOG_LEVEL: 'silent' });
beforeEach(async () => {
  await db().user.deleteMany();
  await db().namespace.deleteMany();
  await db().setupLink.deleteMany();
});

const password = 'long enough';
const [FIRST, SECOND] = ['1'.repeat(32), '2'.repeat(32)];
const newLink = async () => (await createSetupLink())!.replace('/setup?token=', '');

test('set-up links make one admin between them, even in a race', async () => {
  const [earlier, later] = [await newLink(), await newLink()];
  const race = await Promise.allSettled(
    [earlier, earlier, later].map((token, n) => completeSetup({ token, name: `owner-${n}`, password })),
  );
  expect(race.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  expect(await db().user.findMany()).toMatchObject([{ admin: true }]);
  expect(await createSetupLink()).toBeNull();
});

test("a wrong or expired link does nothing, and a link never takes over a user's name", async () => {
  const token = await newLink();
  await createUser({ name: 'early' });
  await expect(completeSetup({ token: 'wrong', name: 'me', password })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(completeSetup({ token, name: 'early', password })).rejects.toMatchObject({ code: 'name_taken' });
  expect(await db().setupLink.updateMany({ data: { expiresAt: new Date(0) } })).toEqual({ count: 1 });
  await expect(completeSetup({ token, name: 'me', password })).rejects.toMatchObject({ code: 'forbidden' });
  expect(await db().user.count({ where: { admin: true } })).toBe(0);
});

test('workers that start together make one admin with one token, and a new value replaces it', async () => {
  await Promise.all(Array.from({ length: 5 }, () => ensureAdminFromToken(FIRST)));
  const admin = await callerForToken(FIRST);
  expect(admin).toMatchObject({ name: 'admin', admin: true, scopes: expect.arrayContaining(['admin']) });
  const own = await createToken(admin, { name: 'own', scopes: [] });

  await ensureAdminFromToken(SECOND);
  await expect(callerForToken(FIRST)).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await callerForToken(SECOND)).toMatchObject({ userId: admin.userId });
  expect(await callerForToken(own.token)).toMatchObject({ userId: admin.userId });
  expect(await db().apiToken.count()).toBe(2);
});

test('a restart does not revive a revoked admin token', async () => {
  await ensureAdminFromToken(FIRST);
  const admin = await callerForToken(FIRST);
  await revokeToken(admin, (await listTokens(admin, { limit: 1 })).tokens[0]!.id);
  await ensureAdminFromToken(FIRST);
  await expect(callerForToken(FIRST)).rejects.toThrow('revoked');
});

test('an ordinary account named admin is not promoted', async () => {
  await createUser({ name: 'admin' });
  await ensureAdminFromToken(FIRST);
  await expect(callerForToken(FIRST)).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await db().user.findMany()).toMatchObject([{ admin: false }]);
});

test("on a hub with an admin token, the link sets that admin's password", async () => {
  const token = await newLink();
  await ensureAdminFromToken(FIRST);
  await expect(completeSetup({ token, name: 'other', password })).rejects.toThrow('named "admin"');
  await completeSetup({ token, name: 'admin', password });
  expect((await checkPassword('admin', password, 'a'))?.id).toBe((await callerForToken(FIRST)).userId);
  await expect(completeSetup({ token, name: 'admin', password: 'another one' })).rejects.toThrow(
    'already has an admin',
  );
});
