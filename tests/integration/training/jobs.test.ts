import { expect, test } from 'vitest';
import type { JobRequestInput, ServedGroup } from '@/lib/core/api/training-jobs';
import { ANONYMOUS } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { quarantineTasks, releaseTasks } from '@/lib/services/audits/quarantine';
import { drawGroups } from '@/lib/services/curricula/draw';
import { addEval, removeEval } from '@/lib/services/curricula/evals';
import { listJobs, readJob } from '@/lib/services/curricula/find';
import { createJob, deleteJob } from '@/lib/services/curricula/jobs';
import { listJobTasks, readProgress } from '@/lib/services/curricula/progress';
import { reportRewards } from '@/lib/services/curricula/report';
import { listTasks } from '@/lib/services/registry/tasks';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums } from '../../support/environments';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { useServingWorker } from '../../support/serving-worker';

useDatabase();
useServingWorker();

const refused = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });
const idsOf = (groups: ServedGroup[]) => groups.map(({ task }) => task.id);

/** The tasks r1 to r3 are copies of the test split's. */
const FILES = sums(
  {
    dataset: {
      splits: {
        test: { file: 'data/test.jsonl' },
        train: { file: 'data/train.jsonl' },
        held: { file: 'data/held.jsonl', hidden: true },
      },
    },
  },
  {
    'data/train.jsonl': Array.from({ length: 43 }, (_, index) => {
      const n = index + 1;
      return { id: `r${n}`, question: `What is ${n} + ${n}?`, answer: `${2 * n}` };
    }),
    'data/held.jsonl': [{ id: 'h', question: 'What is 0 + 0?', answer: '0' }],
  },
);

async function started(request: Partial<JobRequestInput> = {}) {
  const user = await createUser();
  const environment = await publishEnvironment(user, FILES);
  const create = (more: Partial<JobRequestInput>) =>
    createJob(user, { name: 'job', sources: [{ environment }], ...more });
  const job = await create(request);
  const draw = async (count: number, step?: number, part?: number) =>
    (await drawGroups(user, job.id, { count, step, part })).groups;
  const report = (groups: ServedGroup[], rewardsOf: (group: ServedGroup) => (number | null)[]) =>
    reportRewards(user, job.id, { groups: groups.map((group) => ({ id: group.id, rewards: rewardsOf(group) })) });
  return { user, environment, job, create, draw, report };
}

test('a job serves the band, and never what is held out, hidden or quarantined', async () => {
  const { user, environment, job, create, draw, report } = await started();
  expect(job.sources).toMatchObject([{ split: 'train', heldOut: 'test', overlap: 3 }]);
  const quarantine = { split: 'train', tasks: ['r43'], reason: 'Wrong answer' };
  await quarantineTasks(user, parseRef(environment), quarantine);
  const all = await draw(39);
  expect(new Set(idsOf(all))).toEqual(new Set(Array.from({ length: 39 }, (_, index) => `r${index + 4}`)));

  const number = ({ task }: ServedGroup) => Number(task.id.slice(1));
  await report(all, (group) => (number(group) < 8 ? [1, 0, 0, 1] : number(group) < 20 ? [1, 1, 1, 1] : [0, 0, 0, 0]));
  expect(idsOf(await draw(4)).sort()).toEqual(['r4', 'r5', 'r6', 'r7']);
  const { points, sources } = await readProgress(user, job.id);
  expect(points).toMatchObject([{ step: 1, groups: 39, rollouts: 156, passRate: 56 / 156, meanReward: 56 / 156 }]);
  expect(points[0]?.usefulShare).toBeCloseTo(4 / 39);
  expect(sources[0]?.standings).toEqual({ unmeasured: 0, hard: 23, band: 4, easy: 0, mastered: 12 });
  const page = await listJobTasks(user, job.id, { source: 0, standing: 'band', limit: 3 });
  const rest = await listJobTasks(user, job.id, { source: 0, standing: 'band', limit: 3, cursor: page.nextCursor! });
  expect(rest).toMatchObject({ tasks: [{ id: 'r7', passRate: 0.5, scored: 4 }], nextCursor: null });

  await releaseTasks(user, parseRef(environment), quarantine);
  expect(idsOf(await draw(4))).toContain('r43');
  expect((await draw(10, 40)).filter(({ reason }) => reason === 'retest').length).toBeGreaterThan(0);

  const sourced = (...more: object[]) => create({ sources: more.map((one) => ({ environment, ...one })) });
  await expect(sourced({ split: 'held' })).rejects.toEqual(refused('hidden_split'));
  await expect(sourced({ heldOut: 'train' })).rejects.toEqual(refused('invalid_request', 'both trained on'));
  await expect(sourced({}, { split: 'test' })).rejects.toEqual(refused('invalid_request', 'also held out'));
  await expect(sourced({}, {})).rejects.toEqual(refused('invalid_request', 'twice'));
  await expect(sourced({ levels: [1, 2] })).rejects.toEqual(refused('invalid_request', 'no generator'));
  const borrowed = createJob(await createUser(), { name: 'job', sources: [{ environment, heldOut: 'held' }] });
  await expect(borrowed).rejects.toEqual(refused('hidden_split'));
});

test("a public job's list of tasks does not tell which of them a hidden split has", async () => {
  const user = await createUser();
  const shared = [{ id: 'h', question: 'What is 5 + 5?', answer: '10' }];
  const environment = await publishEnvironment(user, { ...FILES, 'data/held.jsonl': shared });
  const list = async (caller, heldOut: string) => {
    const { id } = await createJob(user, { name: 'job', visibility: 'public', sources: [{ environment, heldOut }] });
    return (await listJobTasks(caller, id, { source: 0, limit: 100 })).tasks;
  };
  expect(await list(user, 'held')).toHaveLength(42);
  await expect(list(ANONYMOUS, 'held')).rejects.toEqual(refused('hidden_split'));
  expect(await list(ANONYMOUS, 'test')).toHaveLength(40);
});

test('callers at once get different tasks, and whatever is repeated counts once', async () => {
  const { user, job, draw, report } = await started();
  const parts = await Promise.all(Array.from({ length: 16 }, (_, call) => draw(5, 1, call % 8)));
  expect(parts.slice(8)).toEqual(parts.slice(0, 8));
  expect(new Set(idsOf(parts.flat())).size).toBe(40);
  await expect(draw(6, 1, 0)).rejects.toEqual(refused('invalid_state', '5 groups'));

  const replies = await Promise.all(parts.map((groups) => report(groups, () => [1, 0, null])));
  expect(replies.reduce((sum, { recorded }) => sum + recorded, 0)).toBe(40);
  expect(replies.reduce((sum, { repeated }) => sum + repeated, 0)).toBe(40);
  expect(await report(parts[0]!.slice(0, 1), () => [1, 1])).toEqual({ recorded: 0, repeated: 0, conflicts: ['1-0-0'] });

  const next = await draw(1);
  await expect(report([...next, { ...next[0]!, id: 'r4' }], () => [1])).rejects.toEqual(
    refused('invalid_request', 'r4'),
  );
  expect(await report(next, () => [null, null])).toMatchObject({ recorded: 1 });
  expect(await report(next, () => [0, 0])).toMatchObject({ recorded: 1 });
  expect((await readJob(user, job.id)).sources).toMatchObject([{ served: 41, reported: 41, useful: 40 }]);
  const { _sum } = await db().trainingTask.aggregate({ where: { jobId: job.id }, _sum: { scored: true } });
  expect(_sum.scored).toBe(82);
});

test('a stream mixes with a split by weight, climbs and falls, and passes over held-out tasks', async () => {
  const { user, environment, create } = await started();
  const dataset = {
    generator: { file: 'make.js', levels: [{ name: 'low' }, { name: 'high' }] },
    splits: { test: { file: 'made.jsonl', generate: { tasks: 3, levels: [1] } } },
  };
  const code =
    'export const generate = ({ random }) => ({ z: 1, prompt: `Say ${Math.floor(random() * 12)}`, answer: 1 });';
  const made = await publishEnvironment(user, sums({ name: 'made', dataset }, { 'make.js': code }));
  const held = (await listTasks(user, parseRef(made))).tasks.map(({ prompt }) => prompt);
  const { id } = await create({ sources: [{ environment }, { environment: made, weight: 4 }] });

  async function step(reward: number) {
    const drawn = await drawGroups(user, id, { count: 50 });
    await reportRewards(user, id, {
      groups: drawn.groups.map((group) => ({ id: group.id, rewards: [reward, reward] })),
    });
    return drawn.groups.filter(({ source }) => source === 1);
  }
  const first = await step(1);
  expect(new Set(idsOf(first)).size).toBe(40);
  expect(first.filter(({ task }) => held.includes(task.prompt))).toEqual([]);
  expect((await drawGroups(user, id, { count: 50, step: 1 })).groups.slice(10)).toEqual(first);
  await step(0);
  await step(0);
  expect((await readProgress(user, id)).sources[1]?.points.map(({ level }) => level)).toEqual([1, 1.9, 1]);
});

test('evals are runs on the held-out split, and nothing is more visible than what it is made of', async () => {
  const { user, environment, job } = await started({ visibility: 'public' });
  const run = (rewards: number[], more = {}) =>
    storeRun(user, environment, { rewards: rewards.map((one) => [one]), ...more });
  await addEval(user, job.id, await run([0, 0.2, 0.4]), 0);
  const later = await run([0.4, 0.7, 1], { run: { visibility: 'private' } });
  const { reward, change } = await addEval(user, job.id, later, 10);
  expect(reward.mean).toBeCloseTo(0.7);
  // Differences of 0.4, 0.5 and 0.6, and t with 2 degrees of freedom is 4.303.
  expect(change?.interval).toEqual([expect.closeTo(0.252, 3), expect.closeTo(0.748, 3)]);
  const trained = await run([1], { split: 'train' });
  await expect(addEval(user, job.id, trained, 10)).rejects.toEqual(refused('not_comparable', 'holds out "test"'));

  const stranger = await createUser();
  expect((await readProgress(stranger, job.id)).evals.map(({ step }) => step)).toEqual([0]);
  await expect(drawGroups(stranger, job.id, { count: 1 })).rejects.toEqual(refused('forbidden'));
  await removeEval(user, job.id, later);
  expect((await readProgress(user, job.id)).evals).toHaveLength(1);

  const theirs = await createJob(stranger, { name: 'theirs', sources: [{ environment }] });
  expect((await listJobs(ANONYMOUS, { environment, limit: 10 })).jobs.map(({ id }) => id)).toEqual([job.id]);
  await db().environment.updateMany({ where: { namespaceId: user.namespaceId }, data: { visibility: 'private' } });
  await expect(readJob(ANONYMOUS, job.id)).rejects.toEqual(refused('not_found'));
  await expect(drawGroups(stranger, theirs.id, { count: 1 })).rejects.toEqual(refused('not_found'));
  expect(await deleteJob(stranger, theirs.id)).toEqual({ deleted: theirs.id });
});
