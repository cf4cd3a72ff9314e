import { beforeEach, expect, test } from 'vitest';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { createInvitation, listInvitations, revokeInvitation } from '@/lib/services/accounts/invitations';
import { createAccount, signUp } from '@/lib/services/accounts/signup';
import { setSignupMode, signupPolicy } from '@/lib/services/accounts/signup-policy';
import { listUsers, updateUser } from '@/lib/services/accounts/users';
import { useDatabase } from '../../support/database';
import { createUser } from '../../support/users';
import { useSettings } from './browser';

useDatabase();
beforeEach(async () => void (await db().hubSettings.deleteMany()));

const password = 'long enough';
const week = { note: '', expiresInDays: 7 };
const outcome = (name: string, invitation?: string) =>
  createAccount({ name, password, invitation }).then(
    () => 'joined',
    (error) => error.code,
  );

test('even the first user to sign up is no admin, and no secret is stored as given', async () => {
  const { user, token } = await signUp({ name: 'first', password });
  expect(user.admin).toBe(false);
  expect((await callerForToken(token)).scopes).toEqual(['read', 'publish', 'run', 'account']);
  const stored = JSON.stringify(await db().user.findMany({ include: { tokens: true } }));
  expect(stored).not.toContain(password);
  expect(stored).not.toContain(token.slice(-20));
});

test('a name goes to one of two who race for it, and reserved names to nobody', async () => {
  expect((await Promise.all([outcome('twin'), outcome('twin')])).sort()).toEqual(['joined', 'name_taken']);
  for (const name of ['admin', 'envhub', 'settings']) expect(await outcome(name)).toBe('name_taken');
});

test.each([
  [{ ENVHUB_HOST: '127.0.0.1' }, 'open'],
  [{ ENVHUB_HOST: '::1' }, 'open'],
  [{ ENVHUB_PUBLIC_URL: 'http://localhost:8080' }, 'open'],
  [{ ENVHUB_HOST: '0.0.0.0' }, 'invitation'],
  [{ ENVHUB_PUBLIC_URL: 'https://hub.example' }, 'invitation'],
])('with %o sign-up defaults to %s', async (settings, mode) => {
  useSettings(settings);
  expect(await signupPolicy()).toEqual({ mode, setBy: 'default' });
});

test('an admin closes sign-up, even to the invited, and ENVHUB_SIGNUP overrides them', async () => {
  const admin = await createUser({ admin: true });
  const { code } = await createInvitation(admin, week, '');
  expect(await setSignupMode(admin, 'closed')).toEqual({ mode: 'closed', setBy: 'admin' });
  expect([await outcome('late'), await outcome('late', code)]).toEqual(['signup_closed', 'signup_closed']);

  useSettings({ ENVHUB_SIGNUP: 'open' });
  expect(await outcome('late')).toBe('joined');
  await expect(setSignupMode(admin, 'closed')).rejects.toThrow(/ENVHUB_SIGNUP/);
});

test('an invitation survives a taken name, and then admits exactly one person', async () => {
  const admin = await createUser({ admin: true });
  await setSignupMode(admin, 'invitation');
  const { id, code, url } = await createInvitation(admin, week, 'https://hub.example');
  expect(url).toBe(`https://hub.example/signup?invitation=${code}`);
  expect(JSON.stringify(await db().invitation.findMany())).not.toContain(code);

  expect([await outcome('guest'), await outcome(admin.name, code)]).toEqual(['signup_closed', 'name_taken']);
  const race = await Promise.all(['guest-1', 'guest-2', 'guest-3'].map((name) => outcome(name, code)));
  expect(race.toSorted()).toEqual(['invalid_invitation', 'invalid_invitation', 'joined']);
  const { invitations } = await listInvitations(admin, { limit: 1 });
  expect(invitations).toMatchObject([{ id, status: 'used', usedBy: `guest-${race.indexOf('joined') + 1}` }]);
  await expect(revokeInvitation(admin, id)).rejects.toMatchObject({ code: 'invalid_state' });
});

test('a revoked, expired or mistyped invitation says which it is', async () => {
  const admin = await createUser({ admin: true });
  await setSignupMode(admin, 'invitation');
  const [revoked, expired] = [await createInvitation(admin, week, ''), await createInvitation(admin, week, '')];
  await revokeInvitation(admin, revoked.id);
  await db().invitation.update({ where: { id: expired.id }, data: { expiresAt: new Date(0) } });

  const join = (invitation: string) => signUp({ name: 'hopeful', password, invitation });
  await expect(join(revoked.code)).rejects.toThrow(/was revoked/);
  await expect(join(expired.code)).rejects.toThrow(/has expired/);
  await expect(join('typo\0')).rejects.toThrow(/not valid/);
});

test("administration needs an admin, and a token's admin scope", async () => {
  const [user, admin] = [await createUser(), await createUser({ admin: true })];
  const refusals = [
    [user, 'forbidden'],
    [{ ...admin, scopes: ['read', 'account'] }, 'insufficient_scope'],
  ] as const;
  for (const [caller, code] of refusals) {
    const attempts = await Promise.allSettled([
      setSignupMode(caller, 'open'),
      createInvitation(caller, week, ''),
      listInvitations(caller, { limit: 1 }),
      revokeInvitation(caller, 'any'),
      listUsers(caller, { limit: 1 }),
      updateUser(caller, user.name, { admin: true }),
    ]);
    expect(attempts).toMatchObject(attempts.map(() => ({ reason: { code } })));
  }
});

test('admins cannot all be demoted, even by each other at once', async () => {
  const [one, other] = [await createUser({ admin: true }), await createUser({ admin: true })];
  await expect(updateUser(one, one.name, { admin: false })).rejects.toMatchObject({ code: 'invalid_state' });
  const race = await Promise.allSettled([
    updateUser(one, other.name, { admin: false }),
    updateUser(other, one.name, { admin: false }),
  ]);
  expect(race.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('users are searched by plain text and paged by name', async () => {
  const admin = await createUser({ admin: true });
  for (const name of ['lab_c', 'lab_a', 'lab_b', 'labxa']) await createUser({ name });
  const first = await listUsers(admin, { q: 'LAB_', limit: 2 });
  const second = await listUsers(admin, { q: 'LAB_', limit: 2, cursor: first.nextCursor! });
  expect([...first.users, ...second.users].map(({ name }) => name)).toEqual(['lab_a', 'lab_b', 'lab_c']);
  expect(second).toMatchObject({ total: 3, nextCursor: null });
});
