import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';

const solve = (prompt) => `${2 * Number(/\d+/.exec(prompt)![0])}`;

test('a transcript shows the verdict, folds long output, and sets a pass beside a failure', async ({ page, user }) => {
  const { ref } = await user.cliJson(['push', writeEnvironment(sums({ harness: { tools: [{ type: 'shell' }] } }))]);
  const model = await startModelServer(({ messages, prompt, body }) => {
    if (messages.length === 1) {
      return {
        reasoning: 'Let me count first.',
        toolCalls: [{ id: 'c', name: 'bash', arguments: { command: 'seq 1001 1200' } }],
      };
    }
    return `<img src=x onerror="document.title='ran'"> The answer is ${body.seed === 1 ? solve(prompt) : 99}.`;
  });
  const run = await user
    .cliJson(['eval', ref, '--model', 'counter', '--base-url', model.url, '--trials', '2', '--seed', '1', '--wait'])
    .finally(model.stop);

  await visit(page, `/rollouts/${run.id}-0-2`);
  await expect(page.getByRole('heading', { name: 'Failed' })).toBeVisible();
  await expect(page.getByRole('definition')).toHaveText(['99', '2']);
  await expect(page.getByText('<img src=x onerror=')).toBeVisible();
  await page.getByText('Thinking').click();
  await expect(page.getByText('Let me count first.')).toBeVisible();

  const output = page.locator('#m3');
  await expect(output).toContainText('1200');
  await expect(output).not.toContainText('1100');
  await output.getByRole('button', { name: /more characters/ }).click();
  await expect(output).toContainText('1100');
  await page.getByRole('link', { name: 'Link to message 3' }).click();
  await expect(page).toHaveURL(/#m3$/);
  await expectSound(page);

  await page.getByRole('link', { name: 'Set beside a pass' }).click();
  await expect(page.getByRole('heading', { name: /Passed|Failed/ })).toHaveText(['Failed', 'Passed']);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Trial 1 Passed' }).click();
  await expect(page).toHaveURL(new RegExp(`${run.id}-0-1$`));
  await page.getByRole('link', { name: 'Next task' }).click();
  await expect(page.getByRole('heading', { name: 'Task t2' })).toBeVisible();
});

test('two runs are compared on the page and gated in the CLI', async ({ page, user }) => {
  const rows = Array.from({ length: 12 }, (_, n) => ({ id: `t${n}`, question: `What is ${n} + ${n}?`, answer: 2 * n }));
  const { ref } = await user.cliJson(['push', writeEnvironment(sums({}, { 'data/test.jsonl': rows }))]);
  const model = await startModelServer(({ model, prompt }) => {
    if (model === 'refused') return { status: 401, body: {} };
    return model === 'strong' || Number(solve(prompt)) < 6 ? solve(prompt) : '-1';
  });
  const evaluate = (name) => user.cli(['eval', ref, '--model', name, '--base-url', model.url, '--wait', '--json']);
  const results = await Promise.all(['strong', 'weak', 'refused'].map(evaluate)).finally(model.stop);
  expect(results.map(({ code }) => code)).toEqual([0, 0, 1]);
  const [strong, weak] = results.map(({ stdout }) => JSON.parse(stdout).id);

  const gate = (a, b) => user.cli(['compare', a, b, '--fail-if-worse']);
  expect(await gate(strong, weak)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('A is better than B by 75.0 points'),
  });
  expect(await gate(weak, strong)).toMatchObject({ code: 1, stderr: expect.stringContaining('A is worse than B') });

  const baseline = await user.cliJson(['eval', ref, '--baseline', 'nothing', '--wait']);
  await visit(page, `/compare?a=${strong}`);
  await expect(page.getByLabel('Run B').locator(`[value="${baseline.id}"]`)).toContainText(
    `Do nothing (baseline) · 0.0% · ${ref} · test`,
  );
  await page.getByLabel('Run B').selectOption(weak);
  await expect(page.getByText('A is better than B by 75.0 points, over 12 shared tasks.')).toBeVisible();
  // The chart's tooltip holds it too, once the chart has been drawn.
  await expect(page.getByText('0.00391').first()).toBeVisible();
  await expectSound(page);
  await page.getByRole('link', { name: 't3', exact: true }).click();
  await expect(page.getByRole('heading', { name: /Passed|Failed/ })).toHaveText(['Passed', 'Failed']);
});
