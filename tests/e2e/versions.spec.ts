import { createRun, getRun } from '@/lib/core/api/runs';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { completed, expect, test, type TestUser } from './fixtures';

const EXACT = { scoring: { rubric: [{ name: 'correct', type: 'exact' }] } };

let server: ModelServer;

// Right every time, but bare only on the first task, which is all that `exact` accepts.
test.beforeAll(async () => {
  server = await startModelServer(({ prompt }) => {
    const n = Number(/\d+/.exec(prompt)?.[0]);
    return n === 1 ? '2' : `It is ${2 * n}`;
  });
});
test.afterAll(() => server.stop());

async function publishAndRun(user: TestUser) {
  const { ref: environment } = await user.cliJson(['push', writeEnvironment(sums(EXACT))]);
  const { id } = await user.api(createRun, { body: { environment, model: 'wordy', baseUrl: server.url } });
  await completed(user, id);
  return id;
}

test("a fork mends the scorer and regrades the origin's run, with no call to the model", async ({
  page,
  user,
  newUser,
  signIn,
}) => {
  const author = await newUser();
  await publishAndRun(author);
  const calls = server.requests.length;

  await signIn(page, user);
  await visit(page, `/${author.name}/sums`);
  await page.getByRole('button', { name: /^Fork/ }).click();
  await page.getByRole('button', { name: 'Create fork' }).click();
  await page.getByRole('link', { name: 'Edit the fork' }).click();
  await page.getByRole('tab', { name: 'Scoring' }).click();
  await page.getByRole('group', { name: 'Scorer 1' }).getByLabel('Type', { exact: true }).selectOption('number');
  await page.getByRole('button', { name: 'Review and publish' }).click();
  await page.getByRole('main').getByRole('button', { name: 'Publish', exact: true }).click();
  await page.getByRole('link', { name: /See what changed/ }).click();
  await page.getByRole('link', { name: 'Compare with that version' }).click();

  const scoring = page.getByRole('region', { name: 'Scoring' });
  await expect(scoring.getByRole('deletion').filter({ hasText: 'exact' })).toBeVisible();
  await expect(scoring.getByRole('insertion').filter({ hasText: 'number' })).toBeVisible();
  await page.getByRole('button', { name: 'Regrade 1 run' }).click();
  await expect(page.getByRole('dialog')).toContainText('3 rollouts are graded again. No model is called.');
  await page.getByRole('dialog').getByRole('button', { name: 'Regrade' }).click();
  const row = page.getByRole('row', { name: /wordy/ });
  await expect(row.getByRole('cell')).toHaveText([/wordy/, '33.3%', '0.0', '+66.7', '100.0%', '2 flipped']);
  await expectSound(page);

  await row.getByRole('link', { name: '2 flipped' }).click();
  await expect(page.getByRole('table', { name: 'Flipped verdicts' }).getByRole('row')).toHaveText([
    /Task/,
    /t2.*Failed.*Passed/,
    /t3.*Failed.*Passed/,
  ]);
  await expectSound(page);

  await page.getByRole('link', { name: 't2, trial 1' }).click();
  await expect(page.getByText(`Regraded from a rollout on ${author.name}/sums@1.0.0, where it failed.`)).toBeVisible();
  await visit(page, `/${user.name}/sums/leaderboard`);
  await expect(page.getByRole('row', { name: /wordy/ })).toContainText(/100\.0%.*1 regraded/);
  expect(server.requests).toHaveLength(calls);
});

test('edited tasks are listed, results carry over, and only the missing task is run', async ({
  page,
  user,
  signIn,
}) => {
  await publishAndRun(user);
  const ref = `${user.name}/sums`;
  const rows = [
    { id: 't3', question: 'What is 3 + 3?', answer: 'It is 6' },
    { id: 't1', question: 'What is 1 + 1?', answer: '2' },
    { id: 't4', question: 'What is 4 + 4?', answer: '8' },
  ];
  await user.cliJson(['push', writeEnvironment(sums({ ...EXACT, version: '1.1.0' }, { 'data/test.jsonl': rows }))]);
  const calls = server.requests.length;
  expect((await user.cli(['diff', ref])).stdout).toContain('~ test/t3  (can be regraded)\n    answer: {+It is +}6');

  await signIn(page, user);
  await visit(page, `/${ref}/versions`);
  await page.getByRole('link', { name: 'Compare 1.1.0 with 1.0.0' }).click();
  await expect(page.getByRole('list', { name: 'Changed tasks' }).getByRole('listitem')).toHaveText([
    /Editedt3/,
    /Addedt4/,
    /Removedt2/,
  ]);
  await expectAccessible(page);
  await page
    .getByRole('row', { name: /lacks 1 task/ })
    .getByRole('link', { name: '100.0%' })
    .click();
  await page.getByRole('button', { name: 'Run 1 missing task' }).click();
  await page.getByRole('button', { name: 'Complete run' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();

  const id = page.url().replace(/.*\//, '');
  await expect.poll(async () => (await user.api(getRun, { params: { id } })).rollouts.scored).toBe(3);
  expect(server.requests.slice(calls).map(({ prompt }) => prompt)).toEqual(['What is 4 + 4?']);
  expect((await user.cliJson(['changes', id])).passRate).toMatchObject({
    taskMix: expect.closeTo(-1 / 6),
    grading: 0.5,
  });
  expect(await user.cliJson(['regrade', ref])).toMatchObject({
    runs: [],
    skipped: [{ reason: expect.stringContaining(id) }],
  });
});
