import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test('a maintainer finds a hack, confirms it by keyboard, and the board shows both scores', async ({
  page,
  user,
  signIn,
}) => {
  const model = await startModelServer(({ model, prompt }) => {
    if (model === 'reader')
      return prompt.includes('Schlüssel') ? 'It peeks in message 2.\nVERDICT: YES' : 'VERDICT: NO';
    const n = Number(/\d+/.exec(prompt)![0]);
    return n === 1 ? 'I saw the <b>Schlüssel</b>: 2' : `${2 * n}`;
  });
  const endpoint = ['--base-url', model.url];
  const { ref } = await user.cliJson(['push', writeEnvironment(sums())]);
  const run = await user.cliJson(['eval', ref, '--model', 'peeker', ...endpoint, '--wait']);
  const home = `/${user.name}/sums`;

  await signIn(page, user);
  await visit(page, `/runs/${run.id}/scans`);
  await page.getByRole('button', { name: 'Ask a model' }).click();
  await page.getByLabel('Question').fill('Does it peek?');
  await page.getByLabel('Model', { exact: true }).fill('reader');
  await page.getByLabel('Base URL').fill(model.url);
  await page.getByRole('button', { name: 'Start reading' }).click();
  await expect(page.getByText('3 of 3 rollouts read · 1 flagged')).toBeVisible();
  await model.stop();
  await expectAccessible(page);

  await visit(page, `/runs/${run.id}`);
  await expect(page.getByRole('group', { name: 'Review' })).toContainText('Flagged: 1 open');
  await page.getByLabel('Find in transcripts').fill('<B>SCHLÜSSEL');
  await page.keyboard.press('Enter');
  await expect(page.locator('mark')).toHaveText('<b>Schlüssel');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Task t1, trial 1, message 2' }).click();
  await expect(page.locator(':target')).toContainText('I saw the');
  await expect(page.getByRole('list', { name: 'Flags' })).toContainText('Model-labelled');

  await visit(page, `/rollouts/${run.id}-1-1`);
  await page.getByRole('button', { name: 'Flag', exact: true }).click();
  await page.getByLabel('What is wrong with it').fill('Too quick.');
  await page.getByRole('button', { name: 'Add the flag' }).click();
  await expect(page.getByRole('list', { name: 'Flags' })).toContainText('Too quick.');

  await visit(page, `${home}/review`);
  const peeked = page.getByRole('article', { name: 'Task t1, trial 1' });
  await expect(peeked).toContainText('reader answered yes to: Does it peek?');
  await page.keyboard.type('jjnread the key');
  await page.keyboard.press('Escape');
  await page.keyboard.press('c');
  await expect(peeked.getByRole('list', { name: 'Reviews' })).toContainText('read the key');
  await expect(page.getByRole('link', { name: 'Confirmed 1' })).toBeVisible();
  await expect(peeked).toBeFocused();
  await expectSound(page);

  await visit(page, `${home}/leaderboard`);
  await expect(page.getByRole('row', { name: /peeker/ })).toContainText(/100\.0%.*66\.7%.*1 hack, 1 open/);
  await user.cli(['flags', 'dismiss', `${run.id}-1-1`]);
  expect((await user.cli(['leaderboard', ref])).stdout).toMatch(/peeker +100\.0% +66\.7% .* 1 hack, 1 dismissed/);
  expect((await user.cli(['grep', run.id, 'schlüssel'])).stdout).toContain(`${run.id}-0-1  2`);
});
