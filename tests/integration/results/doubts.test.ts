import { beforeAll, expect, test } from 'vitest';
import type { UserCaller } from '@/lib/core/caller';
import { getGrid } from '@/lib/services/dashboards/grid';
import { useDatabase } from '../../support/database';
import { createUser } from '../../support/users';
import { csv, upload } from './support';

useDatabase();

let ada: UserCaller;

beforeAll(async () => {
  ada = await createUser({ name: 'ada' });
  await upload(ada, 'ada/known', csv('m,a,1'));
});

const preview = (header: string, rows: string, query = {}, ref = 'ada/new') =>
  upload(ada, ref, csv(rows, header), { model: 'n', dryRun: 'true', ...query });

test.each([
  ['task,score,passed', 'a,0.9,true b,1,false c,1,true d,0,', "For 2 trials the file's own verdict differs"],
  ['task,reward', 'a,0.9 b,0.2', 'No trial passes: the highest reward is 0.9'],
  ['task,reward', 'a,90 b,5', 'Some rewards are above 1'],
  ['split,task,reward', 'train,1,1 test,1,0', 'rows differ in "split"'],
  ['task,prompt,reward', 'add,1+1,1 add,2+2,0', 'the same task but different prompts'],
  ['task,reward', 'a,1 b,0 Average,0.5', '"Average" counts as a task'],
  ['task,reward,error', 'a,0,RateLimitError b,1,', 'both an error in "error" and a reward of 0'],
])('%s as %s comes with a warning', async (header, rows, message) => {
  expect((await preview(header, rows)).warnings).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test('percentages without their sign are doubted in an environment that exists, too', async () => {
  const { warnings } = await preview('task,reward', 'a,5', {}, 'ada/known');
  expect(warnings).toMatchObject([{ message: 'Some rewards are above 1, and any of 1 or more passes.' }]);
});

test('columns that agree with the rest raise no doubt', async () => {
  const header = 'task,question_id,split,prompt,score,passed,error';
  const report = await preview(header, 'a,1,test,Hi,0.9,true, a,1,test,Hi,0,false,None', { pass: '0.5' });
  expect(report).toMatchObject({ warnings: [], models: [{ tasks: 1, passRate: 0.5 }] });
});

test('a map settles which column is the task', async () => {
  const mapped = (map: string) => preview('task,doc_id,reward', 'gsm8k,0,1 gsm8k,1,0', { map });
  expect([(await mapped('task=doc_id')).tasks, (await mapped('task=task')).tasks]).toEqual([2, 1]);
});

test('a percentage that equals the threshold passes', async () => {
  expect((await preview('task,reward', 'a,33.9%', { pass: '0.339' })).models[0].passRate).toBe(1);
});

test('the smallest reward there is can be sorted by', async () => {
  const { runs } = await upload(ada, 'ada/tiny', csv('m,a,0.5 m,b,5e-324 m,b,0'));
  expect((await getGrid(ada, runs[0].id, { sort: 'hardest' })).tasks.map(([, id]) => id)).toEqual(['b', 'a']);
});
