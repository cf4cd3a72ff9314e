import { randomBytes } from 'node:crypto';
import { test as base, expect, type Page } from '@playwright/test';
import { signUp } from '@/lib/core/api/accounts';
import { getRun } from '@/lib/core/api/runs';
import { clientFor, type Client } from '../support/client';
import { watchPolicy } from './policy';

export { expect };

export interface Account {
  name: string;
  password: string;
}

export type TestUser = Account & Client & { token: string };

/** Sends what the sign-in form sends, and leaves the page where it is. accounts.spec.ts uses the form itself. */
export async function signIn({ request }: Pick<Page, 'request'>, { name, password }: Account) {
  const { csrfToken } = await (await request.get('/api/auth/csrf')).json();
  const form = { csrfToken, username: name, password, json: 'true' };
  const reply = await request.post('/api/auth/callback/credentials', { form });
  if (!reply.ok()) throw new Error(`${name} could not sign in: ${await reply.text()}`);
}

export async function newTestUser(url: string): Promise<TestUser> {
  const account = { name: `user-${randomBytes(5).toString('hex')}`, password: randomBytes(12).toString('hex') };
  const { token } = await clientFor({ url }).api(signUp, { body: account });
  return { ...account, token, ...clientFor({ url, token }) };
}

/** Waits for the run to complete, and gives its summary. */
export async function completed({ api }: Client, id: string) {
  const read = () => api(getRun, { params: { id } });
  await expect.poll(read, { intervals: [200] }).toMatchObject({ status: 'completed' });
  return read();
}

interface Fixtures {
  admin: Client;
  user: TestUser;
  /** For a story with more than one person. */
  newUser: () => Promise<TestUser>;
  signIn: typeof signIn;
  /** Of the content security policy, in any page. One that is left here fails the test. */
  violations: string[];
}

export const test = base.extend<Fixtures, { hub: { url: string; adminToken: string }; refusals: string[] }>({
  refusals: [({ browser }, use) => use(watchPolicy(browser)), { scope: 'worker', auto: true }],
  violations: [
    async ({ refusals }, use) => {
      await use(refusals);
      expect(refusals.splice(0)).toEqual([]);
    },
    { auto: true },
  ],
  hub: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { ENVHUB_TEST_URL: url, ENVHUB_TEST_TOKEN: adminToken } = process.env;
      if (!url || !adminToken) throw new Error('Set both ENVHUB_TEST_URL and ENVHUB_TEST_TOKEN, or neither.');
      await use({ url, adminToken });
    },
    { scope: 'worker' },
  ],
  baseURL: ({ hub }, use) => use(hub.url),
  admin: ({ hub }, use) => use(clientFor({ url: hub.url, token: hub.adminToken })),
  newUser: ({ hub: { url } }, use) => use(() => newTestUser(url)),
  user: async ({ newUser }, use) => use(await newUser()),
  // oxlint-disable-next-line no-empty-pattern -- As above.
  signIn: ({}, use) => use(signIn),
});
