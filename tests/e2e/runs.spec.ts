import { randomBytes } from 'node:crypto';
import type { Locator, Page } from '@playwright/test';
import { createModel } from '@/lib/core/api/models';
import { createRun, type RunRequestInput } from '@/lib/core/api/runs';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelHandler, type ModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { completed, expect, test, type TestUser } from './fixtures';
import { field, press, region } from './locators';

let server: ModelServer;
let answer: ModelHandler;

const taskOf = (prompt: string) => Number(/\d+/.exec(prompt)?.[0]);
const rightly: ModelHandler = ({ prompt }) => `${taskOf(prompt)}`;

test.beforeEach(async () => {
  answer = rightly;
  server = await startModelServer((call) => answer(call));
});
test.afterEach(() => server.stop());

const status = (page: Page) => page.getByRole('status', { name: 'Status' });
const cell = (page: Page, task: string, trial: number) =>
  page
    .getByRole('row', { name: new RegExp(`^${task}\\b`) })
    .getByRole('link', { name: new RegExp(`^Trial ${trial} `) });

function tasks(count: number) {
  return Array.from({ length: count }, (_, n) => ({
    id: `t${n}`,
    question: `Say ${n}`,
    answer: `${n}`,
    parity: n % 2 ? 'odd' : 'even',
  }));
}

async function publish(user: TestUser, count: number, manifest = {}, files = {}) {
  await user.cliJson(['push', writeEnvironment(sums(manifest, { 'data/test.jsonl': tasks(count), ...files }))]);
  return `${user.name}/sums`;
}

async function launch(user: TestUser, environment: string, rest: Partial<RunRequestInput> = {}) {
  const agent = rest.baseline ? {} : { model: 'tiny', baseUrl: server.url };
  return (await user.api(createRun, { body: { environment, ...agent, ...rest } })).id;
}

test('a newcomer signs up, adds a model, launches a run, opens a transcript and reads the leaderboard', async ({
  page,
  user,
}) => {
  const ref = await publish(user, 4);
  answer = ({ prompt }) => `I make it ${taskOf(prompt) === 3 ? 99 : taskOf(prompt)}`;

  await visit(page, '/signup');
  await field(page, 'Username').fill(`new-${randomBytes(5).toString('hex')}`);
  await field(page, 'Password').fill(randomBytes(12).toString('hex'));
  await press(page, 'Create account');
  await page.waitForURL((url) => url.pathname !== '/signup');

  await visit(page, `/runs/new?q=${user.name}`);
  await page.getByRole('link', { name: ref }).click();
  await expect(page.getByRole('button', { name: 'Start run' })).toBeDisabled();
  await press(page, 'Add a model');
  const dialog = page.getByRole('dialog');
  await field(dialog, 'Provider').selectOption('Other, OpenAI-compatible');
  await field(dialog, 'Base URL').fill(server.url);
  await field(dialog, 'Model').fill('tiny');
  await field(dialog, 'Input price').fill('1000');
  await field(dialog, 'Output price').fill('2000');
  await press(dialog, 'Save model');
  await expect(dialog).toBeHidden();

  await field(page, 'Trials').fill('2');
  await expect(region(page, 'Estimate')).toContainText(/Rollouts8Costabout \$8\.\d\dLeaderboardWill rank/);
  await expectSound(page);
  await press(page, 'Start run');

  await expect(status(page)).toHaveText('Completed');
  await expect(page.getByRole('main')).toContainText(/Score75\.0%.*8 of 8 scored.*Cost\$0\.16/);
  await expect(cell(page, 't3', 2)).toHaveAccessibleName('Trial 2 failed');
  await cell(page, 't3', 2).click();
  await expect(page).toHaveURL(/\/rollouts\/\w+-3-2$/);
  await expect(page.getByRole('main')).toContainText('I make it 99');

  await page.goBack();
  await page.getByRole('link', { name: 'Leaderboard' }).click();
  await expect(page.getByRole('table', { name: 'Leaderboard' }).getByRole('row', { name: /tiny/ })).toContainText(
    '75.0%',
  );
});

test('a baseline needs no key, is labelled, and can be made private and repeated', async ({
  page,
  user,
  signIn,
  request,
}) => {
  const ref = await publish(user, 6);
  await signIn(page, user);
  await visit(page, `/runs/new?env=${ref}`);
  await page.getByRole('radio', { name: 'A baseline (no key)' }).click();
  await page.getByLabel('Do nothing').check();
  await field(page, 'Trials').fill('257');
  await expect(region(page, 'Estimate').getByRole('alert')).toContainText('256');
  await expect(page.getByRole('button', { name: 'Start run' })).toBeDisabled();
  await field(page, 'Trials').fill('1');
  await page.getByLabel('Only a random sample').check();
  await field(page, 'Tasks in the sample').fill('3');
  await expect(region(page, 'Estimate')).toContainText(/Rollouts3.*Will not rank/);
  await press(page, 'Start run');

  await expect(status(page)).toHaveText('Completed');
  await expect(page.getByRole('main')).toContainText(/a baseline, not a model.*Score0\.0%.*3 of 3 scored/);
  await press(page, 'More');
  await page.getByRole('menuitem', { name: 'Make private' }).click();
  await expect(region(page, 'Setup')).toContainText('Private');
  expect((await request.get(page.url())).status()).toBe(404);

  await press(page, 'More');
  await page.getByRole('menuitem', { name: 'Run again' }).click();
  await expect(page.getByLabel('Do nothing')).toBeChecked();
  await expect(field(page, 'Tasks in the sample')).toHaveValue('3');

  await visit(page, `/${ref}/runs`);
  await expect(page.getByRole('row', { name: /Do nothing/ })).toContainText(/Baseline.*Private/);
  await visit(page, `/runs?owner=${user.name}`);
  await expect(page.getByRole('table', { name: 'Runs' }).getByRole('row')).toHaveCount(2);
  await expectSound(page);
  await page.getByRole('link', { name: 'Paused' }).click();
  await expect(page.getByRole('main')).toContainText('No run matches');
});

test('a rubric with a judge asks for one, and adaptive profiling says that it will not rank', async ({
  page,
  user,
  signIn,
}) => {
  const scoring = { rubric: [{ name: 'clear', type: 'judge', criteria: 'It is clear.', model: 'wise' }] };
  const ref = await publish(user, 2, { scoring });
  await user.api(createModel, { body: { model: 'tiny', baseUrl: server.url } });
  await signIn(page, user);
  await visit(page, `/runs/new?env=${ref}`);
  const estimate = region(page, 'Estimate');
  await expect(estimate).toContainText('Choose a judge.');
  await field(page, 'Judge').selectOption('tiny');
  await expect(estimate).toContainText(/Costunknown.*Will not rank.*another judge/);

  await page.getByLabel('Adaptive profiling').check();
  await expect(estimate).toContainText('Rolloutsup to 64');
  await field(page, 'Band').fill('hard');
  await expect(field(page, 'Band')).toHaveAccessibleDescription(/This is not a band/);
  await field(page, 'Band').fill('0.2:0.6');
  await field(page, 'Most trials').fill('4');
  await press(page, 'Start run');
  await expect(region(page, 'Setup')).toContainText(/Judgetiny at .*Adaptive band20–60%/);
});

test('a run is watched live, cancelled and resumed', async ({ page, user, signIn }) => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  answer = async (call) => {
    if (taskOf(call.prompt) > 0) await held;
    return rightly(call);
  };
  const id = await launch(user, await publish(user, 3), { concurrency: 1 });
  await signIn(page, user);
  await visit(page, `/runs/${id}`);
  await expect(cell(page, 't1', 1)).toHaveAccessibleName('Trial 1 running');
  await expect(page.getByRole('main')).toContainText(/1 of 3 scoredBounds 33\.3–100\.0%.*Costunknown/);

  await press(page, 'Cancel run');
  await expect(status(page)).toHaveText('Cancelled');
  await expect(cell(page, 't1', 1)).toHaveAccessibleName('Trial 1 pending');
  release();
  await press(page, 'Resume');
  await press(page.getByRole('dialog'), 'Resume run');
  await expect(status(page)).toHaveText('Completed');
  await expect(page.getByRole('link', { name: 'Trial 1 passed' })).toHaveCount(3);
  expect(server.requests.filter(({ prompt }) => taskOf(prompt) === 0)).toHaveLength(1);
});

test('a refused key and then the budget pause a run, which goes on once they are mended', async ({
  page,
  user,
  signIn,
}) => {
  answer = (call) =>
    call.headers.authorization === 'Bearer sk-right'
      ? rightly(call)
      : { status: 401, body: { error: { message: 'Unknown key.' } } };
  const price = { input: 0, output: 100_000 };
  await user.api(createModel, { body: { model: 'tiny', baseUrl: server.url, apiKey: 'sk-wrong', price } });
  const settings = { baseUrl: undefined, concurrency: 1, budgetUsd: 1.2, sampling: { maxTokens: 5 } };
  const id = await launch(user, await publish(user, 4), settings);
  await signIn(page, user);
  await visit(page, `/runs/${id}`);
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')];
  await expect(main).toContainText('Paused. The key was refused');
  await expect(main).toContainText('Nothing is scored yet');

  await press(page, 'Resume');
  await field(dialog, 'New API key').fill('sk-right');
  await press(dialog, 'Resume run');
  await expect(main).toContainText('Paused. The budget is reached');
  await expect(dialog).toBeHidden();

  await press(page, 'Resume');
  await field(dialog, 'Budget (USD)').fill('5');
  await press(dialog, 'Resume run');
  await expect(status(page)).toHaveText('Completed');
  await expect(main).toContainText(/Cost\$2\.00.*Budget \$5\.00/);
});

test('errors are grouped, lead to their rollouts and can be retried', async ({ page, user, signIn }) => {
  const overloaded = { status: 503, headers: { 'retry-after': '0' }, body: { error: { message: 'Overloaded.' } } };
  answer = (call) => (taskOf(call.prompt) === 1 ? overloaded : rightly(call));
  const id = await launch(user, await publish(user, 3), { trials: 2 });
  await signIn(page, user);
  await visit(page, `/runs/${id}`);
  await expect(status(page)).toHaveText('Completed with errors');
  await expect(region(page, 'Errors').getByRole('listitem')).toHaveText([/Provider.*Overloaded.*2 rollouts/s]);
  await region(page, 'Errors').getByRole('link').click();
  await expect(region(page, 'Tasks')).toContainText('2 rollouts in 1 of 3 tasks');
  await expectAccessible(page);

  answer = rightly;
  await press(page, 'Retry errors');
  await press(page.getByRole('dialog'), 'Retry');
  await expect(status(page)).toHaveText('Completed');
  await expect(region(page, 'Errors')).toBeHidden();
});

test('each figure of the dashboard leads to its rollouts, and the CLI gives the same', async ({ page, user }) => {
  const tries = new Map<number, number>();
  // t0 is always right, t1 every other time, t2 is cut off and t3 wrong.
  answer = ({ prompt }) => {
    const task = taskOf(prompt);
    tries.set(task, (tries.get(task) ?? 0) + 1);
    return [`0`, `${(tries.get(task) ?? 0) % 2}`, { content: 'Well', finishReason: 'length' }, '9'][task] ?? '';
  };
  const { id } = await completed(user, await launch(user, await publish(user, 4), { trials: 4 }));
  await visit(page, `/runs/${id}?outcome=nonsense&by=nothing`);
  await expect(page).toHaveURL(`/runs/${id}`);
  await expect(page.getByRole('main')).toContainText('pass@4 is 50.0%, and pass^4 is 25.0%.');
  await expect(page.getByRole('button', { name: 'Resume' })).toHaveCount(0);
  await expectSound(page);

  const leads: [Locator, string][] = [
    [page.getByRole('link', { name: /^Reply cut off/ }), '4 rollouts in 1 of 4 tasks'],
    [page.getByRole('link', { name: 'Reward 0: 10 rollouts' }), '10 rollouts in 3 of 4 tasks'],
    [page.getByRole('link', { name: 'Never solved: 2 tasks' }), '8 rollouts in 2 of 4 tasks'],
    [region(page, 'Brittle tasks').getByRole('link', { name: /^t1/ }), '4 rollouts in 1 of 4 tasks'],
    [region(page, 'Breakdown').getByRole('link', { name: 'odd' }), '8 rollouts in 2 of 4 tasks'],
  ];
  for (const [link, found] of leads) {
    await link.click();
    await expect(region(page, 'Tasks')).toContainText(found);
    await expect(page.getByRole('grid')).toBeInViewport();
  }

  expect(await user.cliJson(['dashboard', id, '--by', 'parity'])).toMatchObject({
    classes: { passed: 6, wrong: 6, truncated: 4 },
    breakdown: {
      groups: [
        { value: 'even', passRate: 0.5 },
        { value: 'odd', passRate: 0.25 },
      ],
    },
  });
  expect((await user.cli(['dashboard', id])).stdout).toMatch(/Interface friction +Reply cut off +4 +25\.0%/);
  expect((await user.cli(['grid', id, '--solved', 'always'])).stdout).toMatch(/0 +t0 +PPPP\n4 rollouts in 1 task\./);
});

test('a long grid renders only what is in view, works by keyboard and keeps its place', async ({ page, user }) => {
  const { id } = await completed(
    user,
    await launch(user, await publish(user, 150), { baseline: 'reference', trials: 2, concurrency: 64 }),
  );
  await visit(page, `/runs/${id}`);
  expect(await page.getByRole('grid').getByRole('row').count()).toBeLessThan(40);

  await cell(page, 't0', 1).focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowRight');
  await expect(cell(page, 't1', 2)).toBeFocused();
  // The rows after the first hundred arrive a moment after the page.
  await expect(async () => {
    await page.keyboard.press('Control+End');
    await expect(cell(page, 't149', 2)).toBeFocused({ timeout: 500 });
  }).toPass();
  await expect(page.getByRole('row', { name: /^t149/ })).toContainText('Say 149');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(`/rollouts/${id}-149-2`);
  await page.goBack();
  await expect(cell(page, 't149', 2)).toBeVisible();
});

test('a hidden split shows others its totals and none of its tasks', async ({ page, user }) => {
  const dataset = { splits: { test: { file: 'data/test.jsonl', hidden: true } } };
  const { id } = await completed(user, await launch(user, await publish(user, 3, { dataset }), { trials: 2 }));
  await visit(page, `/runs/${id}`);
  await expect(page.getByRole('main')).toContainText(/Score100\.0%.*The split test is hidden/);
  expect(await page.content()).not.toContain('Say 1');
});
