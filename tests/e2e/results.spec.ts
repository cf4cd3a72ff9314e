import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listRuns } from '@/lib/core/api/runs';
import { scratchFolder } from '../support/environments';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';

const ROWS = 'model,name,reward\nsmall,=a,0\nsmall,b,1\nlarge,=a,1\nlarge,b,1\n';

test('a file is mended, previewed and imported on the page', async ({ page, user, signIn }) => {
  await signIn(page, user);
  await visit(page, '/import');
  await page
    .getByLabel('File of results')
    .setInputFiles({ name: 'My Bench.csv', mimeType: 'text/csv', buffer: Buffer.from(ROWS) });
  await expect(page.getByLabel('Environment', { exact: true })).toHaveValue(`${user.name}/my-bench`);
  await expect(page.getByRole('main').getByRole('alert')).toContainText('No column is known to hold the task.');

  await page.getByLabel('Columns').fill('task=name');
  await page.getByRole('button', { name: 'Preview' }).click();
  await expect(page.getByRole('row', { name: /small/ })).toContainText('50.0%');
  expect((await user.api(listRuns, { query: { owner: user.name } })).runs).toEqual([]);
  await expectSound(page);

  await page.getByRole('button', { name: 'Import 2 runs' }).click();
  await page.waitForURL(/my-bench\/leaderboard/);
  await expect(page.getByRole('row', { name: /large Upload/ })).toContainText('100.0%');
});

test('results go in, out and away with the CLI', async ({ user }) => {
  const env = `${user.name}/bench`;
  const { runs } = await user.cliJson(['results', 'import', '-', '--env', env, '--map', 'task=name'], { stdin: ROWS });
  expect(runs).toMatchObject([{ model: 'large' }, { model: 'small', passRate: 0.5 }]);

  const exported = async (...args: string[]) => (await user.cli(['results', 'export', ...args])).stdout;
  expect(await exported('run', runs[1].id)).toContain("small,'=a,1,0,false");
  expect(await exported('compare', runs[0].id, runs[1].id)).toContain("'=a,won,1");
  expect(await exported('leaderboard', env)).toContain('1,large,upload');
  expect(await exported('runs', '--env', env, '--model', 'small')).not.toContain('large');
  const file = join(scratchFolder(), 'tasks.jsonl');
  await exported('tasks', env, '--output', file);
  expect(readFileSync(file, 'utf8')).toContain('{"id":"=a"');

  await user.cliJson(['results', 'delete', runs[0].id]);
  expect(await exported('runs', '--env', env)).toMatch(/^run_id,.*\r\n\w+,small,.*\r\n$/);
});

test('a run is exported and deleted from its page', async ({ page, user, signIn }) => {
  const args = ['results', 'import', '-', '--env', `${user.name}/bench`, '--map', 'task=name', '--model', 'small'];
  const { runs } = await user.cliJson(args, { stdin: ROWS });
  await signIn(page, user);
  await visit(page, `/runs/${runs[0].id}`);
  await page.getByRole('button', { name: 'Export' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: 'Rollouts as CSV' }).click();
  expect(readFileSync(await (await download).path(), 'utf8')).toMatch(/^\uFEFFmodel,task_id,trial,reward/);

  await page.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.waitForURL((url) => url.pathname === '/');
  expect((await user.api(listRuns, { query: { owner: user.name } })).runs).toEqual([]);
});
