import { createRun } from '@/lib/core/api/runs';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer, type ModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { completed, expect, test } from './fixtures';

const PROPOSALS: Record<string, object> = {
  1: { question: 'Ann has 20 pens and buys 31 more. How many has she?', answer: 51 },
  2: { question: 'A jar of 40 beans gains another 17. Count them.', answer: 57 },
  3: { question: 'Two crates hold 21 and 22 plums. Sum them.', answer: 44 },
};

let server: ModelServer;
test.beforeAll(async () => {
  const tried = new Map<string, number>();
  server = await startModelServer(({ model, prompt, messages }) => {
    const [a = 0, b = 0] = (prompt.match(/\d+/g) ?? []).map(Number);
    if (messages.length > 1) return JSON.stringify(PROPOSALS[/What is (\d)/.exec(prompt)![1]!]);
    const tries = (tried.get(model + prompt) ?? 0) + 1;
    tried.set(model + prompt, tries);
    return `${model === 'student' && tries % 2 === 0 ? -1 : a + b}`;
  });
});
test.afterAll(() => server.stop());

test('an author grows tasks from the band panel, reads why one was stopped, and accepts another', async ({
  page,
  user,
  signIn,
}) => {
  await user.cliJson(['push', writeEnvironment(sums())]);
  const ref = `${user.name}/sums`;
  const { id } = await user.api(createRun, {
    body: { environment: ref, model: 'student', baseUrl: server.url, trials: 2 },
  });
  await completed(user, id);

  await signIn(page, user);
  await visit(page, `/${user.name}/sums/tasks`);
  await page.getByRole('region', { name: 'Difficulty' }).getByRole('link', { name: 'Grow' }).click();
  const proposer = page.getByRole('group', { name: 'The proposer' });
  await proposer.getByLabel('Proposer', { exact: true }).fill('author');
  await proposer.getByLabel('Base URL').fill(server.url);
  await page.getByLabel('Variants').fill('3');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Start growing' }).click();

  await expect(page.getByText('Completed', { exact: true })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Rejected' })).toContainText(
    /Stopped at agreement.*The others gave: 43/,
  );
  await expectSound(page);
  const { growths } = await user.cliJson(['grow', 'list', ref]);
  expect(growths).toMatchObject([{ variants: { passed: 2, rejected: { agreement: 1 } } }]);
  await page.getByLabel('Variant 2').uncheck();
  await page.getByRole('button', { name: 'Accept into a draft' }).click();
  await page.waitForURL(/\/publish\/\w+/);
  await visit(page, `/${ref}/grow?growth=${growths[0]!.id}`);
  await expect(page.getByRole('listitem').filter({ hasText: 'Accepted' })).toHaveText([/Variant 1/]);
});
