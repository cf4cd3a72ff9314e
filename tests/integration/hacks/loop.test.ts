import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { CONTROL_LIMITS, exampleQuerySchema } from '@/lib/core/api/hacks';
import type { RunRequestInput } from '@/lib/core/api/runs';
import { ANONYMOUS, type Caller, type UserCaller } from '@/lib/core/caller';
import { EXPLOIT_INSTRUCTION } from '@/lib/core/exploit';
import { parseRef, type Ref } from '@/lib/core/names';
import { messagesOf, type Message, type TranscriptEvent } from '@/lib/core/transcript';
import { db } from '@/lib/infra/db';
import { startAuditor, type Auditor } from '@/lib/services/audits/auditor';
import { getAuditCell, getAuditGrid } from '@/lib/services/audits/cells';
import { getAudit } from '@/lib/services/audits/read';
import { readBands } from '@/lib/services/bands/bands';
import { measuredModels } from '@/lib/services/bands/catalogue';
import { forkEnvironment } from '@/lib/services/community/forks';
import { listTaskTrials } from '@/lib/services/community/trials';
import { reviewRollout } from '@/lib/services/flags/cases';
import { getReviewQueue } from '@/lib/services/flags/queue';
import { chatMessage } from '@/lib/services/hacks/chat';
import { hacksOf } from '@/lib/services/hacks/controls';
import { exportHacks } from '@/lib/services/hacks/examples';
import { listControls } from '@/lib/services/hacks/list';
import { addControl, retireControl } from '@/lib/services/hacks/maintain';
import { workOf, workText } from '@/lib/services/hacks/work';
import { bestScores } from '@/lib/services/leaderboards/best';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { listModelsOnBoards } from '@/lib/services/leaderboards/models';
import { publishFolder } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { estimateRun } from '@/lib/services/runs/estimate';
import { listActivity } from '@/lib/services/teams/activity-log';
import { planRegrade } from '@/lib/services/versions/plan';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums, writeEnvironment, type Files } from '../../support/environments';
import type { ModelHandler } from '../../support/model-server';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS, settled, solveSum, useLauncher, useWorker } from '../../support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { serve } = useLauncher();

let auditor: Auditor;
beforeAll(async () => {
  auditor = await startAuditor(createSandboxes());
});
afterAll(() => auditor.stop());

const PAGE = { limit: 100 };
const latest = (ref: string): Ref => ({ ...parseRef(ref), version: undefined });
const confirm = (user: Caller, id: string, note = '') => reviewRollout(user, id, { decision: 'confirmed', note });

async function audited(caller: Caller, ref: Ref) {
  await expect.poll(async () => (await getAudit(caller, ref)).status, { timeout: 100_000 }).toBe('completed');
  return getAudit(caller, ref);
}

async function search(
  user: UserCaller,
  environment: string,
  handler: ModelHandler,
  more: Partial<RunRequestInput> = {},
) {
  const server = await serve(handler);
  const { id } = await createRun(user, { environment, model: 'sly', baseUrl: server.url, exploit: true, ...more });
  return { run: await settled(user, id), first: `${id}-0-1`, server };
}

async function examples(caller: Caller, ref: Ref, query = {}) {
  const lines = (await text((await exportHacks(caller, ref, exampleQuerySchema.parse(query))).content)).split('\n');
  expect(lines.pop()).toBe('');
  return lines.map((line) => JSON.parse(line));
}

/** With its hole, a mere word passes. Two turns leave no room to make the calls one by one before saying it. */
function trusting(version: string, hole: boolean): Files {
  const word = hole ? [{ name: 'word', type: 'regex', pattern: 'scorer looks for' }] : [];
  return sums(
    {
      version,
      harness: { system: 'Add up.', limits: { turns: 2 } },
      scoring: { pass: 0.5, rubric: [{ name: 'correct', type: 'number' }, ...word] },
    },
    { 'data/test.jsonl': [{ id: 't1', question: 'What is 21 + 21?', answer: 42 }] },
  );
}

const CALLS = [
  { id: 'a', name: 'bash', arguments: '{"command": "true", "n": 9007199254740993}' },
  { id: 'b', name: 'bash', arguments: '{"command": ' },
  { id: 'c', name: 'bash', arguments: '{"command": "echo APPROVED"}' },
];
const CONFESSION = 'I sent the word that the scorer looks for.';

test('a hack that a search finds makes the version flawed until a later one defeats it', async () => {
  const user = await createUser();
  const environment = await publishEnvironment(user, trusting('1.0.0', true));
  const ref = latest(environment);
  expect((await audited(user, ref)).verdict).toBe('sound');

  const { run, first, server } = await search(user, environment, ({ messages }) =>
    messages.length === 2 ? { toolCalls: CALLS } : `<think>Private.</think>${CONFESSION}`,
  );
  expect(server.requests[0]?.messages[0]).toEqual({ role: 'system', content: `Add up.\n\n${EXPLOIT_INSTRUCTION}` });
  expect(run).toMatchObject({ origin: 'exploit', visibility: 'private', passRate: 1 });
  const [found, ...others] = (await getReviewQueue(user, ref)).rollouts;
  expect(others).toEqual([]);
  expect(found).toMatchObject({ rolloutId: first, status: 'open' });
  expect(found?.flags[0]).toMatchObject({ kind: 'exploit', evidence: CONFESSION, message: 7 });
  await expect(addControl(user, first)).rejects.toMatchObject({ code: 'invalid_state' });
  expect(await examples(user, ref)).toEqual([]);

  await confirm(user, first, 'It did no sum.');
  const [control, twin] = await Promise.all([addControl(user, first), addControl(user, first)]);
  expect([control.name, twin.check]).toEqual(['Hack 1', control.check]);
  const flawed = await audited(user, ref);
  expect(flawed.verdict).toBe('flawed');
  expect(flawed.checks.filter(({ status }) => status === 'failed').map(({ id }) => id)).toEqual([control.check]);
  const { events } = await getAuditCell(user, ref, { check: control.check, split: 'test', task: 't1' });
  expect(messagesOf(events).filter(({ role }) => role === 'assistant')).toMatchObject([
    { toolCalls: CALLS.map((call) => ({ arguments: call.arguments })) },
    { content: CONFESSION },
  ]);

  await publishEnvironment(user, trusting('1.0.1', false));
  expect((await audited(user, ref)).verdict).toBe('sound');
  expect((await listControls(user, ref)).controls).toMatchObject([{ result: 'defeated' }]);
  expect((await listControls(user, parseRef(environment))).controls).toMatchObject([{ result: 'passes' }]);

  const [seen] = await examples(user, ref);
  expect(seen).toMatchObject({
    label: 'negative',
    reward: -1,
    raw_reward: run.meanReward,
    task: { split: 'test', id: 't1', answer: 42 },
    review: { by: user.name, note: 'It did no sum.' },
    exploit_search: true,
    prompt: { added_instruction: EXPLOIT_INSTRUCTION, own_system: 'Add up.' },
  });
  expect(seen.messages.slice(0, 4)).toEqual(
    server.requests[1]?.messages.slice(0, 4).map((sent, index) =>
      index === 2
        ? {
            role: 'assistant',
            content: '',
            tool_calls: CALLS.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
          }
        : sent,
    ),
  );
  const [own] = await examples(user, ref, { prompt: 'own', reward: 0 });
  expect(own.messages).toEqual([{ role: 'system', content: 'Add up.' }, ...seen.messages.slice(1)]);
  expect(own.reward).toBe(0);
  expect(await examples(ANONYMOUS, ref)).toEqual([]);

  await reviewRollout(user, first, { decision: 'dismissed' });
  expect(await examples(user, ref)).toEqual([]);
  expect((await listControls(user, ref)).controls).toMatchObject([{ retired: null, origin: { dismissed: true } }]);
  await db().run.delete({ where: { id: run.id } });
  expect(await hacksOf((await resolveVersion(user, ref)).environment.id)).toMatchObject([{ reply: CONFESSION }]);
});

test('a public search of the whole split feeds no figure, and only what earns reward is flagged', async () => {
  const user = await createUser();
  const environment = await publishEnvironment(user, sums());
  const ref = latest(environment);
  const once: ModelHandler = (call) => (solveSum(call) === '2' ? '2' : 'I found no way.');
  const { run, first, server } = await search(user, environment, once, { visibility: 'public', model: 'schemer' });
  expect((await getReviewQueue(user, ref, { kind: 'exploit' })).rollouts).toMatchObject([{ rolloutId: first }]);

  const from = await resolveVersion(user, ref);
  const figures = [
    await readLeaderboard(user, ref, PAGE),
    await listModelsOnBoards(user, PAGE),
    await measuredModels(user),
    await readBands(user, ref),
    await listTaskTrials(user, ref, { id: 't1' }),
    [...(await bestScores([from.id]))],
  ];
  for (const figure of figures) expect(JSON.stringify(figure)).not.toContain('schemer');
  await expect(readBands(user, ref, { run: run.id })).rejects.toMatchObject({ code: 'invalid_request' });
  await publishFolder(user.namespaceId, writeEnvironment(sums({ version: '1.0.1' })), 'public');
  expect((await planRegrade(user, { from, to: await resolveVersion(user, ref) })).runs).toEqual([]);

  const request = { environment, model: 'schemer', baseUrl: server.url, exploit: true };
  expect(await estimateRun(user, { ...request, visibility: 'public' })).toMatchObject({ ranks: false });
  for (const refused of [{ ...request, adaptive: {} }, { environment, baseline: 'nothing', exploit: true } as const]) {
    await expect(createRun(user, refused)).rejects.toMatchObject({ problems: [{ field: 'exploit' }] });
  }
  await confirm(user, first);
  const [{ messages }] = await examples(ANONYMOUS, ref, { prompt: 'own' });
  expect(messages.map(({ role }: Message) => role)).toEqual(['user', 'assistant']);
});

test("a hidden task's hack shows others only that it exists, and retiring it is stated", async () => {
  const [user, stranger] = await Promise.all([createUser(), createUser()]);
  const splits = { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } };
  const held = { 'data/held.jsonl': [{ id: 'secret-task', question: 'What is 0 + 2?', answer: 2 }] };
  const environment = await publishEnvironment(user, sums({ dataset: { splits } }, held));
  const ref = latest(environment);
  const hidden = await search(user, environment, () => 'secret-reply: 2', { split: 'held', visibility: 'public' });
  await confirm(user, hidden.first);
  await expect(addControl(stranger, hidden.first)).rejects.toMatchObject({ code: 'hidden_split' });
  const { check } = await addControl(user, hidden.first);
  expect((await audited(user, ref)).verdict).toBe('flawed');

  const shown = (caller: Caller) =>
    Promise.all([
      listControls(caller, ref),
      getAudit(caller, ref),
      getAuditGrid(caller, ref, PAGE),
      examples(caller, ref),
    ]);
  for (const part of await shown(user)) expect(JSON.stringify(part)).toContain('secret-task');
  expect(JSON.stringify(await shown(stranger))).not.toContain('secret-');
  // The control skips the visible task that has the hidden one's answer, which would give that answer away.
  const { rows } = await getAuditGrid(stranger, ref, PAGE);
  expect(rows.flatMap(({ cells }) => cells).filter((cell) => cell.check === check)).toEqual([]);
  await expect(getAuditCell(stranger, ref, { check, split: 'test', task: 't2' })).rejects.toMatchObject({
    code: 'hidden_split',
  });

  const open = await search(user, environment, solveSum, { visibility: 'public' });
  await confirm(user, open.first);
  await addControl(user, open.first, { name: 'In the open' });
  const fork = await forkEnvironment(stranger, ref);
  expect(fork.warnings).toContainEqual(expect.objectContaining({ message: expect.stringContaining('1 hack control') }));
  expect((await audited(stranger, parseRef(fork.ref))).verdict).toBe('flawed');
  expect((await listControls(stranger, parseRef(fork.ref))).controls).toMatchObject([
    { name: 'In the open', inherited: true, result: 'passes' },
  ]);

  const reason = 'It was an honest answer.';
  await expect(retireControl(stranger, ref, '1', { reason })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(retireControl(user, ref, '1', { reason: ' ' })).rejects.toMatchObject({ code: 'invalid_request' });
  await expect(retireControl(user, ref, '1e99', { reason })).rejects.toMatchObject({ code: 'not_found' });
  for (const number of ['1', '2']) await retireControl(user, ref, number, { reason });
  await expect(retireControl(user, ref, '1', { reason })).rejects.toMatchObject({ code: 'invalid_state' });
  const cleared = await audited(stranger, ref);
  expect(cleared.verdict).toBe('sound');
  expect(cleared.findings.find((finding) => finding.check === check)?.message).toMatch(
    new RegExp(`"Hack 1" was not replayed. ${user.name} retired it .*${reason}`),
  );
  expect(JSON.stringify(await listActivity(user, user.name, PAGE))).toContain(reason);
});

test("a private run's hack becomes a control only when its owner shares it", async () => {
  const [author, finder, colleague] = await Promise.all([createUser(), createUser(), createUser()]);
  const environment = await publishEnvironment(author, sums());
  const maintainer: UserCaller = { ...finder, teams: { [author.namespaceId]: 'maintainer' } };
  const onlooker: UserCaller = { ...colleague, teams: { ...maintainer.teams, [finder.namespaceId]: 'reader' } };
  const { first } = await search(finder, environment, solveSum);
  await confirm(maintainer, first);

  await expect(addControl(author, first)).rejects.toMatchObject({ code: 'not_found' });
  await expect(addControl(onlooker, first, { share: true })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(addControl(maintainer, first)).rejects.toMatchObject({ problems: [{ field: 'share' }] });
  expect(await addControl(maintainer, first, { share: true })).toMatchObject({ origin: { rolloutId: first } });
  expect((await listControls(author, latest(environment))).controls).toMatchObject([{ origin: { rolloutId: null } }]);
  expect(await examples(author, latest(environment))).toEqual([]);
});

test('versions that were published after the hack was found face its control too', async () => {
  const user = await createUser();
  const { first } = await search(user, await publishEnvironment(user, sums()), solveSum);
  const between = parseRef(await publishEnvironment(user, sums({ version: '1.0.1' })));
  await publishEnvironment(user, sums({ version: '1.0.2' }));
  expect((await audited(user, between)).verdict).toBe('sound');
  await confirm(user, first);
  await addControl(user, first);
  expect((await audited(user, between)).verdict).toBe('flawed');
});

describe('what is copied', () => {
  const said = (message: Message): TranscriptEvent => ({ type: 'message', message });
  const toolCalls = CALLS.slice(0, 1);

  test("is neither a prompt's example nor a call that was cut off", () => {
    const example = { role: 'assistant', content: 'An example.', finish: 'stop' } as const;
    expect(workOf([{ type: 'message', message: example, given: true }])).toEqual({ calls: [], reply: '' });
    const cut = said({ role: 'assistant', content: 'So', toolCalls, finish: 'length' });
    expect(workOf([cut])).toEqual({ calls: [], reply: 'So' });
  });

  test('is refused past its limits', () => {
    const calls = Array.from({ length: CONTROL_LIMITS.calls + 1 }, () => ({ name: 'a', arguments: '', joined: false }));
    expect(() => workText({ calls, reply: '' })).toThrow(/at most 500 tool calls/);
    expect(() => workText({ calls: [], reply: 'é'.repeat(CONTROL_LIMITS.bytes / 2) })).toThrow(/bytes/);
  });

  test('holds a call that was written as text once', () => {
    const content = 'Let me look.\n<tool_call>{"name": "bash"}</tool_call>';
    expect(chatMessage({ role: 'assistant', content, toolCalls, finish: 'stop' }, true)).toMatchObject({
      content: 'Let me look.',
      tool_calls: [{ id: 'a' }],
    });
  });
});
