import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test('a trainer scores, rolls out groups and takes data from the Train tab', async ({ page, user }) => {
  const server = await startModelServer(({ body }) => (body.seed === 0 ? '2' : 'No idea'));
  const rows = ['{"task_id": "t1", "completion": "2"}', '{broken', '{"task_id": "t2", "completion": "5"}'];
  const scratch = writeEnvironment({ 'rows.jsonl': rows.join('\r\n') });
  const environment = `${user.name}/sums`;
  await user.cliJson(['push', writeEnvironment(sums())]);

  const scored = await user.cli(['rewards', environment, join(scratch, 'rows.jsonl'), '--json']);
  expect(JSON.parse(scored.stdout)).toMatchObject({ rewards: [1, null, 0], errored: 1 });

  const model = ['--model', 'policy', '--base-url', server.url, '--seed', '0'];
  const { groups } = await user.cliJson(['groups', environment, ...model, '--task', 't1', '--size', '2']);
  expect(groups).toMatchObject([{ zeroVariance: false, rollouts: [{ advantage: 0.5 }, { advantage: -0.5 }] }]);
  const run = await user.cliJson(['eval', environment, ...model, '--trials', '2', '--wait']);
  await server.stop();
  await user.cliJson(['export', 'sft', run.id, '-o', join(scratch, 'sft.jsonl')]);
  expect(JSON.parse(readFileSync(join(scratch, 'sft.jsonl'), 'utf8')).messages.at(-1).content).toBe('2');

  async function download(role: 'link' | 'menuitem', name: string) {
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole(role, { name }).click()]);
    return JSON.parse((await text(await file.createReadStream())).split('\n')[0]);
  }
  await visit(page, `/${environment}/train`);
  await expect(page.getByRole('region', { name: 'Score completions' })).toContainText(
    `${environment}/rewards?version=1.0.0`,
  );
  await expectSound(page);
  expect(await download('link', 'Pass and fail pairs')).toMatchObject({ rejected: [{ content: 'No idea' }] });
  await page.getByRole('button', { name: '3 tasks of test' }).click();
  expect(await download('menuitem', 'For TRL as JSONL')).toMatchObject({ task_id: 't1', answer: '2' });
});
