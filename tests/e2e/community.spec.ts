import * as community from '@/lib/core/api/community';
import * as registry from '@/lib/core/api/registry';
import { createRun } from '@/lib/core/api/runs';
import { sums, writeEnvironment } from '../support/environments';
import { expectAccessible, expectFitsPhone, expectSound, visit } from './checks';
import { completed, expect, test } from './fixtures';

test('a reader finds an environment despite a typo, stars it, reads its trials, discusses a task and forks it', async ({
  page,
  user,
  newUser,
  signIn,
}) => {
  test.slow(true, 'The story opens many pages and runs axe on them.');
  const author = await newUser();
  const params = { owner: author.name, name: 'sums' };
  const path = `/${author.name}/sums`;
  const splits = { test: { file: 'data/test.jsonl' }, secret: { file: 'secret.jsonl', hidden: true } };
  const files = {
    'secret.jsonl': [{ id: 's1', question: 'Withheld', answer: '7' }],
    ...Object.fromEntries(
      Array.from({ length: 70 }, (_, n) => [`cases/case-${n}/notes.txt`, 'one\ntwo\nthree\nfour\n']),
    ),
  };
  const manifest = { description: 'Elementary arithmetic', license: 'MIT', dataset: { splits } };
  await author.cliJson(['push', writeEnvironment(sums(manifest, files))]);
  const { id: runId } = await author.api(createRun, {
    body: { environment: path.slice(1), baseline: 'reference', trials: 2 },
  });
  await signIn(page, user);
  const main = page.getByRole('main');

  await visit(page, `/?owner=${author.name}`);
  await page.getByRole('searchbox').fill('elemntary arithmetci');
  await expect(page).toHaveURL(/q=elemntary/);
  await page.getByLabel('License').selectOption({ label: 'MIT (1)' });
  await expect(page).toHaveURL(/license=MIT/);
  await page.getByLabel('Sort').selectOption('Most stars');
  await expect(page).toHaveURL(`/?owner=${author.name}&q=elemntary+arithmetci&license=MIT&sort=stars`);
  await expectFitsPhone(page);
  await page.getByRole('list', { name: 'Environments' }).getByRole('link', { name: 'sums' }).click();
  await page.getByRole('button', { name: 'Star 0' }).click();
  await expect(page.getByRole('button', { name: 'Star 1', pressed: true })).toBeVisible();
  await expect(page.getByRole('link', { name: 'New version' })).toHaveCount(0);

  await visit(page, `${path}/files/cases`);
  await expectSound(page);
  await page.getByRole('searchbox').fill('case-69');
  await page.getByRole('link', { name: 'cases/case-69/notes.txt' }).click();
  await page.locator('#L2').click();
  await page.locator('#L4').click({ modifiers: ['Shift'] });
  await expect(page).toHaveURL(`${path}/files/cases/case-69/notes.txt#L2-L4`);
  await page.reload();
  await expect(page.locator('[data-lines]')).toHaveAttribute('data-lines', '2-4');

  await completed(author, runId);
  await visit(page, `${path}/tasks/t2`);
  await expect(page.getByRole('list', { name: 'Setups' })).toContainText(/Reference answers.*2 of 2 passed/);
  await expect(page.getByRole('link', { name: 'Trial 2 Passed' })).toHaveAttribute('href', `/rollouts/${runId}-1-2`);
  await expectFitsPhone(page);

  await page.getByRole('link', { name: 'Discuss this task' }).click();
  const html = '<img src=x onerror="document.title=1">';
  await page.getByLabel('Title').fill(html);
  await page
    .getByLabel('Comment')
    .fill(`**Wrong?** ${html} [run](javascript:alert(1)) ![pixel](http://127.0.0.1:9/p.gif)`);
  await expectSound(page);
  await page.getByRole('button', { name: 'Start thread' }).click();
  const comments = page.getByRole('list', { name: 'Comments' }).getByRole('listitem');
  await expect(comments).toContainText(`Wrong? ${html} run [Image: pixel]`);
  await expect(main.locator('img, a[href^="javascript"]')).toHaveCount(0);
  const threadId = page.url().replace(/.*\//, '');
  await author.api(community.createComment, { params: { id: threadId }, body: { body: 'It looks right to me.' } });
  await page.getByLabel('Reply').fill('My mistak');
  await page.getByLabel('Reply').press('Control+Enter');
  await expect(comments).toContainText([/Wrong/, /Maintainer.*right to me/, /My mistak/]);
  await expect(comments.nth(1).getByRole('button')).toHaveCount(0);
  await comments.last().getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Edit your comment').fill('My mistake.');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(comments.last()).toContainText(/edited.*My mistake\./);
  await comments.first().getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete comment' }).click();
  await expect(comments.first()).toContainText('Deleted by its author.');
  await page.getByRole('button', { name: 'Close thread' }).click();
  await expect(page.getByRole('button', { name: 'Reopen thread' })).toBeVisible();
  await expectSound(page);
  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link').click();
  await page.getByRole('link', { name: 'Closed 1' }).click();
  await expect(page.getByRole('list', { name: 'Threads' })).toContainText(`${html}${user.name} on task t2`);
  await expectSound(page);

  await page.getByRole('button', { name: 'Fork 0' }).click();
  await page.getByLabel('Name').fill('my-sums');
  await page.getByRole('button', { name: 'Create fork' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('1 hidden split (secret)');
  const editor = `/publish?from=${encodeURIComponent(`${user.name}/my-sums@1.0.0`)}`;
  await expect(dialog.getByRole('link', { name: 'Edit the fork' })).toHaveAttribute('href', editor);
  await expectAccessible(page);
  await dialog.getByRole('link', { name: 'View the fork' }).click();
  await expect(page.getByRole('link', { name: 'New version' })).toHaveAttribute('href', editor);
  await page.getByRole('link', { name: `${author.name}/sums@1.0.0` }).click();
  await page.getByRole('link', { name: '1 fork' }).click();
  await expect(page.getByRole('list', { name: 'Environments' })).toContainText(`${user.name}/my-sums`);
  await expectSound(page);

  await page.request.head(`/api/v1/environments${path}/archive`);
  await user.cliJson(['pull', path.slice(1), writeEnvironment({})]);
  expect(await user.api(registry.getEnvironment, { params })).toMatchObject({ pulls: 1, stars: 1, forks: 1, runs: 1 });
  await visit(page, `/${user.name}?tab=stars`);
  await expect(page.getByRole('list', { name: 'Environments' })).toContainText(/sums.*1 star.*1 pull.*1 run/);
  await expectSound(page);
});
