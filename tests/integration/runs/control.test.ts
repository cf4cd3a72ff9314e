import { describe, expect, it } from 'vitest';
import { runSummarySchema } from '@/lib/core/api/runs';
import { ANONYMOUS } from '@/lib/core/caller';
import { db } from '@/lib/infra/db';
import { addEndpoint } from '@/lib/services/models/endpoints';
import { createModel, updateModel } from '@/lib/services/models/saved';
import { cancelRun, resumeRun, retryRun, setRunVisibility } from '@/lib/services/runs/control';
import { createRun } from '@/lib/services/runs/create';
import { getRun, listRuns } from '@/lib/services/runs/read';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, sums } from '@/tests/support/environments';
import { createUser } from '@/tests/support/users';
import { LOOPBACK_MODELS, manySums, settled, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { launch, serve } = useLauncher();

const code = (expected) => expect.objectContaining({ code: expected });

describe('a run', () => {
  it('gives the figures of its tasks and trials', async () => {
    const seen = new Map();
    const passesOfFour = { 'What is 1 + 1?': 4, 'What is 2 + 2?': 2, 'What is 3 + 3?': 0 };
    const run = await launch(
      (call) =>
        seen.set(call.prompt, (seen.get(call.prompt) ?? 0) + 1).get(call.prompt) <= passesOfFour[call.prompt]
          ? solveSum(call)
          : '-1',
      { trials: 4 },
    );
    expect(runSummarySchema.parse(await run.settled())).toMatchObject({
      origin: 'custom',
      rollouts: { total: 12, scored: 12, errored: 0, passed: 6 },
      passRate: 0.5,
      standardError: expect.closeTo(0.5 / Math.sqrt(3)),
      passAtK: { 1: expect.closeTo(0.5), 4: expect.closeTo(2 / 3) },
      passAllK: { 4: expect.closeTo(1 / 3) },
    });
  });

  it('speaks to Anthropic, with the system prompt and the key', async () => {
    const run = await launch(
      solveSum,
      { provider: 'anthropic', apiKey: 'sk-ant-test' },
      sums({ harness: { system: 'Be brief.' } }),
    );
    expect((await run.settled()).rollouts.passed).toBe(3);
    expect(run.model.requests[0]).toMatchObject({
      path: '/v1/messages',
      headers: { authorization: 'Bearer sk-ant-test' },
    });
    expect(run.model.requests[0].messages[0]).toEqual({ role: 'system', content: 'Be brief.' });
    expect(JSON.stringify([await run.settled(), await db().run.findMany()])).not.toContain('sk-ant-test');
  });

  it('never has more calls in flight than its concurrency', async () => {
    let [now, most] = [0, 0];
    const counting = async (call) => {
      most = Math.max(most, (now += 1));
      await expect.poll(() => most).toBeGreaterThanOrEqual(3);
      // Time for a fourth call to come, if there were one.
      await new Promise((resolve) => setTimeout(resolve, 50));
      now -= 1;
      return solveSum(call);
    };
    await (await launch(counting, { concurrency: 3 }, sums({}, manySums(20)))).settled();
    expect(most).toBe(3);
  });

  it('can be cancelled with calls in flight, and resumed to exactly its results', async () => {
    let answering = 10;
    const run = await launch(
      (call) => ((answering -= 1) >= 0 ? solveSum(call) : new Promise(() => {})),
      { concurrency: 4 },
      sums({}, manySums(30)),
    );
    await expect.poll(() => run.model.requests.length).toBe(14);
    await cancelRun(run.user, run.id);
    expect(await run.settled()).toMatchObject({ status: 'cancelled', rollouts: { scored: 10, errored: 0 } });

    answering = Infinity;
    await resumeRun(run.user, run.id);
    expect(await run.settled()).toMatchObject({ status: 'completed', rollouts: { total: 30, passed: 30 } });
    expect(run.model.requests).toHaveLength(34);
    for (const act of [cancelRun, resumeRun, retryRun])
      await expect(act(run.user, run.id)).rejects.toEqual(code('invalid_state'));
  });

  it('says that it waits for a rate limit, in the provider’s words only to its owner', async () => {
    const run = await launch(() => ({
      status: 429,
      headers: { 'retry-after': '60' },
      body: { error: { message: 'Slow down, org-7' } },
    }));
    await expect
      .poll(async () => (await getRun(run.user, run.id)).waiting)
      .toMatch(/Waiting to call the model again.*org-7/);
    expect((await getRun(ANONYMOUS, run.id)).waiting).toBe('Waiting to call the model again.');
    await cancelRun(run.user, run.id);
    await run.settled();
    expect(JSON.stringify(await run.first())).toContain('org-7');
    expect(JSON.stringify(await getRollout(ANONYMOUS, (await run.first()).id))).not.toContain('org-7');
  });

  it('draws the same sample for the same seed', async () => {
    const drawn = async (sampleSeed) => {
      const run = await launch(solveSum, { sample: 5, sampleSeed }, sums({}, manySums(100)));
      expect(await run.settled()).toMatchObject({ selection: 'sample', tasks: 5, rollouts: { passed: 5 } });
      return (await run.rollouts()).map(({ taskId }) => taskId);
    };
    expect(await drawn(1)).toEqual(await drawn(1));
    expect(await drawn(1)).not.toEqual(await drawn(2));
  });

  it('is standard only under the limits of its version', async () => {
    const files = sums({ harness: { limits: { turns: 5 } } });
    const [same, other] = [
      await launch(solveSum, { limits: { turns: 5 } }, files),
      await launch(solveSum, { limits: { turns: 6 } }, files),
    ];
    expect([(await same.settled()).standard, (await other.settled()).standard]).toEqual([true, false]);
  });

  it('runs baselines with no model', async () => {
    const user = await createUser();
    const environment = await publishEnvironment(user, sums());
    for (const [baseline, passRate] of [
      ['reference', 1],
      ['nothing', 0],
    ] as const) {
      const { id } = await createRun(user, { environment, baseline });
      expect(await settled(user, id)).toMatchObject({ origin: 'baseline', passRate, costUsd: 0 });
    }
  });

  it("takes up a saved model's new key, but never one for another base URL", async () => {
    const user = await createUser();
    const model = await serve((call) =>
      call.headers.authorization === 'Bearer right' ? solveSum(call) : { status: 401, body: {} },
    );
    const saved = await createModel(user, { label: 'mine', model: 'scripted', baseUrl: model.url, apiKey: 'wrong' });
    const { id } = await createRun(user, { environment: await publishEnvironment(user, sums()), model: 'mine' });
    expect((await settled(user, id)).pause!.reason).toBe('key_refused');

    await updateModel(user, saved.id, { baseUrl: `${model.url}/elsewhere`, apiKey: 'for-elsewhere' });
    await resumeRun(user, id);
    expect((await settled(user, id)).pause!.message).toContain('another base URL');
    expect(JSON.stringify(model.requests)).not.toContain('for-elsewhere');

    await updateModel(user, saved.id, { baseUrl: model.url, apiKey: 'right' });
    await resumeRun(user, id);
    expect((await settled(user, id)).rollouts.passed).toBe(3);
  });

  it.each([
    [{ model: undefined, baseUrl: undefined }, /model: A run needs an agent/],
    [{ baseline: 'nothing' }, /baseline: A run has one agent/],
    [{ baseUrl: undefined }, /no saved model scripted/],
    [{ trials: 0 }, /trials: /],
    [{ split: 'dev' }, /no split "dev". Its splits are: test/],
    [{ judge: { model: 'judge' } }, /has no judge/],
    [{ subset: 'nothing' }, /no subset/],
    [{ temperature: 1 }, /temperature/],
  ])('is refused before it starts: %j', async (request, message) => {
    await expect(launch(solveSum, request)).rejects.toThrow(message);
  });
});

describe('lists', () => {
  it('page through runs and rollouts without gaps', async () => {
    const run = await launch((call) => (call.prompt.includes('2') ? 'no' : solveSum(call)), { trials: 3 });
    await run.settled();
    const second = await createRun(run.user, { environment: run.environment, baseline: 'nothing' });
    const newest = await listRuns(ANONYMOUS, { environment: run.environment, limit: 1 });
    const older = await listRuns(ANONYMOUS, { environment: run.environment, limit: 1, cursor: newest.nextCursor! });
    expect([newest.runs[0].id, older.runs[0].id, older.nextCursor]).toEqual([second.id, run.id, null]);

    const first = await listRollouts(ANONYMOUS, run.id, { outcome: 'passed', limit: 4 });
    const rest = await listRollouts(ANONYMOUS, run.id, { outcome: 'passed', cursor: first.nextCursor! });
    expect([...first.rollouts, ...rest.rollouts].map(({ taskId, trial }) => `${taskId}.${trial}`)).toEqual([
      't1.1',
      't1.2',
      't1.3',
      't3.1',
      't3.2',
      't3.3',
    ]);
    expect((await listRollouts(ANONYMOUS, run.id, { task: 't2', mark: 'no_answer' })).rollouts).toHaveLength(3);
  });
});

describe('access', () => {
  it('keeps a private run and its transcripts from strangers, who cannot change a public one either', async () => {
    const run = await launch(solveSum, { visibility: 'private' });
    await run.settled();
    const stranger = await createUser();
    const rollout = (await run.first()).id;
    await expect(getRun(stranger, run.id)).rejects.toEqual(code('not_found'));
    await expect(getRollout(stranger, rollout)).rejects.toEqual(code('not_found'));
    expect((await listRuns(stranger, { owner: run.user.name })).runs).toEqual([]);

    await setRunVisibility(run.user, run.id, 'public');
    expect((await getRollout(stranger, rollout)).passed).toBe(true);
    expect((await getRun(stranger, run.id)).setup.agent).toMatchObject({ baseUrl: new URL(run.model.url).origin });
    await expect(cancelRun(stranger, run.id)).rejects.toEqual(code('forbidden'));
    await expect(cancelRun({ ...run.user, scopes: ['read'] }, run.id)).rejects.toEqual(code('insufficient_scope'));
  });

  it('sends a hidden split only to endpoints that its owner or the admin chose, and shows only the totals', async () => {
    const hidden = sums({ dataset: { splits: { test: { file: 'data/test.jsonl', hidden: true } } } });
    const own = await launch(solveSum, {}, hidden);
    expect((await own.settled()).rollouts.passed).toBe(3);

    const stranger = await createUser();
    const request = { environment: own.environment, model: 'scripted', baseUrl: own.model.url };
    await expect(createRun(stranger, request)).rejects.toEqual(code('hidden_split'));
    await addEndpoint(await createUser({ admin: true }), own.model.url);
    const { id } = await createRun(stranger, request);
    expect(await settled(stranger, id)).toMatchObject({ origin: 'verified', passRate: 1, tasksVisible: false });
    await expect(listRollouts(stranger, id)).rejects.toEqual(code('hidden_split'));
    await expect(getRollout(stranger, `${id}-0-1`)).rejects.toEqual(code('hidden_split'));
    expect((await getRollout(own.user, `${id}-0-1`)).task.id).toBe('t1');
  });

  it("keeps a hidden task out of the reason why a stranger's run waits or pauses", async () => {
    const hidden = sums({ dataset: { splits: { test: { file: 'data/test.jsonl', hidden: true } } } });
    let status = 429;
    const echo = ({ prompt }) => ({
      status,
      headers: { 'retry-after': '1' },
      body: { error: `Cannot take ${prompt}` },
    });
    const own = await launch(echo, {}, hidden);
    await addEndpoint(await createUser({ admin: true }), own.model.url);
    const stranger = await createUser();
    const { id } = await createRun(stranger, {
      environment: own.environment,
      model: 'scripted',
      baseUrl: own.model.url,
      // Under the owner's key, its calls would wait out the owner's refusals and not their own.
      apiKey: 'sk-stranger',
    });
    await expect.poll(async () => (await getRun(stranger, id)).waiting).toBe('Waiting to call the model again.');

    status = 400;
    expect((await settled(stranger, id)).pause!.message).toBe('The provider rejected the request (HTTP 400).');
    expect((await own.settled()).pause!.message).toContain('Cannot take What is');
  });
});
