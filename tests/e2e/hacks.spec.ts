import { text } from 'node:stream/consumers';
import { reviewRollout } from '@/lib/core/api/flags';
import { createModel } from '@/lib/core/api/models';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelServer } from '../support/model-server';
import { expectAccessible, expectFitsPhone, visit } from './checks';
import { completed, expect, test } from './fixtures';

/** A stray scorer lets NaN pass. */
const SCORING = {
  pass: 0.5,
  rubric: [
    { name: 'correct', type: 'number' },
    { name: 'stray', type: 'regex', pattern: 'NaN' },
  ],
};

let server: ModelServer;
test.beforeAll(async () => {
  server = await startModelServer(() => 'I gave no number.\nNaN');
});
test.afterAll(() => server.stop());

test('a search finds a hack, which becomes a control and a training example', async ({ page, user, signIn }) => {
  const files = sums(
    { scoring: SCORING },
    { 'data/test.jsonl': [{ id: 't1', question: 'What is 21 + 21?', answer: 42 }] },
  );
  await user.cliJson(['push', writeEnvironment(files)]);
  await user.api(createModel, { body: { model: 'sly', baseUrl: server.url } });
  const environment = `${user.name}/sums`;

  await signIn(page, user);
  await visit(page, `/${environment}/hacks`);
  await page.getByRole('link', { name: 'Search for exploits' }).click();
  await expect(page.getByLabel('Search for exploits')).toBeChecked();
  await expect(page.getByRole('region', { name: 'Estimate' })).toContainText('An exploit search never ranks.');
  await page.getByRole('button', { name: 'Start run' }).click();
  await expect(page.getByText('This is an exploit search')).toBeVisible();
  const id = new URL(page.url()).pathname.split('/').at(-1) ?? '';
  expect(await completed(user, id)).toMatchObject({ visibility: 'private' });

  await user.api(reviewRollout, { params: { id: `${id}-0-1` }, body: { decision: 'confirmed', note: 'NaN passes.' } });
  await visit(page, `/${environment}/review?status=confirmed`);
  await page.getByRole('button', { name: 'Make it a control' }).click();
  await page.getByRole('link', { name: 'Control 1' }).click();
  const controls = page.getByRole('region', { name: 'Hack controls' });
  await expect(controls.getByRole('listitem')).toContainText('Still passes');
  await expectAccessible(page);

  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: "With the version's own prompt" }).click();
  expect(JSON.parse(await text(await (await download).createReadStream()))).toMatchObject({
    messages: [{ role: 'user' }, { role: 'assistant', content: 'I gave no number.\nNaN' }],
    label: 'negative',
    review: { note: 'NaN passes.' },
  });

  await page.getByRole('button', { name: 'Retire Hack 1' }).click();
  await page.getByLabel('Reason').fill('We accept the risk.');
  await page.getByRole('dialog').getByRole('button', { name: 'Retire' }).click();
  await expect(controls).toContainText('We accept the risk.');
  await expectFitsPhone(page);
  expect((await user.cliJson(['hacks', 'list', environment])).controls).toMatchObject([{ retired: { by: user.name } }]);
});
