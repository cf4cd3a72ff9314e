import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { getBands, getSubset } from '@/lib/core/api/bands';
import { createRun } from '@/lib/core/api/runs';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelServer } from '../support/model-server';
import { expectSound, visit } from './checks';
import { completed, expect, test, type TestUser } from './fixtures';

/** Of four trials. */
const PASSES = [0, 0, 1, 1, 2, 3, 4, 4];
const TASKS = PASSES.map((passes, n) => ({
  id: `t${n}`,
  question: `Say ${n}`,
  answer: `${n}`,
  level: passes > 2 ? 1 : 2,
}));

let server: ModelServer;
test.beforeAll(async () => {
  const tried = new Map<string, number>();
  server = await startModelServer(({ model, prompt }) => {
    const task = Number(/\d+/.exec(prompt)?.[0]);
    const trial = tried.get(`${model} ${task}`) ?? 0;
    tried.set(`${model} ${task}`, trial + 1);
    return trial < PASSES[task]! ? `${task}` : '-1';
  });
});
test.afterAll(() => server.stop());

async function run(user: TestUser, environment: string, rest: object) {
  const { id } = await user.api(createRun, { body: { environment, model: user.name, baseUrl: server.url, ...rest } });
  return completed(user, id);
}

async function centreOf(locator: Locator) {
  const box = (await locator.boundingBox())!;
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

async function drag(page: Page, from: { x: number; y: number }, x: number) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(x, from.y, { steps: 4 });
  await page.mouse.up();
}

async function swipe(page: Page, from: { x: number; y: number }, x: number) {
  const device = await page.context().newCDPSession(page);
  await device.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [from] });
  await device.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x, y: from.y }] });
  await device.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

test('a band is dragged, frozen as a subset, run and pulled', async ({ page, user, signIn }) => {
  await user.cliJson(['push', writeEnvironment(sums({ name: 'banded' }, { 'data/test.jsonl': TASKS }))]);
  const ref = `${user.name}/banded`;
  const rows = page.getByRole('table', { name: 'Tasks' }).locator('tbody tr');
  const shown = rows.getByRole('link', { name: /^t\d$/ });
  await signIn(page, user);
  await visit(page, `/${ref}/tasks`);
  await expect(page.getByText('No model has been measured on this split')).toBeVisible();
  await expect(rows).toHaveCount(8);

  const { id: runId } = await run(user, ref, { trials: 4 });
  await visit(page, `/${ref}/tasks`);
  await expect(rows.first()).toContainText(/0\/4.*0\.0%0\.0–49\.0%/);
  await expect(page.getByRole('link', { name: 'Start an adaptive run' })).toHaveAttribute(
    'href',
    /adaptive=sweet-spot/,
  );
  await expect(page.getByRole('table', { name: 'Labels' }).locator('tbody tr')).toHaveText([/^1391\.7%/, /^2520\.0%/]);

  const chart = page.getByRole('figure', { name: 'Tasks by pass rate' });
  const [low, high] = [chart.getByRole('slider', { name: 'Lowest' }), chart.getByRole('slider', { name: 'Highest' })];
  const [start, end] = [await centreOf(low), await centreOf(high)];
  const at = (rate: number) => start.x + rate * (end.x - start.x);
  await page.mouse.move(at(0.25), start.y - 70);
  await expect(chart.getByRole('tooltip')).toContainText('Pass rate 25.0%Tasks2');

  await drag(page, start, at(0.15));
  await expect(shown).toHaveText(['t2', 't3', 't4', 't5', 't6', 't7']);
  await drag(page, end, at(0.6));
  await expect(shown).toHaveText(['t2', 't3', 't4']);
  await drag(page, { x: at(0.4), y: start.y }, at(0.65));
  await expect(shown).toHaveText(['t4', 't5']);
  await swipe(page, await centreOf(low), at(0.6));
  await expect(shown).toHaveText(['t5']);
  await high.press('End');
  await expect(shown).toHaveText(['t5', 't6', 't7']);
  await expect(page).toHaveURL(/band=0\.\d+%3A1$/);

  await page.mouse.click(at(0.25), start.y - 60);
  await expect(shown).toHaveText(['t2', 't3']);

  await chart.getByRole('radio', { name: 'Has signal 4' }).click();
  await expect(shown).toHaveText(['t2', 't3', 't4', 't5']);
  await page.getByLabel('Sort').selectOption('easiest');
  await expect(shown).toHaveText(['t5', 't4', 't2', 't3']);
  await page.getByLabel('Group size').fill('4');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('group', { name: 'Groups that give a gradient' })).toContainText('50.0%Counted');
  await page.getByLabel('Band to').fill('50');
  await page.keyboard.press('Enter');
  await expect(shown).toHaveText(['t4', 't2', 't3', 't0', 't1']);
  await chart.getByRole('radio', { name: 'Sweet spot 3' }).click();
  await expect(shown).toHaveText(['t4', 't2', 't3']);
  await expect(page.getByRole('link', { name: 'Read a pass of t4' })).toHaveAttribute(
    'href',
    new RegExp(`^/rollouts/${runId}-4-`),
  );
  await expectSound(page);

  await page.getByRole('button', { name: 'Freeze as subset' }).click();
  await page.getByLabel('Name', { exact: true }).fill('sweet');
  await page.getByRole('button', { name: 'Freeze', exact: true }).click();
  await page.waitForURL(/\/subsets\/\w+$/);
  const id = page.url().split('/').at(-1)!;
  await expect(shown).toHaveText(['t2', 't3', 't4']);
  await expect(page.getByRole('link', { name: 'Run this subset' })).toHaveAttribute('href', new RegExp(`subset=${id}`));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'JSONL' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8').match(/"id":"t\d"/g)).toEqual([
    '"id":"t2"',
    '"id":"t3"',
    '"id":"t4"',
  ]);
  await expectSound(page);

  expect(await run(user, ref, { subset: id, model: `${user.name}-next` })).toMatchObject({
    subsetId: id,
    tasks: 3,
    passRate: 1,
  });
  const dir = join(scratchFolder(), 'sweet');
  await user.cliJson(['subsets', 'pull', id, dir]);
  expect(await user.cliJson(['validate', dir])).toMatchObject({ splits: [{ name: 'test', tasks: 3 }] });
  expect(await user.cliJson(['subsets', 'show', id])).toEqual(await user.api(getSubset, { params: { id } }));

  await visit(page, `/?model=${user.name}`);
  await page.getByRole('link', { name: '3 of 8 measured tasks in the band 10–70%' }).click();
  await expect(page.getByRole('table', { name: 'Subsets' })).toContainText('sweet');
  await expect(shown).toHaveText(['t2', 't3', 't4']);
  await visit(page, `/${ref}/tasks?band=7:1`);
  await expect(page.getByRole('main').getByRole('alert')).toContainText('Write low:high');
  await expect(rows).toHaveCount(8);
});

test('the CLI measures, filters and freezes', async ({ user }) => {
  await user.cliJson(['push', writeEnvironment(sums({ name: 'banded' }, { 'data/test.jsonl': TASKS }))]);
  const ref = `${user.name}/banded`;
  const { id } = await run(user, ref, { trials: 4 });
  const sweet = [2, 3, 4].map((n) => ({ id: `t${n}`, prompt: `Say ${n}`, answer: `${n}` }));

  expect(await user.cliJson(['tasks', ref, '--run', id, '--band', '0.1:0.7'])).toMatchObject({ tasks: sweet });
  expect(await user.cliJson(['bands', ref])).toEqual(
    await user.api(getBands, { params: { owner: user.name, name: 'banded' } }),
  );
  expect((await user.cli(['bands', ref, '--group', '4'])).stdout).toMatch(/^Groups of 4 +50\.0% give a gradient/m);
  expect((await user.cli(['list', '--model', user.name, '--band', 'has-signal'])).stdout).toMatch(
    /banded@1\.0\.0 +8 +4 in test/,
  );

  const subset = await user.cliJson(['subsets', 'create', ref, 'sweet', '--setup', user.name, '--band', 'sweet-spot']);
  expect(await user.cliJson(['subsets', 'list', ref])).toMatchObject({ subsets: [subset] });
  expect(await user.cliJson(['tasks', ref, '--subset', subset.id])).toMatchObject({ tasks: sweet });
});
