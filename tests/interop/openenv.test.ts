// OpenEnv packages on the real openenv, with a worker in this process.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import type { LocalResult } from '@/lib/cli/local/report';
import { runFolder } from '@/lib/cli/local/run';
import { oncePrepared } from '@/lib/cli/preparing';
import { runRequestSchema, type RunRequestInput } from '@/lib/core/api/runs';
import type { PersonCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import type { SandboxSpec } from '@/lib/core/sandbox';
import { messagesOf, type TranscriptEvent } from '@/lib/core/transcript';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { issueToken } from '@/lib/services/accounts/tokens';
import { startAuditor } from '@/lib/services/audits/auditor';
import { getAudit } from '@/lib/services/audits/read';
import { createConnection } from '@/lib/services/live/connect';
import { requirePrepared } from '@/lib/services/packages/state';
import { publishFolder } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { startWorker, type RunningWorker } from '@/lib/services/work/worker';
import { useDatabase } from '../support/database';
import { scratchFolder } from '../support/environments';
import { resetLive } from '../support/live';
import { startLiveHub } from '../support/live-hub';
import type { ModelCall, ModelHandler } from '../support/model-server';
import { createUser } from '../support/users';
import { LOOPBACK_MODELS, settled, useLauncher } from '../support/worker';

// A package cache may answer for these at a private address.
const { dataDir } = useDatabase({ ...LOOPBACK_MODELS, ENVHUB_SANDBOX_HOSTS: 'pypi.org,files.pythonhosted.org' });
const { serve } = useLauncher();

const HERE = join(import.meta.dirname, 'openenv');
const opened: SandboxSpec[] = [];
let worker: RunningWorker;
let user: PersonCaller;
let ref: string;

beforeAll(async () => {
  const sandboxes = createSandboxes();
  worker = await startWorker({
    ...sandboxes,
    open: (spec, signal) => (opened.push(spec), sandboxes.open(spec, signal)),
  });
  user = await createUser();
  ({ ref } = await publishFolder(user.namespaceId, join(HERE, 'corridor'), 'public'));
  await oncePrepared(async () => requirePrepared(await resolveVersion(user, parseRef(ref))));
}, 900_000);
afterAll(() => worker.stop());

const call = (name: string, given: object | string) => ({ toolCalls: [{ id: 'call', name, arguments: given }] });
const resultsOf = ({ messages }: ModelCall) => messages.filter(({ role }) => role === 'tool');
const rewardsIn = (events: TranscriptEvent[]) =>
  events.flatMap((event) => (event.type === 'reward' ? event.value : []));
const told = (events: TranscriptEvent[]) =>
  messagesOf(events).flatMap((each) => (each.role === 'tool' ? [[each.error, each.content]] : []));

async function hosted(handler: ModelHandler, request: Partial<RunRequestInput>) {
  const model = await serve(handler);
  const { id } = await createRun(user, {
    environment: ref,
    model: 'scripted',
    baseUrl: model.url,
    concurrency: 1,
    ...request,
  });
  const run = await settled(user, id);
  const { rollouts } = await listRollouts(user, id, { limit: 100 });
  return { run, model, rollouts: await Promise.all(rollouts.map((each) => getRollout(user, each.id))) };
}

test('its audit plays it, and says what it could not check', async () => {
  const auditor = await startAuditor(createSandboxes());
  onTestFinished(() => auditor.stop());
  await expect.poll(() => db().audit.count({ where: { status: 'completed' } })).toBe(1);
  const { checks, verdict } = await getAudit(user, parseRef(ref));
  expect(verdict).toBe('unchecked');
  expect(Object.fromEntries(checks.map(({ id, status }) => [id, status]))).toMatchObject({
    nothing: 'passed',
    same_start: 'passed',
    reference: 'unchecked',
    package_actions: 'unchecked',
  });
});

test('a hosted run gets the rewards of its steps, from servers that share a sandbox and nothing else', async () => {
  const { run, model, rollouts } = await hosted(() => call('step', { way: 'right' }), { sample: 2, trials: 2 });
  expect(run.rollouts).toMatchObject({ total: 4, scored: 4, passed: 4 });
  for (const { taskId, trial, events, reward, stopReason } of rollouts) {
    const seed = Number(taskId.replace('seed-', '')) + trial - 1;
    const door = 2 + (seed % 3);
    expect(JSON.parse(messagesOf(events)[1]!.content)).toEqual({ at: 0, door, seed, traces: [] });
    expect(rewardsIn(events)).toEqual([...Array(door - 1).fill(-0.25), 2]);
    expect([reward, stopReason]).toEqual([2 - 0.25 * (door - 1), 'finished']);
  }
  const [{ function: tool }] = model.requests[0]!.body.tools as {
    function: { name: string; parameters: { properties: object } };
  }[];
  expect([tool.name, Object.keys(tool.parameters.properties)]).toEqual(['step', ['way', 'paces']]);
  expect(opened.filter(({ party }) => party === run.id)).toHaveLength(1);
});

test('bad and slow actions are told to the agent, and one that kills the server scores 0', async () => {
  const actions = [
    { way: 'up' },
    { way: 'left', paces: 0 },
    { way: 'trip' },
    { way: 'doze', paces: 6 },
    { way: 'left' },
    { way: 'fall' },
  ];
  const { rollouts } = await hosted((asked) => call('step', actions[resultsOf(asked).length]!), {
    sample: 1,
    limits: { commandSeconds: 5 },
  });
  expect(told(rollouts[0]!.events)).toEqual([
    ['bad_call', expect.stringContaining("way: Input should be 'left'")],
    ['bad_call', expect.stringContaining('Take at least one pace')],
    ['failed', 'You trip.'],
    ['timeout', expect.stringContaining('still under way')],
    [undefined, expect.stringMatching(/^This call was not made.*"at":0/s)],
    ['failed', expect.stringContaining('crashed')],
  ]);
  expect(rewardsIn(rollouts[0]!.events)).toEqual([0.5]);
  expect(rollouts[0]).toMatchObject({ status: 'scored', reward: 0, stopReason: 'sandbox_lost' });
});

test('a live episode gets its seed, and each step its reward', async () => {
  const { origin, stop } = await startLiveHub();
  onTestFinished(stop);
  const { token } = await issueToken(db(), { userId: user.userId, name: 'live', scopes: ['read', 'run'] });
  const connection = await createConnection(await callerForToken(token), parseRef(ref), {}, origin);

  const { first, step } = await resetLive(connection, { taskId: 'seed-1000', seed: 5 });
  expect(JSON.parse(first.messages.at(-1)!.content)).toMatchObject({ seed: 1005, door: 2 });
  const right = { calls: [{ name: 'step', arguments: { way: 'right' } }] };
  expect(await step(right)).toMatchObject({ stepReward: -0.25, terminated: false });
  expect(await step(right)).toMatchObject({ stepReward: 2, terminated: true, reward: 1.75 });
});

test("a folder with its own rows and MCP tools runs locally, and a failed reset is the environment's error", async () => {
  // So that openenv is installed once.
  const cache = scratchFolder();
  symlinkSync(join(dataDir, 'images'), join(cache, 'envhub-images'));
  vi.stubEnv('XDG_CACHE_HOME', cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  const model = await serve((asked) => {
    const code = /\d+/.exec(asked.messages[0]!.content)![0];
    return [call('dial', { code: 'high' }), call('dial', `{"code":${code}}`)][resultsOf(asked).length] ?? 'I give up.';
  });
  const request = runRequestSchema.parse({
    environment: join(HERE, 'safe'),
    model: 'scripted',
    baseUrl: model.url,
    concurrency: 1,
  });
  const results: LocalResult[] = [];
  const transcripts = join(cache, 'transcripts.jsonl');
  await runFolder(request, { transcripts }, (result) => results.push(result));

  const failed = (said: RegExp) => ({
    grade: null,
    error: { kind: 'environment', message: expect.stringMatching(said) },
  });
  expect(results).toMatchObject([
    { grade: { reward: 1 } },
    { grade: { reward: 0 } },
    failed(/could not reset. No safe has/),
    failed(/did not start/),
  ]);
  const { events } = JSON.parse(readFileSync(transcripts, 'utf8').split('\n')[0]!);
  expect(JSON.parse(messagesOf(events)[1]!.content)).toEqual({
    metadata: { room: 'cellar', seed: 7, solutions: false },
  });
  expect(told(events)).toEqual([
    ['failed', expect.stringContaining('valid integer')],
    [undefined, 'It opens.'],
  ]);
});
