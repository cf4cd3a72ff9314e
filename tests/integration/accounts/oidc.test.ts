import { afterAll, expect, test } from 'vitest';
import { identify } from '@/lib/http/identity';
import { createInvitation } from '@/lib/services/accounts/invitations';
import { getAccount } from '@/lib/services/accounts/users';
import { useDatabase } from '../../support/database';
import { startOidcProvider, type Person } from '../../support/oidc-provider';
import { createUser } from '../../support/users';
import { browserAt, useSettings } from './browser';

const provider = await startOidcProvider();
afterAll(provider.stop);
useDatabase(provider.settings);

const HUB = 'http://localhost:4100';

async function signInAs(person: Person | null, { invitation = '', browser = browserAt(HUB), issuer = provider } = {}) {
  issuer.seat(person);
  const authorize = await browser.submit('signin/oidc', { callbackUrl: '/settings', invitation });
  const callback = new URL((await fetch(authorize, { redirect: 'manual' })).headers.get('location')!);
  const landing = (await browser.auth(callback.pathname + callback.search)).headers.get('location')!;
  return { name: await browser.name(), error: new URL(landing).searchParams.get('error'), landing, callback, browser };
}

test('a first sign-in makes an ordinary user, whom the subject finds again after a rename', async () => {
  const first = await signInAs({ claims: { sub: '1', preferred_username: 'Zoë.K' } });
  expect(first).toMatchObject({ name: 'zoe.k', landing: `${HUB}/settings` });
  const { user } = await getAccount(await identify(first.browser.request('/')));
  expect(user).toMatchObject({ admin: false, signIn: ['oidc'] });
  expect((await signInAs({ claims: { sub: '1', preferred_username: 'renamed' } })).name).toBe('zoe.k');
});

test("a matching name or e-mail address never reaches someone else's account", async () => {
  await createUser({ name: 'sam' });
  expect((await signInAs({ claims: { sub: '2', email: 'sam@lab.example' } })).name).toBe('sam-2');
  expect((await signInAs({ claims: { sub: '3', email: 'sam@lab.example' } })).name).toBe('sam-3');
  expect((await signInAs({ claims: { sub: '4' }, userinfo: { preferred_username: 'admin' } })).name).toBe('admin-2');
});

test('the same subject at another issuer is another person', async () => {
  const person = { claims: { sub: '5', preferred_username: 'kim' } };
  expect((await signInAs(person)).name).toBe('kim');
  const issuer = await startOidcProvider();
  useSettings(issuer.settings);
  expect((await signInAs(person, { issuer }).finally(issuer.stop)).name).toBe('kim-2');
});

test('newcomers need an invitation when the hub asks for one, and members do not', async () => {
  useSettings({ ENVHUB_SIGNUP: 'invitation' });
  const admin = await createUser({ admin: true });
  const { code: invitation } = await createInvitation(admin, { note: '', expiresInDays: 1 }, HUB);
  const lee = { claims: { sub: '6', preferred_username: 'lee' } };

  expect(await signInAs(lee)).toMatchObject({ name: null, error: 'signup_closed' });
  expect((await signInAs(lee, { invitation })).name).toBe('lee');
  expect(await signInAs({ claims: { sub: '7' } }, { invitation })).toMatchObject({
    name: null,
    error: 'invalid_invitation',
  });
  expect((await signInAs(lee)).name).toBe('lee');
});

test.each([
  ['the person declines', null],
  ['the token is for another client', { claims: { sub: '8', aud: 'another' } }],
  ['the token answers another request', { claims: { sub: '8', nonce: 'another' } }],
])('nobody is signed in when %s', async (_, person) => {
  expect(await signInAs(person)).toMatchObject({ name: null, error: expect.stringContaining('Callback') });
});

test('a callback link signs in only the browser that started it', async () => {
  const { callback } = await signInAs({ claims: { sub: '9' } });
  const other = browserAt(HUB);
  await other.auth(callback.pathname + callback.search);
  expect(await other.name()).toBeNull();
});

test('behind a proxy the issuer returns to the public address', async () => {
  useSettings({ ENVHUB_PUBLIC_URL: 'https://hub.example', ENVHUB_SIGNUP: 'open' });
  const browser = browserAt('https://hub.example', { host: '127.0.0.1:4100' });
  const { callback, ...result } = await signInAs({ claims: { sub: '10', name: 'Pat Q' } }, { browser });
  expect(callback.origin + callback.pathname).toBe('https://hub.example/api/auth/callback/oidc');
  expect(result).toMatchObject({ name: 'pat-q', landing: 'https://hub.example/settings' });
});

test('GitHub is offered once configured, and is asked for no access', async () => {
  const browser = browserAt(HUB);
  expect(Object.keys(await (await browser.auth('/api/auth/providers')).json())).toEqual(['credentials', 'oidc']);
  useSettings({ ENVHUB_GITHUB_ID: 'client', ENVHUB_GITHUB_SECRET: 'secret' });
  const url = new URL(await browser.submit('signin/github'));
  expect(url.origin + url.pathname).toBe('https://github.com/login/oauth/authorize');
  expect(url.searchParams.get('scope') ?? '').toBe('');
  expect(Object.fromEntries(url.searchParams)).toMatchObject({
    client_id: 'client',
    redirect_uri: `${HUB}/api/auth/callback/github`,
    state: expect.any(String),
  });
});
