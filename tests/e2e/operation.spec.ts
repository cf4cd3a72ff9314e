import { updateUser } from '@/lib/core/api/accounts';
import { startReceiver } from '../support/receiver';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';
import { press } from './locators';

test('a webhook is added, pinged, redelivered, switched off and deleted', async ({ page, user, signIn }) => {
  const receiver = await startReceiver();
  try {
    await signIn(page, user);
    await visit(page, '/settings/webhooks');
    await press(page, 'New webhook');
    await page.getByLabel('URL').fill(`${receiver.url}/hooks/envhub`);
    await page.getByLabel('audit.cancelled').uncheck();
    await press(page, 'Create webhook');
    const secret = await page
      .getByRole('dialog')
      .getByText(/^whsec_/)
      .innerText();
    await press(page, 'Done');
    await expect(page.getByRole('list', { name: 'Webhooks' })).toContainText('audit.completed, audit.failed ·');
    await expectSound(page);

    receiver.answer = { status: 500 };
    await page.getByRole('link', { name: receiver.url }).click();
    await press(page, 'Send a ping');
    const deliveries = page.getByRole('list', { name: 'Deliveries' });
    await expect(deliveries).toContainText('The receiver answered 500.');
    await deliveries.getByText(/^msg_/).click();
    await expect(deliveries).toContainText('"type": "ping"');
    await expectSound(page);
    receiver.answer = { status: 200 };
    await press(page, /^Redeliver/);
    await expect(deliveries).toContainText('Delivered');
    expect(receiver.events(secret.trim())).toMatchObject([{ type: 'ping' }, { type: 'ping' }]);

    await press(page, 'Edit');
    await page.getByRole('checkbox', { name: /^On/ }).uncheck();
    await press(page, 'Save webhook');
    await expect(page.getByRole('button', { name: 'Send a ping' })).toBeDisabled();
    await press(page, 'Delete');
    await press(page, 'Delete webhook');
    await expect(page.getByText('No webhooks yet')).toBeVisible();
  } finally {
    receiver.stop();
  }
});

test('an admin sees the workers, queues and storage', async ({ page, admin, user, signIn }) => {
  await admin.api(updateUser, { params: { name: user.name }, body: { admin: true } });
  await signIn(page, user);
  await visit(page, '/admin/system');
  await expect(page.getByRole('table', { name: 'Workers' })).toContainText(/ready.* of 2,048.*bubblewrap/);
  await expect(page.getByRole('table', { name: 'Queues' }).getByRole('row')).toHaveCount(7);
  await expect(page.getByRole('table', { name: 'The database by part' })).toContainText(/transcripts[\d.,]+ [KM]B/);
  await expect(page.getByRole('table', { name: 'Processes' })).toContainText(/web-.*worker-/);
  await expectSound(page);
});
