// A hub of its own, since this story begins with no admin and changes who may sign up.
import { startHub } from '../support/hub';
import { startOidcProvider } from '../support/oidc-provider';
import { visit } from './checks';
import { expect, test } from './fixtures';

test('an owner sets up a hub, asks for invitations, and a colleague joins through single sign-on', async ({
  page,
  browser,
}) => {
  test.slow();
  const provider = await startOidcProvider();
  const hub = await startHub({ env: { ...provider.settings, ENVHUB_OIDC_NAME: 'Lab', ENVHUB_ADMIN_TOKEN: undefined } });
  const colleague = await browser.newPage();
  try {
    await expect.poll(hub.output).toContain('/setup?token=');
    const setupLink = /http\S+\/setup\?token=\w+/.exec(hub.output())![0];
    await visit(page, setupLink);
    await page.getByLabel('Username').fill('owner');
    await page.getByLabel('Password').fill('a good password');
    await page.getByRole('button', { name: 'Create admin' }).click();
    await page.waitForURL(`${hub.url}/`);
    await visit(colleague, setupLink);
    await expect(colleague.getByRole('heading', { name: 'Set-up is done' })).toBeVisible();

    await visit(page, `${hub.url}/admin/signup`);
    await page.getByRole('radio', { name: /^By invitation/ }).check();
    await page.getByRole('button', { name: 'Save' }).click();
    await expect(page.getByText('This holds for passwords')).toBeVisible();

    provider.seat({ claims: { sub: '42', preferred_username: 'Kim' } });
    const singleSignOn = colleague.getByRole('button', { name: 'Continue with Lab' });
    await visit(colleague, `${hub.url}/signin`);
    await expect(colleague.getByRole('button', { name: 'Sign in', exact: true })).toBeEnabled();
    await singleSignOn.click();
    await expect(colleague.getByText('You have no account here')).toBeVisible();

    await page.getByRole('button', { name: 'New invitation' }).click();
    await page.getByRole('button', { name: 'Create link' }).click();
    const invitation = await page.getByText(/\/signup\?invitation=\w+$/).innerText();
    await visit(colleague, invitation.replace('127.0.0.1', 'localhost'));
    await expect(colleague.getByRole('button', { name: 'Create account' })).toBeEnabled();
    await singleSignOn.click();
    await expect(colleague.getByRole('button', { name: 'Account menu for kim' })).toBeVisible();
    expect(new URL(colleague.url()).hostname).toBe('localhost');

    await visit(colleague, invitation);
    await expect(colleague.getByText('This invitation has already been used.')).toBeVisible();
  } finally {
    await colleague.close();
    await Promise.all([hub.stop(), provider.stop()]);
  }
});
