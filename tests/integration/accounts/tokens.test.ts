import { expect, test } from 'vitest';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { changePassword } from '@/lib/services/accounts/passwords';
import { createToken, listTokens, revokeToken } from '@/lib/services/accounts/tokens';
import { useDatabase } from '../../support/database';
import { createUser } from '../../support/users';

useDatabase();

test('a token acts as its user within its scopes, is never listed, and stops when revoked', async () => {
  const user = await createUser();
  const { id, token } = await createToken(user, { name: 'ci', scopes: ['run', 'run'] });
  expect(await callerForToken(token)).toMatchObject({
    name: user.name,
    namespaceId: user.namespaceId,
    scopes: ['read', 'run'],
  });
  expect(JSON.stringify(await listTokens(user, { limit: 10 }))).not.toContain(token);

  await expect(revokeToken(await createUser({ admin: true }), id)).rejects.toMatchObject({ code: 'not_found' });
  expect(await revokeToken(user, id)).toMatchObject({ status: 'revoked' });
  await expect(callerForToken(token)).rejects.toThrow('was revoked');
  expect((await listTokens(user, { limit: 10 })).tokens).toEqual([]);
});

test('an expired token is refused with its date', async () => {
  const user = await createUser();
  const { id, token } = await createToken(user, { name: 'brief', scopes: [], expiresInDays: 1 });
  await db().apiToken.update({ where: { id }, data: { expiresAt: new Date('2020-02-03T04:05:06Z') } });
  await expect(callerForToken(token)).rejects.toThrow('expired on 2020-02-03');
  expect((await listTokens(user, { limit: 10 })).tokens).toMatchObject([{ status: 'expired' }]);
});

test('a token cannot make one that does more or lives longer', async () => {
  const user = await createUser();
  await expect(createToken(user, { name: 'x', scopes: ['admin'] })).rejects.toMatchObject({ code: 'forbidden' });
  const parent = await createToken(user, { name: 'parent', scopes: ['account', 'run'], expiresInDays: 2 });
  const caller = await callerForToken(parent.token);

  await expect(createToken(caller, { name: 'x', scopes: ['publish'] })).rejects.toMatchObject({
    code: 'insufficient_scope',
  });
  await expect(createToken(caller, { name: 'x', scopes: [], expiresInDays: 3 })).rejects.toThrow(/outlives/);
  const child = await createToken(caller, { name: 'child', scopes: ['run'] });
  expect(child.expiresAt).toBe(parent.expiresAt);
  await expect(createToken(await callerForToken(child.token), { name: 'x', scopes: [] })).rejects.toThrow(/"account"/);
});

test('a limited token cannot get a session by setting a first password', async () => {
  const user = await createUser();
  const limited = [
    await createToken(user, { name: 'narrow', scopes: ['account'] }),
    await createToken(user, { name: 'brief', scopes: ['account', 'publish', 'run'], expiresInDays: 1 }),
  ];
  const body = { newPassword: 'a new password' };
  for (const { token } of limited) {
    await expect(changePassword(await callerForToken(token), body, 'a')).rejects.toThrow(/limited token/);
  }
  expect(await changePassword(user, body, 'a')).toEqual({ endedSessions: 0 });
});

test('use is recorded, but not on every request', async () => {
  const { id, token } = await createToken(await createUser(), { name: 'busy', scopes: [] });
  const useAfter = async (lastUsedAt: Date | null) => {
    await db().apiToken.update({ where: { id }, data: { lastUsedAt } });
    await callerForToken(token);
    return (await db().apiToken.findUniqueOrThrow({ where: { id } })).lastUsedAt!.getTime();
  };
  const start = Date.now();
  expect(await useAfter(null)).toBeGreaterThanOrEqual(start);
  expect(await useAfter(new Date(start - 60_000))).toBe(start - 60_000);
  expect(await useAfter(new Date(start - 600_000))).toBeGreaterThanOrEqual(start);
});

test('paging loses nothing when the token at the cursor is revoked meanwhile', async () => {
  const user = await createUser();
  for (const name of 'abcd') await createToken(user, { name, scopes: [] });
  const all = (await listTokens(user, { limit: 10 })).tokens;
  const { nextCursor } = await listTokens(user, { limit: 2 });
  await revokeToken(user, all[2]!.id);
  expect(await listTokens(user, { limit: 2, cursor: nextCursor! })).toEqual({ tokens: [all[3]], nextCursor: null });
});
