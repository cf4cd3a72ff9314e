import { describe, expect, it } from 'vitest';
import { resumeRun } from '@/lib/services/runs/control';
import { estimateRun } from '@/lib/services/runs/estimate';
import { getRun } from '@/lib/services/runs/read';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { launch } = useLauncher();

/** A reply of 100 tokens costs 10 cents, and one of 200, the most allowed, 20. */
const priced = { price: { input: 0, output: 1000 }, sampling: { maxTokens: 200 } };
const tenCents = (call) => ({ content: solveSum(call), usage: { input: 10, output: 100 } });

describe('cost', () => {
  it('is unknown, never $0, without a price', async () => {
    const run = await launch(tenCents);
    expect((await getRun(run.user, run.id)).costUsd).toBeNull();
    expect(await run.settled()).toMatchObject({ costUsd: null, tokens: { input: 30, output: 300 } });
    expect((await run.first()).costUsd).toBeNull();
  });

  it('is unknown when the server reports no usage', async () => {
    const run = await launch((call) => ({ content: solveSum(call), usage: null }), priced);
    expect(await run.settled()).toMatchObject({ costUsd: null, rollouts: { passed: 3 } });
  });

  it.each([
    ['has cache writes at their own price', { input: 1000, cachedInput: 100, cacheWrite: 1250 }, 0.087],
    ['is unknown where cache writes have no price', { input: 1000, cachedInput: 100 }, null],
    ['needs no such price where input is free', { input: 0 }, 0],
  ])('%s', async (_, prices, costUsd) => {
    const details = { cached_tokens: 20, cache_write_tokens: 60 };
    const usage = { prompt_tokens: 90, completion_tokens: 1, prompt_tokens_details: details };
    const body = { choices: [{ message: { content: '0' }, finish_reason: 'stop' }], usage };
    const request = { price: { ...prices, output: 0 } };
    const run = await launch(() => ({ status: 200, body }), request, sums({}, manySums(1)));
    expect(await run.settled()).toMatchObject({ costUsd, tokens: { input: 90 } });
  });

  it('counts a reply that broke off and was asked for again, where the provider billed it', async () => {
    const choices = [{ message: { content: 'It is' }, finish_reason: 'error' }];
    const broken = [{ status: 200, body: { choices, usage: { prompt_tokens: 10, completion_tokens: 50 } } }];
    const run = await launch((call) => broken.shift() ?? tenCents(call), priced);
    expect(await run.settled()).toMatchObject({ costUsd: 0.35, tokens: { output: 350 }, rollouts: { passed: 3 } });
  });

  it("is estimated from the model's last run", async () => {
    const run = await launch(tenCents, priced);
    await run.settled();
    const request = { environment: run.environment, model: 'scripted', baseUrl: run.model.url, trials: 10, ...priced };
    expect(await estimateRun(run.user, request)).toMatchObject({
      rollouts: 30,
      costUsd: expect.closeTo(3),
      ranks: true,
    });
    expect(await estimateRun(run.user, { ...request, price: undefined, sample: 2 })).toMatchObject({
      rollouts: 20,
      costUsd: null,
      ranks: false,
    });
  });
});

describe('a budget', () => {
  it('pauses the run within the cap at any concurrency, and the run resumes with more', async () => {
    const run = await launch(tenCents, { ...priced, budgetUsd: 5, concurrency: 64 }, sums({}, manySums(80)));
    // The 50th call would fit as it turns out, but its worst case does not.
    expect(await run.settled()).toMatchObject({ status: 'paused', pause: { reason: 'budget_reached' }, costUsd: 4.9 });
    expect(run.model.requests).toHaveLength(49);

    await resumeRun(run.user, run.id, { budgetUsd: 10 });
    expect(await run.settled()).toMatchObject({ status: 'completed', costUsd: 8, rollouts: { passed: 80 } });
    expect(run.model.requests).toHaveLength(80);
  });

  it('counts a dropped call at its worst case, since it may have been billed', async () => {
    const run = await launch(() => ({ drop: true }), { ...priced, budgetUsd: 0.5, concurrency: 1 });
    expect((await run.settled()).pause!.message).toContain('up to $0.40 went on unanswered calls');
    expect(run.model.requests).toHaveLength(2);
  });

  it('learns from a server that ignores the limit on tokens', async () => {
    const oneDollar = (call) => ({ content: solveSum(call), usage: { input: 10, output: 1000 } });
    const run = await launch(oneDollar, { ...priced, budgetUsd: 2.5, concurrency: 1 }, sums({}, manySums(10)));
    expect(await run.settled()).toMatchObject({ status: 'paused', costUsd: 2 });
  });

  it('remembers the dearest such call, not the latest', async () => {
    const output = [1000, 300];
    const overrunning = async (call) => {
      const usage = { input: 10, output: output.shift() ?? 1000 };
      await expect.poll(() => output).toEqual([]);
      if (usage.output === 300) await expect.poll(async () => (await getRun(run.user, run.id)).costUsd).toBe(1);
      return { content: solveSum(call), usage };
    };
    const run = await launch(overrunning, { ...priced, budgetUsd: 1.9, concurrency: 2 }, sums({}, manySums(10)));
    await run.settled();
    await resumeRun(run.user, run.id);
    expect(await run.settled()).toMatchObject({ status: 'paused', costUsd: 1.3 });
  });

  it('bounds replies that had no bound, and says so in the setup', async () => {
    const run = await launch(tenCents, { price: priced.price, budgetUsd: 100 });
    expect((await run.settled()).setup.agent).toMatchObject({ sampling: { maxTokens: 4096 } });
  });

  it('is refused without a price', async () => {
    await expect(launch(tenCents, { budgetUsd: 5 })).rejects.toThrow(
      /budgetUsd: A budget cannot be kept without the model's price/,
    );
  });
});
