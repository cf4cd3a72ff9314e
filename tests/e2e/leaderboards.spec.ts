import { getLeaderboard } from '@/lib/core/api/leaderboards';
import { createRun } from '@/lib/core/api/runs';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelServer } from '../support/model-server';
import { expectSound, visit } from './checks';
import { completed, expect, test, type TestUser } from './fixtures';

const TASKS = Array.from({ length: 20 }, (_, n) => ({ id: `t${n}`, question: `Say ${n}`, answer: `${n}` }));

let server: ModelServer;

// A model gets as many tasks right as the number that ends its name.
test.beforeAll(async () => {
  server = await startModelServer(({ model, prompt }) => {
    const task = Number(/\d+/.exec(prompt)?.[0]);
    return task < Number(/\d+$/.exec(model)?.[0]) ? `${task}` : '-1';
  });
});
test.afterAll(() => server.stop());

async function publish(user: TestUser, name: string) {
  await user.cliJson(['push', writeEnvironment(sums({ name }, { 'data/test.jsonl': TASKS }))]);
  return `${user.name}/${name}`;
}

async function run(user: TestUser, environment: string, model: string, rest = {}) {
  const { id } = await user.api(createRun, { body: { environment, model, baseUrl: server.url, ...rest } });
  await completed(user, id);
  return id;
}

test('an empty board invites a run; then it ranks, charts and leads to the runs', async ({ page, user, request }) => {
  const ref = await publish(user, 'counting');
  await visit(page, `/${ref}/leaderboard`);
  await expect(page.getByRole('link', { name: 'Run a model' })).toHaveAttribute(
    'href',
    `/runs/new?env=${encodeURIComponent(`${ref}@1.0.0`)}`,
  );

  const strong = `${user.name}/big v1%:18`;
  const [strongRun] = await Promise.all([
    run(user, ref, strong, { price: { input: 1000, output: 2000 } }),
    run(user, ref, 'small-4'),
    run(user, ref, 'sampled-20', { sample: 5 }),
  ]);
  await page.reload();
  const rows = page.getByRole('table', { name: 'Leaderboard' }).locator('tbody tr');
  await expect(rows).toHaveText([/^1.*big.*Custom endpoint.*90\.0%.*20\/20\$0\.02/, /^2small-4.*20\.0%.*unknown/]);
  await expect(page.getByRole('table', { name: 'Unranked runs' })).toContainText('A sample of 5 of 20 tasks');
  await expect(rows.getByRole('link', { name: '90.0%' })).toHaveAttribute('href', `/runs/${strongRun}`);

  const chart = page.getByRole('figure', { name: 'Score against cost' });
  await expect(chart).toContainText('Not shown: 1 setup of unknown cost');
  const point = chart.getByRole('link').locator('circle').last();
  await point.hover();
  await expect(chart.getByRole('tooltip')).toContainText('$0.02');
  await expectSound(page);

  await page.getByRole('button', { name: 'Badge' }).click();
  const markdown = await page.getByRole('dialog').locator('code').innerText();
  expect(await user.cliJson(['badge', ref])).toMatchObject({ markdown });
  const badge = await request.get(/\]\((.*?)\)/.exec(markdown)![1]!);
  expect(badge.headers()['content-type']).toContain('image/svg+xml');
  expect(await badge.text()).toContain('90.0%');
  await page.keyboard.press('Escape');

  await rows.getByRole('link', { name: strong, exact: true }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(strong);
  await expect(page.getByRole('table', { name: 'Standings' })).toContainText('1 of 2');
  await page.goBack();
  await point.click();
  await expect(page).toHaveURL(`/runs/${strongRun}`);

  const board = await user.api(getLeaderboard, { params: { owner: user.name, name: 'counting' } });
  expect(await user.cliJson(['leaderboard', ref])).toEqual(board);
  expect((await user.cli(['leaderboard', ref])).stdout).toMatch(/^2 +small-4 +Custom endpoint \S+ +20\.0%.* unknown /m);
  expect((await user.cli(['standings', strong])).stdout).toMatch(/counting@1\.0\.0 +test +1 of 2/);

  await visit(page, `/${ref}`);
  await expect(page.getByRole('heading', { name: 'Best score' }).locator('..')).toContainText(
    /90\.0%.*Custom endpoint/,
  );
});

test('a collection is made on the page, changed from the CLI and deleted', async ({ page, user, signIn }) => {
  const [one, two] = await Promise.all([publish(user, 'one'), publish(user, 'two')]);
  await Promise.all([run(user, one, 'steady-10'), run(user, two, 'steady-10'), run(user, one, 'picky-20')]);

  await signIn(page, user);
  await visit(page, '/collections');
  await page.getByRole('button', { name: 'New collection' }).click();
  await page.getByLabel('Name', { exact: true }).fill('suite');
  await page.getByLabel('Environments', { exact: true }).fill(`${one}\n${user.name}/tw`);
  await page.getByRole('button', { name: 'Create collection' }).click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText(`There is no environment ${user.name}/tw.`);
  await page.getByRole('button', { name: `Add ${two}` }).click();
  await page.getByRole('button', { name: 'Create collection' }).click();

  const rows = page.getByRole('table', { name: 'Board' }).locator('tbody tr');
  await expect(rows).toHaveText([/^steady-10.*50\.0%/, /^picky-20.*No mean1 of 2 missing100\.0%.*no ranked run/]);

  const name = `${user.name}/suite`;
  expect(await user.cliJson(['collections', 'edit', name, '--remove', two])).toMatchObject({ environments: [one] });
  expect((await user.cli(['collections', 'show', name])).stdout).toMatch(/^picky-20 .* 100\.0%.*\nsteady-10 /m);

  await page.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete collection' }).click();
  await expect(page).toHaveURL('/collections');
  expect(await user.cliJson(['collections', 'list', '--owner', user.name])).toMatchObject({ collections: [] });
});
