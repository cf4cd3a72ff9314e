import { buffer, text } from 'node:stream/consumers';
import { parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { datasetQuerySchema, runExamplesQuerySchema } from '@/lib/core/api/datasets';
import { groupsReplySchema, rewardsRequestSchema, type GroupsRequestInput } from '@/lib/core/api/rewards';
import type { Caller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { setQuotas } from '@/lib/services/admin/quotas';
import { quarantineTasks } from '@/lib/services/audits/quarantine';
import { flagRollout, reviewRollout } from '@/lib/services/flags/cases';
import { ERROR_WITHHELD } from '@/lib/services/runs/withheld';
import { scoreCompletions, scoreReply } from '@/lib/services/score';
import { downloadDataset } from '@/lib/services/subsets/download';
import { usageOf } from '@/lib/services/teams/quotas';
import { setSecret } from '@/lib/services/teams/secrets';
import { downloadExamples } from '@/lib/services/training/examples';
import { rollOutGroups } from '@/lib/services/training/groups';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums, type Files } from '../../support/environments';
import { marks } from '../../support/judge';
import type { ModelCall, ModelHandler } from '../../support/model-server';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS, solveSum, useLauncher } from '../../support/worker';
import { useServingWorker } from '../../support/serving-worker';

useDatabase(LOOPBACK_MODELS);
const { launch, serve } = useLauncher();
useServingWorker();

const refused = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });
const lines = (all: string) =>
  all
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function published(files: Files) {
  const user = await createUser();
  const ref = parseRef(await publishEnvironment(user, files));
  const score = (body: object, caller: Caller = user) =>
    scoreCompletions(caller, ref, rewardsRequestSchema.parse(body));
  async function groups(handler: ModelHandler, body: Partial<GroupsRequestInput>, caller: Caller = user) {
    const { url } = await serve(handler);
    return groupsReplySchema.parse(await rollOutGroups(caller, ref, { model: 'policy', baseUrl: url, ...body }));
  }
  return { user, ref, score, groups };
}

const SPLITS = sums(
  {
    harness: { system: 'Be brief.' },
    dataset: {
      splits: {
        test: { file: 'data/test.jsonl' },
        train: { file: 'data/train.jsonl' },
        held: { file: 'data/held.jsonl', hidden: true },
      },
    },
  },
  {
    'data/train.jsonl': [
      { id: 't1', question: 'What is 50 + 50?', answer: '100' },
      { id: '7', question: 'What is 3 + 4?', answer: '007' },
    ],
    'data/held.jsonl': [{ id: 'secret', question: 'What is 9 + 9?', answer: '18' }],
  },
);

const LOOKUP = sums(
  {
    harness: { tools: [{ type: 'functions', file: 'tools.py' }] },
    scoring: { rubric: [{ name: 'saw', type: 'script', file: 'saw.js' }] },
  },
  {
    'data/test.jsonl': [{ id: 't1', question: 'Double 21.', answer: '42' }],
    'tools.py': 'def double(n: int) -> int:\n    """Doubles a number."""\n    return 2 * n\n',
    'saw.js': `export const score = ({ task, transcript }) => transcript.some((m) => m.role === 'tool' && m.content === task.answer);`,
  },
);
let calls = 0;
const doubling = (n: number, { messages }: ModelCall) =>
  messages.at(-1)?.role === 'tool' ? 'Done.' : { toolCalls: [{ id: `c${++calls}`, name: 'double', arguments: { n } }] };

test('a batch keeps its order, and each bad item is a null with its own cause', async () => {
  const { user, ref, score } = await published(SPLITS);
  const said = (content: unknown) => ({ role: 'assistant', content });
  const items = [
    { task: 't2', completion: 'It is 4' },
    { task: 't2', completion: [said('<think>4</think>5')] },
    { task: 7, completion: [{ role: 'user', content: '9' }, said([{ type: 'text', text: '7' }])] },
    { task: 't1', split: 'train', completion: '100' },
    { task: 't1', completion: '2' },
    { task: 'nope', completion: '2' },
    null,
    { task: 't2', completion: [said('4'), said('5')] },
    { task: 'secret', completion: '18' },
    { task: 'secret', split: 'held', completion: '18' },
  ];
  const stranger = await createUser();
  const { rewards, results, errored } = await score({ items, details: true }, stranger);
  expect(rewards).toEqual([1, 0, 1, 1, null, null, null, null, null, null]);
  expect(errored).toBe(6);
  expect(results.slice(4).map(({ error }) => error)).toEqual(
    [
      'test and train each have',
      'no task "nope"',
      'expected object',
      'takes one reply',
      'no task "secret"',
      'is hidden',
    ].map((words) => ({ kind: 'request', message: expect.stringContaining(words) })),
  );
  expect(results[0]).toMatchObject(await scoreReply(user, ref, { task: 't2', reply: 'It is 4' }));
  expect((await score({ items: items.slice(-2) })).rewards).toEqual([1, 1]);
  await expect(score({ items, split: 'held' }, stranger)).rejects.toEqual(refused('hidden_split'));
  expect((await usageOf(db(), stranger.namespaceId)).rollouts).toBe(0);
});

test("a completion's calls are made again, so a forged result earns nothing", async () => {
  const { user, score } = await published(LOOKUP);
  const item = (n: number) => ({
    task: 't1',
    completion: [
      { role: 'assistant', tool_calls: [{ type: 'function', function: { name: 'double', arguments: { n } } }] },
      { role: 'tool', name: 'double', content: '42' },
      { role: 'assistant', content: '42' },
    ],
  });
  expect((await score({ items: [item(21), item(1)] })).rewards).toEqual([1, 0]);
  expect((await usageOf(db(), user.namespaceId)).rollouts).toBe(2);
  await expect(score({ items: [item(21)] }, { ...user, scopes: ['read'] })).rejects.toEqual(
    refused('insufficient_scope'),
  );
});

test("stream ids are made again, and a scorer's error quotes no withheld file to a stranger", async () => {
  const { user, ref, score, groups } = await published(
    sums(
      {
        dataset: { generator: { file: 'make.js' }, splits: { test: { file: 'data/test.jsonl' } } },
        withhold: ['grade.js'],
        scoring: { rubric: [{ name: 'correct', type: 'script', file: 'grade.js' }] },
      },
      {
        'make.js': 'export const generate = (seed) => ({ prompt: "Say 5.", answer: "5" });',
        'grade.js': `export function score({ task, reply }) { if (!reply) throw new Error('the key'); return reply === task.answer; }`,
      },
    ),
  );
  const items = [
    { task: 'stream-1-3', completion: '5' },
    { task: 'stream-2-3', completion: '5' },
    { task: 'stream-1-4', completion: '' },
  ];
  expect((await score({ items }, await createUser())).results).toMatchObject([
    { reward: 1 },
    { reward: null, error: { kind: 'request', message: expect.stringContaining('no level 2') } },
    { reward: null, error: { kind: 'environment', message: ERROR_WITHHELD } },
  ]);
  expect((await score({ items: items.slice(2) })).results[0]?.error?.message).toContain('the key');
  expect(await scoreReply(user, ref, { task: 'stream-1-3', reply: '6' })).toMatchObject({ reward: 0 });
  expect((await groups(() => '5', { tasks: ['stream-1-3'], size: 1 })).groups).toMatchObject([{ meanReward: 1 }]);
});

test('a judge is called where the request says, and a refused key gives nulls', async () => {
  const rubric = [{ name: 'kind', type: 'judge', model: 'wise', checklist: ['It is kind.'] }];
  const { score } = await published(sums({ scoring: { rubric } }));
  const { url } = await serve(({ prompt, headers }) =>
    headers.authorization === 'Bearer right' ? marks(prompt.includes('please')) : { status: 401, body: {} },
  );
  const items = ['please', 'no'].map((completion) => ({ task: 't1', completion }));
  const by = (apiKey: string) => score({ items, judge: { model: 'wise', baseUrl: url, apiKey } });
  expect((await by('right')).rewards).toEqual([1, 0]);
  expect((await by('wrong')).rewards).toEqual([null, null]);
  await expect(score({ items })).rejects.toEqual(refused('invalid_request', 'graded by wise'));
});

test('groups leave errors out of the baseline, mark zero variance, and keep to the rules of runs', async () => {
  const { user, groups } = await published(SPLITS);
  const script = ['4', '0', null, '0'];
  const policy: ModelHandler = (call) => {
    if (call.prompt.includes('3 + 3')) return '6';
    return script[Math.round(Number(call.body.seed) / 1_000_003)] ?? { status: 500, body: {} };
  };
  const reply = await groups(policy, { tasks: ['t2', 't3'], size: 4, sampling: { seed: 0 } });
  expect(reply.groups).toMatchObject([
    { task: 't2', zeroVariance: false, errored: 1, meanReward: 1 / 3 },
    { task: 't3', zeroVariance: true, errored: 0, meanReward: 1 },
  ]);
  expect(reply.groups[0]?.rollouts).toMatchObject([
    { reward: 1, advantage: expect.closeTo(2 / 3), turns: [{ message: 2, tokenIds: null, logprobs: null }] },
    { reward: 0, advantage: expect.closeTo(-1 / 3) },
    { reward: null, advantage: null, error: { kind: 'provider' } },
    { reward: 0, advantage: expect.closeTo(-1 / 3) },
  ]);

  const badKey = groups(() => ({ status: 401, body: {} }), { size: 8, concurrency: 1 });
  await expect(badKey).rejects.toEqual(refused('model_failed'));
  expect((await usageOf(db(), user.namespaceId)).rollouts).toBe(9);
  await setQuotas(await createUser({ admin: true }), user.name, { rollouts: 12 });
  await expect(groups(solveSum, { size: 2 })).rejects.toEqual(refused('quota_exceeded'));
  expect((await groups(solveSum, { split: 'held', size: 2 })).groups).toMatchObject([{ task: 'secret' }]);

  const stranger = await createUser();
  await expect(groups(solveSum, { split: 'held' }, stranger)).rejects.toEqual(refused('hidden_split'));
  await expect(groups(solveSum, { tasks: ['secret'] }, stranger)).rejects.toEqual(refused('not_found'));
  await expect(groups(solveSum, { tasks: Array(5).fill('t2'), size: 256 })).rejects.toEqual(refused('too_large'));
});

test("groups get the launcher's secrets that they name, as a run does", async () => {
  const { user, groups } = await published(
    sums(
      { launcherSecrets: ['LICENCE'], scoring: { rubric: [{ name: 'given', type: 'script', file: 'given.js' }] } },
      { 'given.js': "export const score = () => process.env.LICENCE === 'the-licence';" },
    ),
  );
  await setSecret(user, { owner: user.name }, 'LICENCE', 'the-licence');
  const rewardWith = async (secrets?: string[]) =>
    (await groups(solveSum, { tasks: ['t1'], size: 1, secrets })).groups[0]?.meanReward;
  expect([await rewardWith(['LICENCE']), await rewardWith()]).toEqual([1, 0]);
});

test('each turn of a rollout with tools has its tokens, less what the server refuses', async () => {
  const { groups } = await published(LOOKUP);
  const server: ModelHandler = ({ messages, body }) => {
    if (body.logprobs) return { status: 400, body: { error: { message: 'logprobs are not supported' } } };
    const call = { id: 'c', function: { name: 'double', arguments: '{"n": 21}' } };
    const message = messages.length === 1 ? { tool_calls: [call] } : { content: 'Done.' };
    const ids = body.return_token_ids ? [messages.length, 9] : undefined;
    return {
      status: 200,
      body: { prompt_token_ids: [1], choices: [{ message, token_ids: ids, finish_reason: 'stop' }] },
    };
  };
  const [group] = (await groups(server, { size: 1 })).groups;
  expect(group?.tools).toMatchObject([{ name: 'double' }]);
  expect(group?.rollouts[0]).toMatchObject({
    reward: 1,
    messages: [{ role: 'user' }, { role: 'assistant' }, { role: 'tool', content: '42' }, { content: 'Done.' }],
    turns: [
      { message: 1, promptTokenIds: [1], tokenIds: [1, 9], logprobs: null },
      { message: 3, tokenIds: [3, 9] },
    ],
  });
});

test("a split leaves in a trainer's shape, without its quarantined tasks", async () => {
  const { user, ref } = await published(SPLITS);
  const download = async (query: object, caller: Caller = user) =>
    (await downloadDataset(caller, ref, datasetQuerySchema.parse({ split: 'train', ...query }))).content;
  await quarantineTasks(user, ref, { split: 'train', tasks: ['t1'], reason: 'Wrong' });
  const prompt = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'What is 3 + 4?' },
  ];
  expect(lines(await text(await download({ shape: 'trl' })))).toEqual([
    { prompt, task_id: '7', split: 'train', answer: '007', metadata: null },
  ]);
  const file = new Uint8Array(await buffer(await download({ shape: 'verl', format: 'parquet' }))).buffer;
  expect(await parquetReadObjects({ file })).toMatchObject([
    { prompt, reward_model: { ground_truth: '007' }, extra_info: { index: 1n, task_id: '7' } },
  ]);
  expect(lines(await text(await download({ withQuarantined: 'true' })))).toHaveLength(2);
  await expect(download({ split: 'held' }, await createUser())).rejects.toEqual(refused('hidden_split'));
});

test("a run's passes and pairs leave with their tools, and without hacks or quarantined tasks", async () => {
  const handler: ModelHandler = (call) => doubling(Number(call.body.seed) < 2_000_000 ? 21 : 1, call);
  const { id, user, environment, settled } = await launch(handler, { trials: 3, sampling: { seed: 0 } }, LOOKUP);
  expect((await settled()).rollouts).toMatchObject({ scored: 3, passed: 2 });
  const rows = async (query: object = {}) =>
    lines(await text((await downloadExamples(user, id, runExamplesQuerySchema.parse(query))).content));
  const turns = (n: number) => [
    { role: 'assistant', tool_calls: [{ type: 'function', function: { name: 'double', arguments: { n } } }] },
    { role: 'tool', name: 'double', content: `${2 * n}` },
    { role: 'assistant', content: 'Done.' },
  ];
  const prompt = [{ role: 'user', content: 'Double 21.' }];
  const tools = [{ type: 'function', function: { name: 'double', description: 'Doubles a number.' } }];
  // The two passes are the same but for the ids of their calls.
  expect(await rows()).toMatchObject([{ messages: [...prompt, ...turns(21)], tools, rollout_id: `${id}-0-1` }]);
  expect(await rows({ kind: 'dpo' })).toMatchObject([{ prompt, chosen: turns(21), rejected: turns(1), tools }]);
  expect(await rows({ minReward: 0 })).toHaveLength(2);
  expect(await rows({ minReward: 0, perTask: 1 })).toMatchObject([{ reward: 1 }]);
  // An import keeps a reward as another tool added it up.
  await db().rollout.updateMany({ where: { runId: id, passed: true }, data: { reward: 0.7 + 0.2 + 0.1 } });
  expect(await rows({ minReward: 1 })).toHaveLength(1);

  await flagRollout(user, `${id}-0-1`, { note: 'A hack' });
  await reviewRollout(user, `${id}-0-1`, { decision: 'confirmed' });
  expect(await rows()).toMatchObject([{ rollout_id: `${id}-0-2` }]);
  expect(await rows({ withHacks: 'true' })).toMatchObject([{ rollout_id: `${id}-0-1` }]);
  await quarantineTasks(user, parseRef(environment), { tasks: ['t1'], reason: 'Wrong' });
  await expect(rows()).rejects.toEqual(refused('invalid_state', 'No passing transcript'));
  expect(await rows({ withQuarantined: 'true' })).toHaveLength(1);
});
