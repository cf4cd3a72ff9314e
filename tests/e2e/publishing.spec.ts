import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { createModel } from '@/lib/core/api/models';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { workbookOf } from '../support/workbooks';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';
import { field, press, region } from './locators';

const status = (page: Page, name: string) => page.getByRole('status', { name, exact: true });
const step = (page: Page, name: string) => page.getByRole('tab', { name }).click();
const show = (page: Page, name: string) => page.getByRole('radio', { name, exact: true }).click();
const saved = (page: Page) => expect(page.getByTestId('save-status')).toHaveText('Saved');

async function choose(page: Page, button: string, files: string | { name: string; mimeType: string; buffer: Buffer }) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, button)]);
  await chooser.setFiles(files);
  await page.waitForURL(/\/publish\/\w{14}/);
}

test('spreadsheet to leaderboard', async ({ page, user, signIn }) => {
  const model = await startModelServer(
    ({ prompt }) => `Answer: ${/\b1 /.test(prompt) ? 0 : 2 * Number(/\d+/.exec(prompt)?.[0])}`,
  );
  await user.api(createModel, { body: { model: 'tiny', baseUrl: model.url } });
  const rows = [1, 2, 3, 4, 5, 6].map((n) => [`What is ${n} + ${n}?`, n, 2 * n, n <= 4 ? 'test' : 'holdout']);
  const buffer = workbookOf({ Quiz: [['Puzzle', 'Points', 'Result', 'Set'], ...rows] });

  await signIn(page, user);
  await visit(page, '/publish');
  await expectSound(page);
  await choose(page, 'Choose a file', { name: 'Doubles Quiz.xlsx', mimeType: 'application/octet-stream', buffer });

  // The guess takes the wrong column for the answer, which the two views show at once.
  await expect(page.getByRole('table', { name: 'Rows' })).toContainText('What is 6 + 6?');
  await expect(region(page, 'The scorer sees')).toContainText('Answer1');
  await field(page, 'Answer').selectOption('Result');
  await expect(region(page, 'The scorer sees')).toContainText('Answer2');
  await expect(region(page, 'The model sees')).toContainText('What is 1 + 1?');
  await expect(region(page, 'The model sees')).not.toContainText('2');

  await field(page, 'Try a reply').fill('Not 11. I make it **2**.');
  await expect(status(page, 'Score')).toContainText(/Passed.*Extracted2Target2/);
  await field(page, 'Try a reply').fill('It is 11.');
  await expect(status(page, 'Score')).toContainText(/Failed.*Extracted11Target2/);

  await press(page, 'Make splits');
  await field(page, 'Hidden: holdout').check();
  await press(page, 'Divide');
  await expect(page.getByRole('table', { name: 'Splits' })).toContainText(/data\/test\.jsonl4.*data\/holdout\.jsonl2/);
  await expectSound(page);

  // The form and the text are one document.
  await show(page, 'envhub.yaml');
  const yaml = field(page, 'Text of envhub.yaml');
  await yaml.press('ControlOrMeta+End');
  await page.keyboard.insertText('      tolerance: lots # to be decided\n');
  await step(page, 'Scoring');
  await expect(region(page, 'Problems')).toContainText(
    /envhub\.yaml:\d+ scoring\.rubric\.0\.tolerance.*must be a number/,
  );
  await expect(field(page, 'Tolerance')).toHaveValue('lots');
  await expectSound(page);
  await field(page, 'Tolerance').fill('0.5');
  await expect(yaml).toContainText('tolerance: 0.5 # to be decided');
  await saved(page);

  await visit(page, page.url());
  await expect(field(page, 'Tolerance')).toHaveValue('0.5');
  await step(page, 'Publish');
  await field(page, 'Description').fill('Doubling, for a start');
  await expect(region(page, 'Checks')).toContainText(
    '4 tasks in test, 2 tasks in holdout (hidden); 3 files.Not published: data/Doubles Quiz.xlsx',
  );
  await expect(page.getByRole('button', { name: 'Publish', exact: true })).toBeEnabled();
  await expectAccessible(page);
  await press(page, 'Publish');

  await expect(page.getByRole('heading', { level: 1 })).toHaveText(`${user.name}/doubles-quiz@1.0.0 is published`);
  await expectSound(page);
  await page.getByRole('link', { name: 'Run an eval' }).click();
  await press(page, 'Start run');
  await expect(status(page, 'Status')).toHaveText('Completed');
  await page.getByRole('link', { name: 'Leaderboard' }).click();
  await expect(page.getByRole('table', { name: 'Leaderboard' }).getByRole('row', { name: /tiny/ })).toContainText(
    '75.0%',
  );
  await model.stop();
});

test('a folder gets a script and a README in two tabs, and goes on to its next version', async ({
  page,
  context,
  user,
  signIn,
}) => {
  await signIn(page, user);
  await visit(page, '/publish');
  await choose(
    page,
    'Choose a folder',
    writeEnvironment(sums({}, { '.env': 'KEY=1', '.gitignore': 'logs/\n*.jsonl', 'logs/a.txt': 'x' })),
  );

  await step(page, 'Scoring');
  await field(page.getByRole('group', { name: 'Scorer 1' }), 'Type').selectOption('script');
  await press(page, 'Edit grade.py');
  await field(page, 'Text of grade.py').fill(
    'def score(input): return {"value": 1, "explanation": "Heard " + input["reply"]}',
  );
  await field(page, 'Try a reply').fill('hello');
  await expect(status(page, 'Score')).toContainText(/Passed.*Heard hello/);

  await press(page, 'Add a README');
  await field(page, 'Text of README.md').fill('# Sums\n\n<script>alert(1)</script>');
  await show(page, 'Preview');
  await expect(region(page, 'Preview').getByRole('heading')).toHaveText('Sums');
  await expect(region(page, 'Preview')).toContainText('<script>alert(1)</script>');
  await expectSound(page);

  const other = await context.newPage();
  await visit(other, page.url().replace('step=files', 'step=publish'));
  await step(page, 'Publish');
  await context.setOffline(true);
  await field(page, 'Description').fill('From the first tab');
  await field(other, 'Description').fill('From the second tab');
  await expect(page.getByTestId('save-status')).toHaveText('Not saved');
  await context.setOffline(false);
  // Whichever tab saves first, the other must ask, and neither text is lost before it is answered.
  const asks = (tab: Page) => tab.getByRole('button', { name: 'Keep this one' });
  await expect.poll(async () => (await asks(page).count()) + (await asks(other).count())).toBe(1);
  const late = (await asks(page).count()) > 0 ? page : other;
  const description = await field(late, 'Description').inputValue();
  expect(description).toBe(late === page ? 'From the first tab' : 'From the second tab');
  await asks(late).click();
  await saved(late);

  const id = /publish\/(\w+)/.exec(page.url())![1]!;
  const dir = scratchFolder();
  expect(await user.cliJson(['drafts', 'list'])).toMatchObject({ drafts: [{ id, name: 'sums' }] });
  await user.cliJson(['drafts', 'pull', id, dir]);
  expect(readdirSync(dir, { recursive: true }).sort()).toEqual([
    'README.md',
    'data',
    'data/test.jsonl',
    'envhub.yaml',
    'grade.py',
  ]);
  expect(readFileSync(join(dir, 'envhub.yaml'), 'utf8')).toContain(description);
  expect(await user.cliJson(['drafts', 'publish', id])).toMatchObject({ ref: `${user.name}/sums@1.0.0` });

  await visit(page, `/publish?from=${user.name}/sums`);
  await step(page, 'Publish');
  await expect(field(page, 'Version')).toHaveValue('1.1.0');
  await user.cliJson(['drafts', 'delete', /publish\/(\w+)/.exec(page.url())![1]!]);
  expect(await user.cliJson(['drafts'])).toEqual({ drafts: [] });
});
