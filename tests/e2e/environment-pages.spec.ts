import type { Page } from '@playwright/test';
import { EXAMPLE_FILES, EXAMPLE_NAME } from '@/components/environment/example';
import * as registry from '@/lib/core/api/registry';
import { sums, writeEnvironment, type Files } from '../support/environments';
import { expectAccessible, expectFitsPhone, expectSound, visit } from './checks';
import { expect, test, type TestUser } from './fixtures';

async function push(user: TestUser, files: Files) {
  await user.cliJson(['push', writeEnvironment(files)]);
}

const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Environment', exact: true }).getByRole('link', { name });

const SPLITS = { test: { file: 'data/test.jsonl' }, secret: { file: 'data/secret.jsonl', hidden: true } };
const SECRET = { 'data/secret.jsonl': [{ id: 's1', question: 'The withheld question', answer: '7' }] };

test('a visitor finds an environment, reads a task and its scoring, and opens its files', async ({
  page,
  user,
  hub,
}) => {
  const tasks = Array.from({ length: 60 }, (_, n) => ({
    id: `sum/${n}`,
    question: `What is ${n} + 1?`,
    answer: n + 1,
  }));
  await push(
    user,
    sums(
      { tags: [user.name], harness: { system: 'Be brief.' }, dataset: { splits: SPLITS } },
      { ...SECRET, 'data/test.jsonl': tasks, 'README.md': '# Sums\n\nSee [the tasks](data/test.jsonl#L2).' },
    ),
  );
  await push(user, sums({ name: 'untagged' }));

  await visit(page, '/');
  await expect(page).toHaveTitle('Environments · Envhub');
  await expectAccessible(page);
  const rows = page.getByRole('list', { name: 'Environments' }).getByRole('listitem');
  await page.getByRole('searchbox').fill(user.name);
  await expect(page).toHaveURL(`/?q=${user.name}`);
  await expect(rows).toHaveCount(2);
  await page.getByRole('navigation', { name: 'Filter by tag' }).getByRole('link', { name: user.name }).click();
  await expect(rows).toHaveCount(1);
  await expect(rows).toContainText('61 tasks');

  await rows.getByRole('link', { name: 'sums' }).click();
  await expect(page).toHaveTitle(`${user.name}/sums · Envhub`);
  const main = page.getByRole('main');
  await expect(main).toContainText(`ENVHUB_URL=${hub.url} envhub pull ${user.name}/sums@1.0.0`);
  await expect(main).toContainText(/Be brief\..*What is 0 \+ 1\?.*final number must equal the target/);
  const run = `/runs/new?env=${encodeURIComponent(`${user.name}/sums@1.0.0`)}`;
  await expect(main.getByRole('link', { name: 'Run', exact: true })).toHaveAttribute('href', run);
  await expect(tab(page, 'Settings')).toHaveCount(0);
  await expectSound(page);

  await page.getByRole('link', { name: 'the tasks', exact: true }).click();
  await expect(page).toHaveURL(/\/files\/data\/test\.jsonl#L2$/);
  await expect(page.locator('pre')).toContainText('What is 59 + 1?');
  await expectSound(page);
  await page.getByRole('link', { name: 'secret.jsonl' }).click();
  await expect(page.getByRole('heading', { name: 'This file is withheld' })).toBeVisible();

  await tab(page, 'Tasks').click();
  const taskRows = page.getByRole('table', { name: 'Tasks' }).locator('tbody tr');
  await expect(taskRows).toHaveCount(50);
  await page.getByRole('link', { name: 'Next' }).click();
  await expect(taskRows).toHaveCount(10);
  await expectSound(page);
  await page.getByRole('searchbox').fill('is 12 +');
  await expect(taskRows).toHaveCount(1);
  await page.getByRole('link', { name: 'sum/12' }).click();
  await expect(page).toHaveTitle(`Task sum/12 · ${user.name}/sums · Envhub`);
  await page.getByRole('link', { name: 'Next' }).click();
  await expect(main).toContainText('What is 13 + 1?');
  await expectSound(page);

  for (const path of ['tasks?split=secret', 'tasks/s1?split=secret', 'files/data/secret.jsonl']) {
    const html = await (await page.request.get(`/${user.name}/sums/${path}`)).text();
    expect(html).toMatch(/split is hidden|file is withheld/);
    expect(html).not.toContain('The withheld question');
  }
});

test('a maintainer reads the hidden split, yanks a version and makes the environment private', async ({
  page,
  user,
  signIn,
  request,
}) => {
  const path = `/${user.name}/sums`;
  await push(user, sums({ dataset: { splits: SPLITS } }, SECRET));
  await push(user, sums({ version: '1.1.0', scoring: { rubric: [{ name: 'correct', type: 'exact' }] } }));
  await signIn(page, user);

  await visit(page, path);
  await page.getByRole('button', { name: 'Version 1.1.0' }).click();
  await page.getByRole('menuitem', { name: '1.0.0' }).click();
  await expect(page.getByText('You are viewing version 1.0.0')).toBeVisible();
  await tab(page, 'Tasks').click();
  await page.getByRole('navigation', { name: 'Split' }).getByRole('link', { name: 'secret' }).click();
  await expect(page).toHaveURL(`${path}/tasks?version=1.0.0&split=secret`);
  await expect(page.getByRole('table')).toContainText('The withheld question');

  await tab(page, 'Versions').click();
  const row = (version: string) =>
    page.getByRole('row').filter({ has: page.getByRole('button', { name: `Copy the digest of ${version}` }) });
  await expect(row('1.1.0')).toContainText('Harness unchanged, scoring changed, 1 fewer task');
  await page.getByRole('button', { name: 'Yank 1.1.0' }).click();
  await page.getByLabel('Reason').fill('Too strict');
  await expectSound(page);
  await page.getByRole('dialog').getByRole('button', { name: 'Yank' }).click();
  await expect(row('1.0.0')).toContainText('Latest');
  await row('1.1.0').getByRole('link', { name: '1.1.0', exact: true }).click();
  await expect(page.getByRole('status').filter({ hasText: 'Version 1.1.0 is yanked' })).toContainText('Too strict');
  await expect(page.getByRole('link', { name: 'Run', exact: true })).toHaveCount(0);

  // With no version left to be the latest, the page that restores one must still open.
  await user.api(registry.setYanked, {
    params: { owner: user.name, name: 'sums', version: '1.0.0' },
    body: { yanked: true },
  });
  await visit(page, `${path}/versions`);
  await expectSound(page);
  await page.getByRole('button', { name: 'Restore 1.0.0' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click();
  await expect(row('1.0.0')).toContainText('Latest');

  expect((await request.get(path)).status()).toBe(200);
  await tab(page, 'Settings').click();
  await page.getByRole('button', { name: 'Make private' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Make private' }).click();
  await expect(page.getByRole('button', { name: 'Make public' })).toBeVisible();
  expect((await request.get(path)).status()).toBe(404);
  expect(await (await request.get(`/${user.name}`)).text()).toContain('No environments yet');
});

test('awkward names and texts stay text, keep their addresses and fit a phone', async ({ page, user }) => {
  const long = 'x'.repeat(60);
  const html = '<img src=x onerror="document.title=1">';
  const text = `${html} ${long.repeat(5)} مرحبا بالعالم`;
  const ids = ['a/b', '..', '100%', '%2F', 'a b?c#d+e', 'שלום', html, long.repeat(3)];
  await push(user, {
    ...sums({ name: long, version: `1.0.0-${long.slice(5)}`, description: text, tags: [long], license: long }),
    'data/test.jsonl': ids.map((id) => ({ id, question: text, answer: '1', [long]: text })),
    'README.md': `# ${text}\n\n| ${long} | ${long} |\n|-|-|\n| a | b |\n\n\`\`\`\n${text}\n\`\`\``,
    [`${long}/50% #1 ${long}.txt`]: text,
    'picture.png': Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 0xff]),
    'large.txt': 'line\n'.repeat(100_000),
  });
  const path = `/${user.name}/${long}`;
  const main = page.getByRole('main');

  for (const address of [`/${user.name}`, path, `${path}/versions`, `${path}/tasks`]) {
    await visit(page, address);
    await expect(main).toContainText(html);
    await expect(main.locator('img')).toHaveCount(0);
    await expectFitsPhone(page);
  }
  await page.getByRole('link', { name: 'a/b', exact: true }).click();
  for (const id of ids) {
    await expect(page.getByRole('heading', { name: id, exact: true })).toBeVisible();
    await expect(page).toHaveTitle(new RegExp(`^Task ${id.slice(0, 40).replace(/[.?+]/g, '\\$&')}`));
    if (id !== ids.at(-1)) await page.getByRole('link', { name: 'Next' }).click();
  }
  await expectFitsPhone(page);
  await visit(page, `${path}/tasks/a/b`);
  await expect(page.getByRole('heading', { name: 'a/b', exact: true })).toBeVisible();

  await tab(page, 'Files').click();
  await page.getByRole('link', { name: '50% #1' }).click();
  await expect(page.locator('pre')).toHaveText(text);
  await expectFitsPhone(page);
  await page.getByRole('link', { name: 'picture.png' }).click();
  await expect(page.getByRole('heading', { name: 'This file is not text' })).toBeVisible();
  await page.getByRole('link', { name: 'large.txt' }).click();
  await expect(main).toContainText('Only the start of this file is shown (2,000 lines)');
});

test('the example on the Publish page publishes, and wrong addresses say so', async ({ page, user, hub }) => {
  await visit(page, '/publish');
  await expect(page.getByRole('main')).toContainText(`envhub login ${hub.url}`);
  await expectSound(page);
  const shown = await page.locator('figure pre').allTextContents();
  await push(user, Object.fromEntries(Object.keys(EXAMPLE_FILES).map((file, index) => [file, shown[index] ?? ''])));

  const path = `/${user.name}/${EXAMPLE_NAME}`;
  await visit(page, `${path}/tasks?cursor=nonsense`);
  await expect(page).toHaveURL(`${path}/tasks`);
  await expect(page.getByRole('table')).toContainText('A box holds 12 eggs');

  for (const wrong of ['?version=9.9.9', '/tasks?split=none', '/tasks/none', '/files/none', '-none', '/tasks/%00']) {
    expect((await page.request.get(path + wrong)).status(), wrong).toBe(404);
  }
  await visit(page, '/nobody-of-that-name');
  await expect(page.getByRole('heading', { name: 'Page not found' })).toBeVisible();
  await expectSound(page);
});
