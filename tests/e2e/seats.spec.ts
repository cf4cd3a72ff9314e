import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';

const tools = [{ type: 'seats', seats: [{ name: 'north' }, { name: 'south' }], rounds: 1, model: 'house' }];

test("the board shows a match, and a transcript the other seat's side", async ({ page, user }) => {
  const rows = [{ id: 'only', question: 'What is 1 + 1?', answer: 2 }];
  const { ref } = await user.cliJson([
    'push',
    writeEnvironment(sums({ harness: { tools } }, { 'data/test.jsonl': rows })),
  ]);
  const { url, stop } = await startModelServer(({ model }) => (model === 'house' ? 'It is 3.' : 'It is 2.'));
  const cast = ['--cast', 'opponent=house', '--cast-base-url', url];
  const run = await user
    .cliJson(['eval', ref, '--model', 'guest', '--base-url', url, ...cast, '--trials', '2', '--wait'])
    .finally(stop);
  expect(await user.cliJson(['matches', ref])).toMatchObject({ matches: [{ model: 'guest', wins: 2 }] });

  await visit(page, `/${user.name}/sums/leaderboard`);
  const match = page.getByRole('row').filter({ hasText: 'as north' });
  await expect(match).toContainText(/guest.*house at 127.*2–0–0.*as north 1–0–0.*as south 1–0–0.*100\.0%/);
  await expectSound(page);

  await visit(page, `/rollouts/${run.id}-0-1`);
  await expect(page.getByText('The agent has the seat')).toBeVisible();
  await page.getByText(/^What \w+ saw and did$/).click();
  await expect(page.getByText('It is 3.', { exact: true }).last()).toBeVisible();
  await expectAccessible(page);
});
