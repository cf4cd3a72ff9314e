// Two workers' ports behind a front, in this process, on a real database and real sandboxes.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import type { ConnectionRequestInput } from '@/lib/core/api/live';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { issueToken, revokeToken } from '@/lib/services/accounts/tokens';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { createConnection } from '@/lib/services/live/connect';
import { setVisibility } from '@/lib/services/registry/environments';
import { cancelRun, resumeRun, setRunVisibility } from '@/lib/services/runs/control';
import { getRun } from '@/lib/services/runs/read';
import { getRollout } from '@/lib/services/runs/rollouts';
import { EXPLANATION_WITHHELD } from '@/lib/services/runs/withheld';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums, type Files } from '../../support/environments';
import { marks } from '../../support/judge';
import { bash, postJson, resetLive } from '../../support/live';
import { startLiveHub } from '../../support/live-hub';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS, settled, useLauncher, useWorker } from '../../support/worker';
import { testSandboxes } from '../sandbox/driver';

const FRAMES = 30;
useDatabase({ ...LOOPBACK_MODELS, ENVHUB_RATE_LIVE: String(FRAMES) });
useWorker();
const { serve } = useLauncher();

const ROOM = 3;
const shell = (limits = {}) => sums({ harness: { tools: [{ type: 'shell' }], limits } });
const refusal = (code: string, said = /./) => ({ code, message: expect.stringMatching(said) });

let origin: string;
let workerUrls: string[];

beforeAll(async () => {
  const hub = await startLiveHub({ room: ROOM, workers: 2, sandboxes: testSandboxes({ sandboxSlots: 2 }) });
  ({ origin, workerUrls } = hub);
  return hub.stop;
});

async function player() {
  const user = await createUser();
  const { id, token } = await issueToken(db(), { userId: user.userId, name: 'live', scopes: ['read', 'run'] });
  const caller = await callerForToken(token);
  const connect = (ref: string, request: ConnectionRequestInput = {}) =>
    createConnection(caller, parseRef(ref), request, origin);
  return { user, connect, revoke: () => revokeToken(user, id) };
}

async function connected(files: Files, request?: ConnectionRequestInput) {
  const made = await player();
  const ref = await publishEnvironment(made.user, files);
  return { ...made, ref, connection: await made.connect(ref, request) };
}

async function socketTo({ openenvUrl }: { openenvUrl: string }) {
  const socket = new WebSocket(`${openenvUrl}/ws`);
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  async function ask(frame: object | string) {
    socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
    return JSON.parse(String(await once(socket, 'message').then(([data]) => data))).data;
  }
  return { socket, ask };
}

test('a repeated step is applied once, and a limit truncates where a reply terminates', async () => {
  const { connection } = await connected(shell({ turns: 3, tokens: 200 }));
  const { first, step, close } = await resetLive(connection, { taskId: 't2' });
  expect(first).toMatchObject({ seed: 0, split: 'test', reward: null, tools: [{ name: 'bash' }], left: { turns: 3 } });

  const append = { step: 1, ...bash('echo x >> log; wc -l < log') };
  const repeats = [...(await Promise.all([step(append), step(append)])), await step(append)];
  expect(repeats).toEqual([repeats[0], repeats[0], repeats[0]]);
  await expect(step({ step: 1, reply: '4' })).rejects.toMatchObject(refusal('invalid_state', /another action/));
  await expect(step({ step: 3, reply: '4' })).rejects.toMatchObject(refusal('invalid_state', /next step is 2/));
  const nested = JSON.parse('['.repeat(600) + ']'.repeat(600));
  const deep = step({ calls: [{ name: 'bash', arguments: { nested } }] });
  await expect(deep).rejects.toMatchObject(refusal('invalid_request', /500 levels/));
  await expect(step({})).rejects.toMatchObject(refusal('invalid_request', /needs a reply/));
  expect((await step(bash('cat log'))).messages).toMatchObject([
    { role: 'tool', content: expect.stringMatching(/^x\s*$/) },
  ]);
  const last = await step({ reply: '4' });
  expect(last).toMatchObject({ reward: 1, terminated: true, truncated: false, stopReason: 'finished' });
  expect(await step({ step: 3, reply: '4' })).toEqual(last);
  await expect(step({ reply: '4' })).rejects.toMatchObject(refusal('invalid_state', /has ended/));
  expect(await close()).toMatchObject({ reward: 1, terminated: true });

  const wordy = await resetLive(connection, { taskId: 't2' });
  const cut = await wordy.step({ reply: `${'well '.repeat(200)}4` });
  expect(cut).toMatchObject({ reward: 0, terminated: false, truncated: true, stopReason: 'token_limit' });
});

test("the agent's clock runs between steps, and an idle episode is reclaimed", async () => {
  const { connection, connect, ref } = await connected(sums(), { limits: { seconds: 0.05 } });
  const [slow, idle] = [await resetLive(connection), await resetLive(await connect(ref, { idleSeconds: 0.1 }))];
  await sleep(300);
  expect(await slow.step({ reply: '2' })).toMatchObject({ reward: 0, truncated: true, stopReason: 'time_limit' });
  await expect(idle.step({ reply: '2' })).rejects.toMatchObject(refusal('invalid_state', /without a step/));
});

test("a token's frames share its rate limit over all its sockets, and a refused one changes nothing", async () => {
  const { connection, connect, ref } = await connected(sums());
  const [first, second] = [await socketTo(connection), await socketTo(await connect(ref))];
  await first.ask({ type: 'reset', data: { task_id: 't1' } });
  for (let sent = 1; sent < FRAMES; sent++)
    expect(await second.ask('not JSON')).toMatchObject({ code: 'INVALID_JSON' });

  const refused = await first.ask({ type: 'step', data: { reply: '2' } });
  expect(refused).toMatchObject(refusal('RATE_LIMITED', /takes 30 live requests a minute/));
  expect(refused.retry_after).toBeGreaterThan(0);
  const other = await socketTo((await connected(sums())).connection);
  expect(await other.ask({ type: 'state' })).toMatchObject({ step_count: 0 });

  // The window ends.
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + refused.retry_after * 1000);
  onTestFinished(() => later.mockRestore());
  expect(await first.ask({ type: 'step', data: { reply: '2' } })).toMatchObject({ reward: 1, done: true });
  for (const { socket } of [first, second, other]) socket.close();
});

test('episodes spread over the workers and find their own again, and a full hub says so', async () => {
  const { connection, connect, ref } = await connected(sums());
  const episodes = [];
  for (let seed = 0; seed < 2 * ROOM; seed++) episodes.push(await resetLive(connection, { seed }));
  expect(new Set(episodes.map(({ first }) => first.episodeId.slice(0, 8))).size).toBe(2);
  await expect(resetLive(connection)).rejects.toMatchObject(refusal('hub_full'));
  const { ask } = await socketTo(connection);
  expect(await ask({ type: 'reset' })).toMatchObject({ code: 'CAPACITY_REACHED', max_sessions: ROOM });
  expect(await ask('{')).toMatchObject({ code: 'INVALID_JSON' });
  expect(await ask({ type: 'dance' })).toMatchObject({ code: 'UNKNOWN_TYPE' });

  const other = await connect(ref);
  await expect(postJson(`${other.restUrl + episodes[0].path}/close`)).rejects.toMatchObject(refusal('not_found'));
  expect(await episodes.pop()!.close()).toMatchObject({ reward: null, truncated: true });
  for (let tried = 0; tried < workerUrls.length; tried++) {
    const late = await socketTo(connection);
    await late.ask({ type: 'reset', data: { task_id: 't1' } });
    expect(await late.ask({ type: 'step', data: { reply: '2' } })).toMatchObject({ reward: 1, done: true });
  }
  for (const { first, step } of episodes)
    expect((await step({ reply: `${2 * ((first.seed % 3) + 1)}` })).reward).toBe(1);

  const boxed = (await connected(shell())).connection;
  const holders = [await resetLive(boxed), await resetLive(boxed)];
  await expect(resetLive(boxed)).rejects.toMatchObject(refusal('hub_full', /every sandbox/));
  await holders.pop()!.close();
  holders.push(await resetLive(boxed));
  for (const holder of holders) await holder.close();
});

test('a URL works only while it is whole and fresh, and the token and the access behind it stand', async () => {
  const { connection, connect, ref, user, revoke } = await connected(sums());
  const guest = (await (await player()).connect(ref)).restUrl;
  const brief = await connect(ref, { seconds: 3 });
  const begun = await resetLive(brief, { taskId: 't1' });
  const { ask, socket } = await socketTo(connection);
  await (await resetLive({ restUrl: guest })).close();
  for (const restUrl of [connection.restUrl.slice(0, -1), `${connection.restUrl}A`, `${origin}/live/x`]) {
    await expect(resetLive({ restUrl })).rejects.toMatchObject(refusal('not_found', /no such connection/));
  }
  const direct = connection.restUrl.replace(origin, workerUrls[0]);
  await expect(resetLive({ restUrl: direct })).rejects.toMatchObject(refusal('forbidden', /hub alone/));

  await setVisibility(user, parseRef(ref), 'private');
  await sleep(Math.max(1100, Date.parse(brief.expiresAt!) + 10 - Date.now()));
  await expect(resetLive({ restUrl: guest })).rejects.toMatchObject(refusal('forbidden', /has ended/));
  await expect(resetLive(brief)).rejects.toMatchObject(refusal('forbidden', /expired/));
  expect((await begun.step({ reply: '2' })).reward).toBe(1);

  await revoke();
  await sleep(1100);
  await expect(resetLive(connection)).rejects.toMatchObject(refusal('forbidden', /has ended/));
  const closed = once(socket, 'close');
  expect(await ask({ type: 'reset' })).toMatchObject({ code: 'SESSION_ERROR' });
  await closed;
  await expect(socketTo(connection)).rejects.toThrow('403');
});

test('hidden splits are served to nobody, withheld words stay withheld, and episodes count against the quota', async () => {
  const files = sums(
    {
      dataset: { splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } } },
      scoring: { rubric: [{ name: 'tests', type: 'script', file: 'grade.js' }] },
      withhold: ['grade.js'],
    },
    {
      'data/held.jsonl': [{ id: 'h1', question: 'Secret?', answer: '1' }],
      'grade.js': `export function score({ reply }) {
        if (reply === 'throw') throw new Error('CANARY');
        return { value: 1, explanation: 'CANARY' };
      }`,
    },
  );
  const { connection, connect, ref } = await connected(files);
  expect(connection.splits).toEqual([{ name: 'test', tasks: 3 }]);
  await expect(connect(ref, { split: 'held' })).rejects.toMatchObject(refusal('hidden_split'));
  await expect(resetLive(connection, { split: 'held' })).rejects.toMatchObject(refusal('hidden_split'));
  await expect(resetLive(connection, { taskId: 'h1' })).rejects.toMatchObject(refusal('not_found'));
  const explained = async (to: typeof connection) =>
    (await (await resetLive(to)).step({ reply: '' })).grade!.scores[0].explanation;
  expect(await explained(connection)).toBe(EXPLANATION_WITHHELD);

  const stranger = await player();
  await db().namespace.update({ where: { id: stranger.user.namespaceId }, data: { quotas: { rollouts: 2 } } });
  const theirs = await stranger.connect(ref);
  expect(await explained(theirs)).toBe(EXPLANATION_WITHHELD);
  const failing = (await resetLive(theirs)).step({ reply: 'throw' });
  await expect(failing).rejects.toMatchObject(refusal('scoring_failed', /^The environment failed\. Its message/));
  await expect(resetLive(theirs)).rejects.toMatchObject(refusal('quota_exceeded'));
});

test("an outside agent plays each of a run's trials once, however it leaves them", async () => {
  const { connection, connect, ref, user } = await connected(sums(), {
    run: { agent: 'scout', trials: 2 },
    idleSeconds: 0.5,
  });
  const id = connection.runId!;
  await expect(resetLive(connection, { seed: 4 })).rejects.toMatchObject(refusal('invalid_request', /seed/));
  for (const seed of [0, 1]) {
    const { first, close } = await resetLive(connection, { taskId: 't3' });
    expect(first).toMatchObject({ seed, rolloutId: `${id}-2-${seed + 1}` });
    expect(await close()).toMatchObject({ reward: 0, stopReason: 'abandoned' });
  }
  await expect(resetLive(connection, { taskId: 't3' })).rejects.toMatchObject(refusal('invalid_state', /every trial/));
  expect((await readLeaderboard(user, parseRef(ref))).unranked).toMatchObject([
    { origin: 'outside', reasons: ['running'] },
  ]);
  await expect(setRunVisibility(user, id, 'private')).rejects.toMatchObject(refusal('invalid_state'));
  await expect((await player()).connect(ref, { runId: id })).rejects.toMatchObject(refusal('forbidden'));

  await resetLive(connection);
  const again = await connect(ref, { runId: id });
  const { ask, socket } = await socketTo(again);
  await ask({ type: 'reset' });
  await ask({ type: 'reset' });
  expect(await ask({ type: 'step', data: { reply: '2' } })).toMatchObject({
    reward: 1,
    observation: { grade: { scores: [] } },
  });
  await ask({ type: 'reset' });
  socket.terminate();

  expect(await settled(user, id)).toMatchObject({ status: 'completed', rollouts: { total: 6, scored: 6, passed: 1 } });
  await expect(resetLive(again)).rejects.toMatchObject(refusal('run_over'));
  expect(await getRollout(user, `${id}-0-2`)).toMatchObject({ grade: { scores: [{ extracted: '2' }] }, attempts: 1 });
  expect(await readLeaderboard(user, parseRef(ref))).toMatchObject({
    entries: [],
    uploads: [{ model: 'scout', origin: 'outside' }],
  });

  const second = await connect(ref, { run: { agent: 'scout' } });
  const open = await resetLive(second);
  await cancelRun(user, second.runId!);
  await settled(user, second.runId!);
  await expect(open.step({ reply: '2' })).rejects.toMatchObject(refusal('invalid_state', /cancelled/));
  await expect(resumeRun(user, second.runId!)).rejects.toMatchObject(refusal('invalid_state', /cannot go on/));
  expect((await readLeaderboard(user, parseRef(ref))).uploads).toMatchObject([{ cancelledRuns: 1 }]);
});

test("a judge is called with the connection's key, and after a refusal a run only grades again", async () => {
  const model = await serve(({ headers }) =>
    headers.authorization === 'Bearer right-key' ? marks(true) : { status: 401 },
  );
  const { user, connect } = await player();
  const rubric = [{ name: 'fair', type: 'judge', model: 'arbiter', checklist: ['It is right.'] }];
  const ref = await publishEnvironment(user, sums({ scoring: { rubric } }));
  const judge = (apiKey: string) => ({ model: 'arbiter', baseUrl: model.url, apiKey });
  await expect(connect(ref)).rejects.toMatchObject(refusal('invalid_request', /graded by arbiter/));
  expect((await (await resetLive(await connect(ref, { judge: judge('right-key') }))).step({ reply: '2' })).reward).toBe(
    1,
  );

  const recorded = await connect(ref, { judge: judge('wrong-key'), run: { agent: 'scout' } });
  const id = recorded.runId!;
  await expect((await resetLive(recorded)).step({ reply: '2' })).rejects.toMatchObject(refusal('model_failed'));
  await expect(resetLive(recorded)).rejects.toMatchObject(refusal('invalid_state', /paused/));
  await resumeRun(user, id, { judgeApiKey: 'right-key' });
  await expect.poll(async () => (await getRun(user, id)).rollouts).toMatchObject({ scored: 1, errored: 0 });
  const next = await resetLive(recorded);
  expect(next.first.taskId).toBe('t2');
  expect((await next.step({ reply: '4' })).reward).toBe(1);
});

test('a user is played by the named model, or else by a script that is labelled as such', async () => {
  const model = await serve(({ prompt }) => {
    const { topics, message, points } = JSON.parse(prompt);
    return topics ? JSON.stringify({ questions: [{ text: message, topics: [1] }] }) : `Arr! ${points.join(' ')}`;
  });
  const script = { facts: [{ name: 'number', cues: ['which number'], say: 'The number is 21.' }] };
  const files = sums(
    { harness: { tools: [{ type: 'user', model: 'actor' }] } },
    { 'data/test.jsonl': [{ id: 't1', question: 'Double my number.', answer: '42', user: script }] },
  );
  const { connection, connect, ref, user } = await connected(files);
  expect(connection.standIns).toEqual(['user']);
  const { first, step } = await resetLive(connection);
  expect(JSON.stringify(first)).not.toContain('number is 21');
  expect(await step({ reply: 'Which number?' })).toMatchObject({
    terminated: false,
    standIns: ['user'],
    messages: [{ from: 'user', content: expect.stringContaining('21') }],
  });
  expect((await step({ reply: '42' })).reward).toBe(1);
  await expect(connect(ref, { run: { agent: 'scout' } })).rejects.toMatchObject(
    refusal('invalid_request', /played by actor/),
  );

  const cast = await resetLive(await connect(ref, { cast: { user: { model: 'actor', baseUrl: model.url } } }));
  expect(cast.first.standIns).toEqual([]);
  expect((await cast.step({ reply: 'Which number?' })).messages).toMatchObject([{ content: 'Arr! The number is 21.' }]);
  await cast.close();

  const terms = { cast: { user: { model: 'actor', baseUrl: model.url } }, specification: 'full' as const };
  const recorded = await connect(ref, { ...terms, run: { agent: 'scout' } });
  const full = await resetLive(recorded);
  expect(full.first.messages.at(-1)).toMatchObject({ from: 'user', content: 'The number is 21.' });
  expect(await getRun(user, recorded.runId!)).toMatchObject({ standard: false, setup: { specification: 'full' } });
  const kinds = async () => new Set((await getRollout(user, full.first.rolloutId)).events.map(({ type }) => type));
  expect(await kinds()).toEqual(new Set(['message']));
  await full.close();
  expect(await kinds()).toContain('briefing');
});
