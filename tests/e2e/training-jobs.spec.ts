import { join } from 'node:path';
import { drawTrainingTasks, reportTrainingRewards } from '@/lib/core/api/training-jobs';
import { sums, writeEnvironment } from '../support/environments';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test('a trainer runs a job, and its page charts the steps and the evals', async ({ page, user, signIn }) => {
  const splits = { test: { file: 'data/test.jsonl' }, train: { file: 'train.jsonl' } };
  const train = Array.from({ length: 12 }, (_, n) => ({ id: `r${n}`, question: `What is ${n} + 10?`, answer: n + 10 }));
  const environment = `${user.name}/sums`;
  await user.cliJson(['push', writeEnvironment(sums({ dataset: { splits } }, { 'train.jsonl': train }))]);
  const { id } = await user.cliJson(['jobs', 'create', 'first-try', `${environment},split=train,weight=2`]);

  const scratch = writeEnvironment({
    'rewards.csv': '\uFEFFID,Rewards\r\n1-0-0,"[1, 0, 0.5, null]"\r\n',
    'eval.csv': 'task,reward\nt1,0.4\nt2,0.5\nt3,0.6\n',
  });
  expect((await user.cliJson(['jobs', 'draw', id, '--count', '1'])).groups).toMatchObject([{ id: '1-0-0' }]);
  expect(await user.cliJson(['jobs', 'report', id, join(scratch, 'rewards.csv')])).toMatchObject({ recorded: 1 });
  for (let step = 2; step <= 6; step++) {
    const drawn = await user.api(drawTrainingTasks, { params: { id }, body: { count: 4 } });
    const groups = drawn.groups.map((group) => ({
      id: group.id,
      rewards: group.task.id === 'r3' ? [1, 1, 1, 1] : [1, 0, 0, Number(step > 3)],
    }));
    await user.api(reportTrainingRewards, { params: { id }, body: { groups } });
  }
  const upload = ['results', 'import', join(scratch, 'eval.csv'), '--env', environment, '--model', 'checkpoint-6'];
  const { runs } = await user.cliJson(upload);

  await signIn(page, user);
  await visit(page, `/${environment}/train`);
  await page.getByRole('link', { name: 'first-try' }).click();
  await page.getByLabel('Run id').fill(runs[0].id);
  await page.getByRole('button', { name: 'Add eval' }).click();
  await expect(page.getByRole('row', { name: 'checkpoint-6' })).toContainText('0.500 (0.252 to 0.748)');
  await expect(page.getByRole('figure', { name: 'Held-out reward' }).locator('.recharts-errorBar')).toHaveCount(1);
  await expect(page.getByRole('figure', { name: 'Useful groups' }).locator('.recharts-line-dot')).toHaveCount(6);
  await page.getByRole('link', { name: '1 mastered' }).click();
  await expect(page.getByRole('row', { name: 'Mastered 100.0%' })).toContainText('r3');
  await expectSound(page);

  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByRole('button', { name: 'Delete job' }).click();
  await expect(page.getByRole('region', { name: 'Training jobs' })).not.toContainText('first-try');
});
