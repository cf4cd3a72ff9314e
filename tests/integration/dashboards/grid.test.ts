import { beforeAll, expect, test } from 'vitest';
import type { GridFilter } from '@/lib/core/api/dashboards';
import type { UserCaller } from '@/lib/core/caller';
import { rolloutId } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { getGrid, getPreviews } from '@/lib/services/dashboards/grid';
import { useDatabase } from '../../support/database';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { publishTasks } from './support';

useDatabase();

let owner: UserCaller;
let ref: string;
let mixed: string;

beforeAll(async () => {
  owner = await createUser();
  ref = await publishTasks(owner, 'six', 6);
  mixed = await storeRun(owner, ref, { rewards: [[1, 1, 1, 0], [null, null], [], [0, 0.5], [1, 0, null], [1]] });
});

const ids = async (filter: GridFilter) => (await getGrid(owner, mixed, filter)).tasks.map(([, id]) => id).join(' ');

test('gives a letter a trial, however many trials each task has', async () => {
  expect(await getGrid(owner, mixed)).toEqual({
    total: 5,
    matches: 12,
    offset: 0,
    trials: 4,
    nextCursor: null,
    tasks: [
      [0, 't0', 'PPPF'],
      [1, 't1', 'EE'],
      [3, 't3', 'FH'],
      [4, 't4', 'PFE'],
      [5, 't5', 'P'],
    ],
  });
});

test('keeps each of 256 trials in its place, around a gap and unfinished ones', async () => {
  const statuses = ['pending', 'queued', 'running'] as const;
  const id = await storeRun(owner, ref, {
    rewards: [Array.from({ length: 256 }, (_, index) => (index === 99 ? 1 : 0))],
    rollout: (_, trial) => (trial <= 3 ? { status: statuses[trial - 1], reward: null, passed: null } : {}),
  });
  await db().rollout.delete({ where: { id: rolloutId(id, 0, 4) } });
  expect((await getGrid(owner, id)).tasks[0]?.[2]).toBe(`WWR.${'F'.repeat(95)}P${'F'.repeat(156)}`);
});

test('a filter of rollouts keeps their whole tasks, with the other trials in lower case', async () => {
  expect(await getGrid(owner, mixed, { outcome: 'errored' })).toMatchObject({
    matches: 3,
    tasks: [
      [1, 't1', 'EE'],
      [4, 't4', 'pfE'],
    ],
  });
  expect(await ids({ outcome: 'errored', solved: 'sometimes' })).toBe('t4');
  expect(await getGrid(owner, mixed, { outcome: 'refused' })).toMatchObject({ total: 0, matches: 0, tasks: [] });
});

test('finds tasks by how often they are solved, and by text that stays text', async () => {
  expect(await ids({ solved: 'always' })).toBe('t5');
  expect(await ids({ solved: 'ever' })).toBe('t0 t4 t5');
  expect(await ids({ solved: 'never' })).toBe('t3');
  expect(await ids({ solved: 'unscored' })).toBe('t1');
  expect(await ids({ task: 't4' })).toBe('t4');
  expect(await ids({ q: 'SAY 3' })).toBe('t3');
  for (const q of ['%', '_', '\0', '\ud800']) expect(await ids({ q })).toBe('');
});

test('sorts a task with nothing scored last, whichever way', async () => {
  expect(await ids({ sort: 'hardest' })).toBe('t3 t4 t0 t5 t1');
  expect(await ids({ sort: 'easiest' })).toBe('t5 t0 t4 t3 t1');
  expect(await ids({ sort: 'brittle' })).toBe('t4 t0 t3 t5 t1');
  expect(await ids({ sort: 'errors' })).toBe('t1 t4 t0 t3 t5');
});

test('pages, and refuses a cursor that is not its own', async () => {
  expect(await getGrid(owner, mixed, { limit: 3 })).toMatchObject({ total: 5, nextCursor: '3' });
  expect(await ids({ cursor: '3' })).toBe('t4 t5');
  for (const cursor of ['5', '-1', 'x']) await expect(ids({ cursor })).rejects.toThrow('not a cursor');
});

test('gives the prompts that are asked for', async () => {
  expect(await getPreviews(owner, mixed, [3, 5, 99])).toEqual({ previews: { 3: 'Say 3', 5: 'Say 5' } });
});
