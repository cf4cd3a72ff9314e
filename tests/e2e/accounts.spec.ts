import { randomBytes } from 'node:crypto';
import type { Page } from '@playwright/test';
import { createToken, getAccount, listTokens, updateUser } from '@/lib/core/api/accounts';
import { clientFor } from '../support/client';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';
import { button } from './locators';

const newName = () => `new-${randomBytes(5).toString('hex')}`;
const menuOf = (page: Page, name: string) => button(page, `Account menu for ${name}`);

async function submit(page: Page, fields: Record<string, string>, action: string) {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
  await page.getByRole('main').getByRole('button', { name: action, exact: true }).click();
}

for (const host of ['127.0.0.1', 'localhost']) {
  test(`a newcomer signs up, out and in again without leaving ${host}`, async ({ page, hub }) => {
    const origin = `http://${host}:${new URL(hub.url).port}`;
    const account = { Username: newName(), Password: 'a good password' };
    await visit(page, `${origin}/settings/tokens`);
    await page.getByRole('link', { name: 'Create an account' }).click();
    await expect(page.getByRole('heading', { name: 'Create your account' })).toBeVisible();
    await submit(page, { ...account, Username: 'Admin' }, 'Create account');
    await expect(page.getByText('"admin" is reserved.')).toBeVisible();
    await submit(page, account, 'Create account');
    await page.waitForURL(`${origin}/settings/tokens`);
    await expect(page.getByText('No tokens yet')).toBeVisible();

    await menuOf(page, account.Username).click();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
    await page.waitForURL(`${origin}/`);

    await visit(page, `${origin}/signin?callbackUrl=//localhost:1/elsewhere`);
    await submit(page, { ...account, Password: 'a wrong password' }, 'Sign in');
    await expect(page.getByText('Wrong username or password.')).toBeVisible();
    await submit(page, account, 'Sign in');
    await page.waitForURL(`${origin}/`);
    await expect(menuOf(page, account.Username)).toBeVisible();
  });
}

test('a token is shown once, works within its scopes, and stops when revoked', async ({ page, hub, user, signIn }) => {
  await signIn(page, user);
  await visit(page, '/settings/tokens');
  await button(page, 'New token').click();
  await page.getByRole('textbox', { name: 'Name' }).fill('<b>cluster</b>');
  await page.getByRole('checkbox', { name: /^publish/ }).uncheck();
  await button(page, 'Create token').click();
  const token = await page.getByText(/^envhub_\w+$/).innerText();
  await button(page, 'Done').click();

  const script = clientFor({ url: hub.url, token });
  expect(await script.api(getAccount)).toMatchObject({ user: { name: user.name }, scopes: ['read', 'run'] });
  await expect(script.api(createToken, { body: { name: 'more' } })).rejects.toMatchObject({
    code: 'insufficient_scope',
  });
  await expect(button(page, 'Revoke <b>cluster</b>')).toBeVisible();
  expect(await page.content()).not.toContain(token);
  await expectSound(page);

  await button(page, 'Revoke <b>cluster</b>').click();
  await button(page, 'Revoke token').click();
  await expect(page.getByRole('list', { name: 'API tokens' }).getByRole('listitem')).toHaveCount(1);
  await expect(script.api(getAccount)).rejects.toMatchObject({ code: 'unauthenticated' });
});

test('changing the password signs out the other browser', async ({ page, browser, hub, user, signIn }) => {
  const other = await browser.newPage({ baseURL: hub.url });
  await Promise.all([signIn(page, user), signIn(other, user)]);
  await visit(page, '/settings');
  const change = { 'Current password': user.password, 'New password': 'a better one', 'Repeat it': 'a better one' };
  await submit(page, { ...change, 'Repeat it': 'a typo' }, 'Change password');
  await expect(page.getByText('The two new passwords differ.')).toBeVisible();
  await submit(page, change, 'Change password');
  await expect(page.getByText('Password saved.')).toBeVisible();

  await page.reload();
  await expect(menuOf(page, user.name)).toBeVisible();
  await expectAccessible(page);
  await visit(other, '/settings');
  await expect(other).toHaveURL(/\/signin\?callbackUrl=%2Fsettings$/);
  await expectAccessible(other);
  await other.close();
});

test('a promoted user invites a colleague, whom the users list then finds', async ({
  page,
  browser,
  admin,
  user,
  signIn,
}) => {
  await signIn(page, user);
  await visit(page, '/admin');
  await expect(page.getByRole('heading', { name: 'Admins only' })).toBeVisible();
  await admin.api(updateUser, { params: { name: user.name }, body: { admin: true } });

  const colleague = newName();
  await visit(page, '/admin/signup');
  await button(page, 'New invitation').click();
  await page.getByLabel('For', { exact: true }).fill(`For ${colleague}`);
  await button(page, 'Create link').click();
  const link = await page.getByText(/\/signup\?invitation=\w+$/).innerText();

  const guest = await browser.newPage();
  await visit(guest, link);
  await expect(guest.getByText('You have been invited')).toBeVisible();
  await submit(guest, { Username: colleague, Password: 'a good password' }, 'Create account');
  await expect(menuOf(guest, colleague)).toBeVisible();
  await guest.close();

  await page.reload();
  await expect(page.getByText(`Used by ${colleague}`)).toBeVisible();
  await expectAccessible(page);
  await visit(page, `/admin?q=${colleague}`);
  await button(page, `Make admin: ${colleague}`).click();
  await button(page, 'Make admin').click();
  await expect(button(page, `Remove admin: ${colleague}`)).toBeVisible();
  await expectSound(page);
});

test('the CLI logs in with a password, manages tokens, and revokes its own on logout', async ({ hub, user }) => {
  const { cli, cliJson } = clientFor({ url: hub.url });
  const env = { ENVHUB_URL: undefined };
  const login = ['login', `${hub.url}/`, '--username', user.name, '--password-stdin'];
  expect(await cli(login, { env, stdin: 'wrong\n' })).toMatchObject({
    code: 1,
    stderr: 'error: Wrong username or password.\n',
  });
  await cliJson(login, { env, stdin: `${user.password}\r\n` });
  expect(await cliJson(['whoami'], { env })).toMatchObject({ url: hub.url, user: { name: user.name } });

  const otherSpelling = { ENVHUB_URL: `http://localhost:${new URL(hub.url).port}` };
  expect((await cli(['whoami'], { env: otherSpelling })).stderr).toContain('Not logged in');

  const created = await cliJson(['tokens', 'create', 'nightly', '--scopes', 'run', '--days', '3']);
  expect((await cli(['tokens', 'list'])).stdout).toMatch(
    new RegExp(`${created.id} +nightly +read,run +never +\\d{4}-`),
  );
  await cliJson(['tokens', 'revoke', created.id]);
  expect(await cliJson(['logout'])).toMatchObject({ revoked: true });
  expect((await user.api(listTokens)).tokens.map(({ name }) => name)).toEqual(['Sign-up']);
});

test('the CLI stores a pasted token only if it works, and leaves it working on logout', async ({ hub, user }) => {
  const { cli, cliJson } = clientFor({ url: hub.url });
  expect((await cli(['login', '--token-stdin'], { stdin: 'envhub_wrong' })).stderr).toContain(
    'does not know that API token',
  );
  expect((await cli(['whoami'])).stderr).toContain('Not logged in');
  await cliJson(['login', '--token-stdin'], { stdin: `${user.token}\n` });
  expect((await cli(['admin', 'users'])).stderr).toContain('"admin" scope');
  expect(await cliJson(['logout'])).toMatchObject({ revoked: false });
  expect((await user.api(getAccount)).user.name).toBe(user.name);
});

test('an admin lists users and withdraws an invitation from the CLI', async ({ admin, user }) => {
  expect((await admin.cli(['admin', 'users', user.name])).stdout).toMatch(new RegExp(`${user.name} +user +password`));
  expect((await admin.cli(['admin', 'signup'])).stdout).toContain('Sign-up is open');
  const { id } = await admin.cliJson(['admin', 'invite', 'a visitor']);
  await admin.cliJson(['admin', 'uninvite', id]);
  expect((await admin.cli(['admin', 'invitations'])).stdout).toMatch(new RegExp(`${id} +a visitor +revoked`));
});
