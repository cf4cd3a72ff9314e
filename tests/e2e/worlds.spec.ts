import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { expectSound, visit } from './checks';
import { expect, signIn, test } from './fixtures';

const tools = [
  { type: 'shell' },
  { type: 'user' },
  {
    type: 'world',
    callTakes: '1m',
    events: [{ name: 'bell', at: '10m', notify: 'The bell rings.' }],
    faults: [{ kind: 'timeout', calls: [1] }],
  },
];
const rows = [11, 12, 13].map((n, at) => ({
  id: `t${at}`,
  question: `Double my number (${'abc'[at]}).`,
  answer: 2 * n,
  user: { facts: [{ name: 'the number', cues: ['number'], say: `Take #${n}.` }] },
}));

test('a transcript shows the user, the clock and faults, and the dashboard the specification gap', async ({
  page,
  user,
}) => {
  await signIn(page, user);
  const folder = writeEnvironment(sums({ harness: { tools } }, { 'data/test.jsonl': rows }));
  const { ref } = await user.cliJson(['push', folder]);
  const model = await startModelServer(({ messages }) => {
    const all = messages.map(({ content }) => content).join('\n');
    const [, told] = /#(\d+)/.exec(all) ?? [];
    if (!told) return all.includes('(a)') ? 'Which number? Is it raining?' : '0';
    const result = messages.findLast(({ role }) => role === 'tool')?.content ?? 'timed out';
    const command = `echo $((2 * ${told}))`;
    return result.includes('timed out') ? { toolCalls: [{ id: 'c', name: 'bash', arguments: { command } }] } : result;
  });
  const evaluate = (...flags: string[]) =>
    user.cliJson(['eval', ref, '--model', 'asker', '--base-url', model.url, '--wait', ...flags]);
  const gap = page.getByRole('region', { name: 'Specification gap' });
  try {
    const vague = await evaluate();
    await visit(page, `/rollouts/${vague.id}-0-1`);
    await expect(page.getByText('Asked for: the number.')).toBeVisible();
    await expect(page.getByText('Needless question: “Is it raining?”')).toBeVisible();
    await expect(page.locator('#m6')).toContainText(/Injected timeout.*09:01:30/);
    await expect(page.locator('#m10')).toContainText(/World.*09:10:00.*The bell rings/);
    await expectSound(page);

    await visit(page, `/runs/${vague.id}`);
    await gap.getByRole('link', { name: 'Run it with the full specification' }).click();
    await expect(page.getByLabel('Give the full specification up front')).toBeChecked();
    await evaluate('--full-spec');
    await visit(page, `/runs/${vague.id}`);
  } finally {
    await model.stop();
  }
  await expect(gap).toContainText(/\+66\.7.*95%: .* to .*100\.0%.*33\.3%/);
  await expectSound(page);
  await page.getByRole('region', { name: 'Injected faults' }).getByRole('link', { name: '100.0%' }).click();
  await expect(page).toHaveURL(/faults=some/);
  await expect(page.getByText('An injected fault')).toBeVisible();
});
