import { randomBytes } from 'node:crypto';
import type { Page } from '@playwright/test';
import { updateUser } from '@/lib/core/api/accounts';
import { getEnvironment } from '@/lib/core/api/registry';
import { createRun } from '@/lib/core/api/runs';
import { newId } from '@/lib/core/names';
import { clientFor } from '../support/client';
import { sums, writeEnvironment } from '../support/environments';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';
import { press } from './locators';

const item = (page: Page, list: string, text: string) =>
  page.getByRole('list', { name: list }).getByRole('listitem').filter({ hasText: text });

/** Submits the open dialog, and gives what it then shows once. */
async function shownOnce(page: Page, submit: string, pattern: RegExp) {
  await press(page, submit);
  const [shown] = pattern.exec(await page.getByRole('dialog').getByText(pattern).innerText())!;
  await press(page, 'Done');
  return shown;
}

test("a team's private environment, from the first invitation to a removal", async ({
  page,
  browser,
  hub,
  user,
  newUser,
  signIn,
}) => {
  const team = `team-${newId()}`;
  const newcomer = `user-${newId()}`;
  const theirs = await (await browser.newContext({ baseURL: hub.url })).newPage();

  await test.step('an owner creates it, and someone with no account joins by a link', async () => {
    await signIn(page, user);
    await visit(page, '/teams');
    await press(page, 'New team');
    await page.getByLabel('Name').fill(team);
    await press(page, 'Create team');
    await press(page, 'Leave');
    await press(page, 'Leave team');
    await expect(page.getByRole('dialog')).toContainText('is the last owner');
    await press(page, 'Cancel');
    await press(page, 'Invite');
    const link = await shownOnce(page, 'Create link', /http\S+\/join\/\w+/);

    await visit(theirs, link);
    await expectSound(theirs);
    await theirs.getByRole('link', { name: 'Create an account and join' }).click();
    await theirs.getByLabel('Username').fill(newcomer);
    await theirs.getByLabel('Password').fill(randomBytes(8).toString('hex'));
    await press(theirs, 'Create account');
    await expect(item(theirs, 'Members', newcomer)).toContainText('Reader');
    await expect(theirs.getByRole('button', { name: 'Invite' })).toHaveCount(0);
  });

  await test.step('a team token publishes it, and only members find it', async () => {
    await visit(page, `/teams/${team}/tokens`);
    await press(page, 'New token');
    await page.getByLabel('Name').fill('nightly');
    await page.getByRole('radio', { name: /^Maintainer/ }).check();
    const ci = clientFor({ url: hub.url, token: await shownOnce(page, 'Create token', /envhub_team_\w+/) });
    await expect(item(page, 'Team tokens', 'nightly')).toContainText(`by ${user.name}`);
    await expectSound(page);
    const pushed = await ci.cliJson(['push', writeEnvironment(sums({ secrets: ['GRADER_KEY'] })), '--private']);
    expect(pushed).toMatchObject({ ref: `${team}/sums@1.0.0` });

    await visit(theirs, `/${team}/sums`);
    await expect(theirs.getByText('What is 1 + 1?')).toBeVisible();
    expect((await theirs.request.get(`/${team}/sums/settings`)).status()).toBe(404);
    const stranger = await newUser();
    const params = { owner: team, name: 'sums' };
    await expect(stranger.api(getEnvironment, { params })).rejects.toMatchObject({ code: 'not_found' });
    expect((await fetch(`${hub.url}/${team}/sums`)).status).toBe(404);
  });

  await test.step('made a maintainer, the newcomer sets the secret that its runs need', async () => {
    const body = { environment: `${team}/sums`, owner: team, baseline: 'reference' } as const;
    await expect(user.api(createRun, { body })).rejects.toThrow('needs the secret GRADER_KEY');
    await visit(page, `/teams/${team}`);
    await expectSound(page);
    await press(page, `Change role: ${newcomer}`);
    await page.getByRole('radio', { name: /^Maintainer/ }).check();
    await press(page, 'Save role');
    await expect(item(page, 'Members', newcomer)).toContainText('Maintainer');

    await visit(theirs, `/${team}/sums/settings`);
    await expect(item(theirs, 'Secrets', 'GRADER_KEY')).toContainText('Missing');
    await press(theirs, 'Set GRADER_KEY');
    await theirs.getByLabel('Value').fill('a value');
    await press(theirs, 'Save secret');
    await expect(item(theirs, 'Secrets', 'GRADER_KEY')).toContainText(`by ${newcomer}`);
    await expectSound(theirs);
    expect(await user.api(createRun, { body })).toMatchObject({ owner: team });
  });

  await test.step('removal shuts them out at once, and the log tells the story', async () => {
    await press(page, `Remove ${newcomer}`);
    await press(page, 'Remove member');
    // An open dialog hides the list from the locator, whether or not the member is gone.
    await expect(item(page, 'Members', user.name)).toBeVisible();
    await expect(item(page, 'Members', newcomer)).toHaveCount(0);
    expect((await theirs.goto(`/${team}/sums`))?.status()).toBe(404);

    await visit(page, `/teams/${team}/activity`);
    await expect(item(page, 'Activity', 'published')).toContainText(`nightly token published ${team}/sums@1.0.0`);
    await expect(item(page, 'Activity', 'GRADER_KEY')).toContainText(newcomer);
    await expectSound(page);
    const others = ['models', 'secrets', 'settings'].map((section) => `/teams/${team}/${section}`);
    for (const path of [...others, '/teams', '/settings/secrets', '/settings/activity']) {
      await visit(page, path);
      await expectSound(page);
    }
  });
  await theirs.context().close();
});

test('an admin limits, takes down, resets and suspends', async ({
  page,
  browser,
  hub,
  admin,
  user,
  newUser,
  signIn,
}) => {
  const keeper = await newUser();
  await admin.api(updateUser, { params: { name: keeper.name }, body: { admin: true } });
  await user.cliJson(['push', writeEnvironment(sums())]);
  const ref = `${user.name}/sums`;
  await signIn(page, keeper);

  await visit(page, `/admin/quotas?q=${user.name}`);
  await press(page, `Edit quotas: ${user.name}`);
  await page.getByLabel('Environments', { exact: true }).selectOption('At most');
  await page.getByLabel('Limit: Environments').fill('1');
  await press(page, 'Save quotas');
  await expect(page.getByRole('row', { name: user.name })).toContainText('1 of 1');
  await expectSound(page);
  expect((await user.cli(['push', writeEnvironment(sums({ name: 'more' }))])).stderr).toContain(
    'may have 1 environment',
  );

  await visit(page, '/admin/takedowns');
  await press(page, 'Take down');
  await page.getByLabel('Environment', { exact: true }).fill(ref);
  await page.getByLabel('Reason').fill('Copied without a licence');
  await press(page, 'Take down environment');
  await expect(item(page, 'Takedowns', ref)).toBeVisible();
  await expectSound(page);
  expect((await fetch(`${hub.url}/${ref}`)).status).toBe(404);

  await visit(page, `/admin?q=${user.name}`);
  await press(page, `Reset password: ${user.name}`);
  const link = await shownOnce(page, 'Create link', /http\S+\/reset\/\w+/);
  const theirs = await (await browser.newContext({ baseURL: hub.url })).newPage();
  await visit(theirs, link);
  await expectSound(theirs);
  await theirs.getByLabel('New password').fill(randomBytes(8).toString('hex'));
  await press(theirs, 'Set password');
  await theirs.waitForURL('/');
  await visit(theirs, `/${ref}`);
  await expect(theirs.getByText('Copied without a licence')).toBeVisible();

  await press(page, `Suspend ${user.name}`);
  await page.getByLabel('Reason').fill('Did it again');
  await press(page, 'Suspend user');
  await expect(page.getByRole('row', { name: user.name })).toContainText('Suspended');
  expect((await theirs.reload())?.status()).toBe(404);
  await theirs.context().close();
});
