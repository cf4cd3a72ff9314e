import AxeBuilder from '@axe-core/playwright';
import { createModel, listEndpoints, listModels } from '@/lib/core/api/models';
import { updateUser } from '@/lib/core/api/accounts';
import { startModelServer, type ModelServer } from '../support/model-server';
import { visit } from './checks';
import { expect, test } from './fixtures';
import { field, press } from './locators';

const KEY = 'sk-test-0123456789abcdefghij';
let server: ModelServer;

test.beforeEach(async () => {
  server = await startModelServer(({ headers }) =>
    headers.authorization === `Bearer ${KEY}` ? 'OK' : { status: 401, body: { error: { message: 'Unknown key.' } } },
  );
});
test.afterEach(() => server.stop());

test('a user tests, saves, edits and deletes a model in the browser', async ({ page, user, signIn }) => {
  await signIn(page, user);
  await visit(page, '/settings/models');
  const main = page.getByRole('main');

  const dialog = page.getByRole('dialog');
  await press(main, 'Add a model');
  await field(dialog, 'Provider').selectOption('vLLM');
  await field(dialog, 'Provider').selectOption('Other, OpenAI-compatible');
  await expect(field(dialog, 'Base URL')).toHaveValue('');
  await field(dialog, 'Base URL').fill(`${server.url}/chat/completions`);
  await field(dialog, 'Model').fill('tiny');
  await field(dialog, 'API key').fill('sk-wrong');
  await press(dialog, 'Test connection');
  await expect(dialog.getByRole('alert')).toContainText('refused the API key');

  await field(dialog, 'API key').fill(KEY);
  await press(dialog, 'Test connection');
  await expect(dialog).toContainText('The model replied “OK”');

  await field(dialog, 'Input price').fill('0.125');
  await press(dialog, 'Save model');
  await expect(dialog.getByRole('alert')).toHaveText('Give both prices, or neither.');
  await field(dialog, 'Output price').fill('0');
  await field(dialog, 'Requests a minute').fill('5000');
  await press(dialog, 'Save model');

  const row = main.getByRole('listitem').filter({ hasText: 'tiny' });
  await expect(row).toContainText('$0.125 in, $0.00 out');
  await expect(row).toContainText('At most 5,000 requests a minute');
  await expect(dialog).toBeHidden();
  expect(await (await page.request.get('/settings/models')).text()).not.toContain(KEY);
  await press(row, 'Test');
  await expect(row).toContainText('Connected');
  expect((await new AxeBuilder({ page }).include('main').analyze()).violations).toEqual([]);

  await press(row, 'Edit');
  await field(dialog, 'Base URL').fill(`${server.url}/moved`);
  await press(dialog, 'Save model');
  await expect(dialog.getByRole('alert')).toContainText('only ever sent to the old base URL');
  await field(dialog, 'Base URL').fill(server.url);
  await field(dialog, 'Label').fill('<b>mine</b>');
  await press(dialog, 'Save model');
  await expect(row).toContainText('<b>mine</b>');
  expect((await user.api(listModels)).models).toMatchObject([{ baseUrl: server.url, hasKey: true }]);

  await press(row, 'Delete');
  await press(dialog, 'Delete model');
  await expect(main).toContainText('No models yet');
});

test('the CLI saves, tests, edits and deletes a model, with the key in a variable', async ({ user }) => {
  const add = ['models', 'add', '--base-url', server.url, '--model', 'tiny', '--api-key-env'];
  const pasted = await user.cli([...add, KEY]);
  expect(pasted.code).toBe(1);
  expect(pasted.stderr).toContain('not the key itself');
  expect(pasted.stderr).not.toContain(KEY);

  const saved = await user.cliJson([...add, 'MY_KEY'], { env: { MY_KEY: `${KEY}\n` } });
  expect(await user.cliJson(['models', 'list'])).toEqual({ models: [saved], nextCursor: null });
  expect(await user.cliJson(['models', 'test', 'tiny'])).toMatchObject({ ok: true, reply: 'OK' });

  const edit = ['models', 'edit', 'tiny', '--remove-key', '--input-price', '1', '--output-price', '2'];
  expect(await user.cliJson(edit)).toMatchObject({ hasKey: false, price: { input: 1, output: 2 } });
  expect(await user.cli(['models', 'test', 'tiny'])).toMatchObject({ code: 1, stdout: expect.stringContaining('401') });

  await user.cliJson(['models', 'edit', 'tiny', '--requests-per-minute', '60']);
  const limited = await user.cliJson(['models', 'edit', 'tiny', '--tokens-per-minute', '9000']);
  expect(limited.rateLimit).toEqual({ requestsPerMinute: 60, tokensPerMinute: 9000 });
  expect((await user.cliJson(['models', 'edit', 'tiny', '--remove-rate-limit'])).rateLimit).toBeNull();

  await user.cliJson(['models', 'delete', saved.id]);
  expect((await user.api(listModels)).models).toEqual([]);
});

test('an admin verifies an endpoint with the CLI, and removes it in the browser', async ({
  page,
  admin,
  user,
  signIn,
}) => {
  await user.api(createModel, { body: { baseUrl: server.url, model: 'tiny' } });
  expect((await user.cli(['endpoints', 'add', server.url])).code).toBe(1);
  await admin.cliJson(['endpoints', 'add', `${server.url}/`]);
  expect((await user.api(listModels)).models).toMatchObject([{ verified: true }]);

  await admin.api(updateUser, { params: { name: user.name }, body: { admin: true } });
  await signIn(page, user);
  await visit(page, '/admin/endpoints');
  const main = page.getByRole('main');
  const row = main.getByRole('listitem').filter({ hasText: server.url });
  await press(row, 'Remove');
  await press(page.getByRole('dialog'), 'Remove endpoint');
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(row).toHaveCount(0);
  expect((await user.api(listModels)).models).toMatchObject([{ verified: false }]);

  await field(main, 'Base URL').fill(server.url);
  await press(main, 'Verify endpoint');
  await expect(row).toHaveCount(1);
  await admin.cliJson(['endpoints', 'remove', server.url]);
  expect((await admin.api(listEndpoints)).endpoints.map(({ baseUrl }) => baseUrl)).not.toContain(server.url);
});
