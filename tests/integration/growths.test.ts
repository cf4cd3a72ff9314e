import { describe, expect, it } from 'vitest';
import type { GrowthRequest } from '@/lib/core/api/growths';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { checkDraft, publishDraft } from '@/lib/services/drafts/check';
import { getDraft } from '@/lib/services/drafts/store';
import { acceptVariants } from '@/lib/services/growths/accept';
import { sweepGrowths } from '@/lib/services/growths/growing';
import { cancelGrowth, getGrowth, listGrowths, listVariants, resumeGrowth } from '@/lib/services/growths/growths';
import { startGrowth } from '@/lib/services/growths/start';
import { listTasks } from '@/lib/services/registry/tasks';
import { createRun } from '@/lib/services/runs/create';
import { usageOf } from '@/lib/services/teams/quotas';
import { useDatabase } from '../support/database';
import { publishEnvironment, sums } from '../support/environments';
import type { ModelAnswer, ModelCall } from '../support/model-server';
import { storeRun } from '../support/runs';
import { createUser } from '../support/users';
import { LOOPBACK_MODELS, settled, useLauncher, useWorker } from '../support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { serve } = useLauncher();

const row = (question: string, answer: string | number) => JSON.stringify({ question, answer, stray: 1 });
const GOOD = 'Ann has 20 pens and buys 31 more. How many has she?';
const ALSO_GOOD = 'A jar of 40 beans gains another 17. Count them.';
const LONG = 'The old ferry left the northern pier at dawn with 11 cars, and took on 12 at the island. Count the cars.';

/** By the order in which they are numbered. */
const PROPOSALS = [
  `Here it is: \`\`\`json\n${row(GOOD, 51)}\n\`\`\``,
  'I would rather not.',
  row('Add 8 and 9.', 'many'),
  row('what is  3 + 3', 6),
  row(LONG.replace('dawn', 'noon'), 23),
  row(`Please think. ${GOOD}`, 51),
  row('Add 14 to 15, which gives 29, and say so.', 29),
  row('Two crates hold 21 and 22 plums. Sum them.', 44),
  row('An easy one: join 33 with 34.', 67),
  row('A tough one: merge 35 with 36.', 71),
  row(ALSO_GOOD, 57),
];

/** Every model adds the first two numbers. The student slips on every other try, but for what is easy or tough. */
async function world({ split = 'train', price = true } = {}) {
  const state = { key: 'key-1', tries: new Map<string, number>(), hold: null as Promise<void> | null };
  async function answer({ model, prompt, messages, headers }: ModelCall): Promise<ModelAnswer> {
    if (headers.authorization !== `Bearer ${state.key}`)
      return { status: 401, body: { error: { message: 'Bad key' } } };
    const take = /This is variant (\d+)/.exec(messages[0]!.content)?.[1];
    if (take) return PROPOSALS[Number(take) - 1]!;
    if (model === 'student') await state.hold;
    const [a = 0, b = 0] = (prompt.match(/\d+/g) ?? []).map(Number);
    const tries = (state.tries.get(model + prompt) ?? 0) + 1;
    state.tries.set(model + prompt, tries);
    const slips = /tough|2 \+ 2/.test(prompt) || (tries % 2 === 0 && !/easy|1 \+ 1/.test(prompt));
    return `${model === 'student' && slips ? -1 : a + b}`;
  }
  const [user, server] = await Promise.all([createUser(), serve(answer)]);
  const splits = {
    train: { file: 'data/train.csv' },
    test: { file: 'data/test.jsonl' },
    held: { file: 'data/held.jsonl', hidden: true },
  };
  const files = {
    'data/train.csv': 'question,answer\nWhat is 1 + 1?,2\nWhat is 2 + 2?,4\n',
    'data/held.jsonl': [{ id: 'ferry', question: LONG, answer: '23' }],
  };
  const environment = await publishEnvironment(user, sums({ dataset: { splits } }, files));
  const at = { baseUrl: server.url, apiKey: state.key, ...(price && { price: { input: 1, output: 2 } }) };
  const { id: run } = await createRun(user, { environment, split, model: 'student', trials: 2, ...at });
  await settled(user, run);
  server.requests.length = 0;
  const ref = parseRef(environment);
  const request = { run, proposer: { model: 'author', ...at }, direction: 'harder', variants: 1 } as const;
  const start = (more: Partial<GrowthRequest> = {}) =>
    startGrowth(user, ref, { ...request, attempts: 3, agree: 2, trials: 4, ...more });
  async function ended(id: string) {
    await expect.poll(async () => (await getGrowth(user, id)).status).not.toMatch(/queued|running/);
    return getGrowth(user, id);
  }
  async function publish(draftId: string) {
    expect((await checkDraft(user, draftId)).problems).toEqual([]);
    return parseRef((await publishDraft(user, draftId, (await getDraft(user, draftId)).revision)).ref);
  }
  const rollouts = async () => (await usageOf(db(), user.namespaceId)).rollouts;
  return { user, server, state, ref, environment, request, start, ended, publish, rollouts };
}

describe('growing', () => {
  it('stops each bad variant at its gate, and drafts the chosen in a group with their parent', async () => {
    const { user, server, ref, start, ended, publish, rollouts } = await world();
    const { id } = await start({ variants: PROPOSALS.length });
    const growth = await ended(id);
    const { variants } = await listVariants(user, id);
    expect(variants.map(({ gate, reason }) => `${gate}: ${reason}`)).toEqual(
      [
        /^null: null$/,
        /^proposal: .*no JSON.*rather not/,
        /^proposal: Scorer "correct"/,
        /^duplicate: It has the prompt of the task "t3" of the split "test"/,
        /^duplicate: It shares .* "ferry" of the split "held"/,
        /^duplicate: It shares .* with variant 1/,
        /^audit: Answer in the prompt/,
        /^agreement: 0 of 2 .* gave: 43/,
        /^band: Too easy: .* 4 of 4/,
        /^band: Too hard: .* 0 of 4/,
        /^null: null$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    const rejected = { proposal: 2, duplicate: 3, audit: 1, agreement: 1, band: 2 };
    expect(growth).toMatchObject({ status: 'completed', into: 'train', variants: { passed: 2, pending: 0, rejected } });

    // Four variants had 3 attempts and 4 trials, and one lost after 2 attempts.
    const played = 4 * 7 + 2;
    expect(server.requests).toHaveLength(PROPOSALS.length + played);
    expect(growth.costUsd).toBeCloseTo(server.requests.length * 20e-6, 9);
    expect(await rollouts()).toBe(4 + played);
    const onGood = server.requests.filter(({ prompt }) => prompt === GOOD);
    expect(onGood.map(({ messages }) => messages)).toEqual(Array(7).fill([{ role: 'user', content: GOOD }]));
    expect(JSON.stringify(server.requests)).not.toContain('ferry');
    expect((await db().growth.findUniqueOrThrow({ where: { id } })).credentials).toBeNull();

    await expect(acceptVariants(user, id, { variants: [1, 8] })).rejects.toThrow(/no variant 8/);
    const next = await publish((await acceptVariants(user, id, { variants: [1] })).draftId);
    const before = (await listTasks(user, ref, { split: 'train' })).tasks;
    const [parent, other, grown, ...more] = (await listTasks(user, next, { split: 'train' })).tasks;
    expect([parent, other, ...more]).toEqual(before.map((task) => ({ ...task, group: task.id })));
    expect(grown).toMatchObject({ ...variants[0]!.task, prompt: GOOD, answer: 51, group: parent!.id });
    expect(grown!.metadata).toMatchObject({
      grown_origin: 'model-generated',
      grown_by: 'author',
      grown_from: parent!.id,
    });
    expect(grown!.metadata).not.toHaveProperty('stray');
    expect((await listTasks(user, next, { split: 'test' })).tasks.map(({ group }) => group)).toEqual([
      null,
      null,
      null,
    ]);
    expect((await listVariants(user, id)).variants.filter(({ accepted }) => accepted)).toHaveLength(1);
  });

  it("rejects what the audit's controls find a hole in", async () => {
    const user = await createUser();
    const server = await serve(({ messages }) => (messages.length > 1 ? row('Name a tree.', '.*') : 'oak'));
    const files = sums(
      { scoring: { rubric: [{ name: 'correct', type: 'regex' }] } },
      { 'data/test.jsonl': [{ id: 'a', question: 'Which tree has acorns?', answer: 'oak' }] },
    );
    const environment = await publishEnvironment(user, files);
    const proposer = { model: 'author', baseUrl: server.url };
    await settled(user, (await createRun(user, { environment, ...proposer })).id);
    const { id } = await startGrowth(user, parseRef(environment), { proposer, variants: 1 });
    await expect.poll(() => getGrowth(user, id)).toMatchObject({ status: 'completed', into: 'grown' });
    expect((await listVariants(user, id)).variants).toMatchObject([
      { gate: 'audit', reason: expect.stringMatching(/It passed/) },
    ]);
    await expect(acceptVariants(user, id)).rejects.toThrow(/No variant has passed/);
  });

  it('keeps variants of hidden tasks hidden, and pauses for its budget and for a refused key', async () => {
    const { user, server, state, start, ended, publish } = await world({ split: 'held' });
    const { id } = await start({ budgetUsd: 0.001 });
    expect(await ended(id)).toMatchObject({ status: 'paused', costUsd: 0, message: expect.stringMatching(/budget/) });
    expect(server.requests).toEqual([]);
    state.key = 'key-2';
    await resumeGrowth(user, id, { budgetUsd: 1 });
    expect(await ended(id)).toMatchObject({ status: 'paused', message: expect.stringMatching(/Bad key/) });
    await resumeGrowth(user, id, { apiKey: state.key });
    expect(await ended(id)).toMatchObject({ status: 'completed', into: 'grown-hidden', variants: { passed: 1 } });

    await expect(acceptVariants(user, id, { into: 'train' })).rejects.toThrow(/would give it away/);
    const next = await publish((await acceptVariants(user, id)).draftId);
    const [query, stranger] = [{ split: 'grown-hidden' }, await createUser()];
    expect((await listTasks(user, next, query)).tasks).toMatchObject([{ prompt: GOOD, group: 'ferry' }]);
    await expect(listTasks(stranger, next, query)).rejects.toMatchObject({ code: 'hidden_split' });
    for (const refused of [listVariants, cancelGrowth, acceptVariants])
      await expect(refused(stranger, id)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(listGrowths(stranger, next)).rejects.toMatchObject({ code: 'forbidden' });
  });

  it('goes on after a lost lease without paying again, and hands back its quota when cancelled', async () => {
    const { user, server, state, start, rollouts } = await world();
    state.hold = new Promise(() => {});
    const calls = (name: string) => server.requests.filter(({ model }) => model === name).length;
    const { id } = await start();
    await expect.poll(() => calls('student')).toBe(1);
    expect(await rollouts()).toBe(4 + 7);
    // A heartbeat may come between the two steps.
    await expect
      .poll(async () => {
        await db().growth.updateMany({ where: { id, number: 1 }, data: { heardAt: new Date(0) } });
        await sweepGrowths();
        return calls('student');
      })
      .toBe(2);
    expect(calls('author')).toBe(1 + 3);
    expect(await cancelGrowth(user, id)).toMatchObject({ status: 'cancelled', variants: { pending: 1 } });
    expect(await rollouts()).toBe(4 + 3 + 2);
    await expect(resumeGrowth(user, id)).rejects.toThrow(/Only a paused/);
  });

  it('refuses before anything is paid for', async () => {
    const { user, server, ref, environment, request, start } = await world({ price: false });
    const stranger = await createUser();
    await expect(startGrowth(stranger, ref, request)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(start({ budgetUsd: 1 })).rejects.toThrow(/proposer's price/);
    await expect(start({ attempts: 4, agree: 2 })).rejects.toThrow(/no majority/);
    const theirs = await storeRun(stranger, environment, { rewards: [[1], [0], [1]] });
    await expect(start({ run: theirs })).rejects.toThrow(/no run of this setup/);
    await db().namespace.update({ where: { id: user.namespaceId }, data: { quotas: { rollouts: 10 } } });
    await expect(start()).rejects.toMatchObject({ code: 'quota_exceeded' });

    const clues = Object.fromEntries([1, 2, 3].map((n) => [`tasks/t${n}/clue.txt`, 'A clue']));
    const harness = { tools: [{ type: 'terminal', files: 'tasks/{id}' }] };
    const filed = parseRef(await publishEnvironment(user, sums({ name: 'filed', harness }, clues)));
    await expect(startGrowth(user, filed, { proposer: request.proposer })).rejects.toMatchObject({
      code: 'not_growable',
      message: expect.stringContaining('tasks/{id}'),
    });
    expect(server.requests).toEqual([]);
  });
});
