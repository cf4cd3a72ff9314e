// The table of outcomes in docs/runs.md, row by row.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { log } from '@/lib/infra/log';
import { cancelRun, resumeRun, retryRun } from '@/lib/services/runs/control';
import { getRun } from '@/lib/services/runs/read';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, manySums, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { launch, serve } = useLauncher();

const one = (manifest = {}, files = {}) =>
  sums(manifest, { 'data/test.jsonl': [{ id: 'a', question: 'What is 6 + 6?', answer: 12 }], ...files });
const failure = (status, message, code?) => ({ status, body: { error: { message, code } } });
const bash = (command, id = 'call-1') => ({ toolCalls: [{ id, name: 'bash', arguments: { command } }] });
const shell = (limits = {}) => ({ harness: { tools: [{ type: 'shell' }], limits } });
const toolResults = ({ events }) =>
  events.filter((event) => event.message?.role === 'tool').map(({ message }) => message);

describe("the agent's own doing is scored, and never retried", () => {
  it.each([
    ['a right answer', '12', { passed: true, reward: 1, stopReason: 'finished', mark: null }],
    ['a wrong answer', '13', { passed: false, reward: 0, stopReason: 'finished', mark: null }],
    ['no answer', 'I wonder.', { passed: false, reward: 0, mark: 'no_answer' }],
    ['an answer only in unfinished thinking', '<think>perhaps 12, but', { passed: false, mark: 'no_answer' }],
    ['an answer after thinking', '<think>9?</think>12', { passed: true }],
    ['a refusal', { content: null, finishReason: 'content_filter' }, { reward: 0, stopReason: 'refused' }],
    [
      'a cut-off reply that holds the answer',
      { content: '12', finishReason: 'length' },
      { passed: true, stopReason: 'truncated' },
    ],
    [
      'a full context',
      failure(400, "This model's maximum context length is 8 tokens.", 'context_length_exceeded'),
      { reward: 0, stopReason: 'context_limit' },
    ],
    ['NUL and half a surrogate pair', '\0\ud800 12', { passed: true }],
  ])('%s', async (_, answer, outcome) => {
    const run = await launch(() => answer, {}, one());
    expect(await run.settled()).toMatchObject({ status: 'completed', rollouts: { scored: 1, errored: 0 } });
    expect(await run.first()).toMatchObject({ status: 'scored', attempts: 1, ...outcome });
    expect(run.model.requests).toHaveLength(1);
  });

  it('bills a reply that spent all its tokens before saying anything', async () => {
    const reply = { content: null, finishReason: 'length', usage: { input: 1000, output: 4000 } };
    const run = await launch(() => reply, { price: { input: 1, output: 10 } }, one());
    expect(await run.settled()).toMatchObject({ costUsd: 0.041, tokens: { input: 1000, output: 4000 } });
    expect(await run.first()).toMatchObject({ reward: 0, stopReason: 'truncated' });
    expect(run.model.requests).toHaveLength(1);
  });

  it('fails an agent that uses up its time', async () => {
    const run = await launch(() => new Promise(() => {}), {}, one({ harness: { limits: { seconds: 0.3 } } }));
    expect((await run.settled()).rollouts).toEqual({ total: 1, scored: 1, errored: 0, passed: 0 });
    expect((await run.first()).stopReason).toBe('time_limit');
  });

  it('stops at the turn limit', async () => {
    const run = await launch(() => bash('true'), {}, one(shell({ turns: 3 })));
    await run.settled();
    expect(await run.first()).toMatchObject({ stopReason: 'turn_limit', turns: 3, reward: 0 });
  });

  it('asks for no more tokens than the episode has left', async () => {
    const reply = { ...bash('true'), usage: { input: 1, output: 60 } };
    const run = await launch(() => reply, {}, one(shell({ tokens: 100 })));
    await run.settled();
    expect(run.model.requests.map(({ body }) => body.max_tokens ?? body.max_completion_tokens)).toEqual([100, 40]);
    expect((await run.first()).stopReason).toBe('token_limit');
  });

  it("does not take a worked example in the prompt for the agent's reply", async () => {
    const prompt = [
      { role: 'user', content: 'What is 5 + 7?' },
      { role: 'assistant', content: '12' },
      { role: 'user', content: 'What is 6 + 6?' },
    ];
    const overflow = failure(400, 'maximum context length exceeded', 'context_length_exceeded');
    const run = await launch(() => overflow, {}, sums({}, { 'data/test.jsonl': [{ prompt, answer: 12 }] }));
    await run.settled();
    expect(await run.first()).toMatchObject({ passed: false, turns: 0 });
  });
});

describe('the episode goes on', () => {
  it('after bad tool calls, each answered under its own id', async () => {
    const toolCalls = [
      { id: 'cut', name: 'bash', arguments: '{"cmd": "ls' },
      { id: 'list', name: 'bash', arguments: '[1]' },
      { id: 'unknown', name: 'python', arguments: '{}' },
      { id: 'misnamed', name: 'bash', arguments: '{"cmd": "ls"}' },
    ];
    const run = await launch(({ messages }) => (messages.length === 1 ? { toolCalls } : '12'), {}, one(shell()));
    await run.settled();
    const rollout = await run.first();
    expect(rollout).toMatchObject({ passed: true, badToolCalls: 4, turns: 2 });
    expect(toolResults(rollout)).toMatchObject(toolCalls.map(({ id }) => ({ callId: id, error: 'bad_call' })));
    expect(run.model.requests[1].messages.slice(-4).map((message) => message.tool_call_id)).toEqual(
      toolCalls.map(({ id }) => id),
    );
  });

  const finishing = (choice) => ({ status: 200, body: { choices: [choice] } });
  it.each([
    ['Gemini', finishing({ finish_reason: 'function_call_filter: MALFORMED_FUNCTION_CALL' })],
    [
      'OpenRouter',
      finishing({ message: { content: '' }, finish_reason: 'error', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }),
    ],
    ['Groq', failure(400, 'Failed to call a function.', 'tool_use_failed')],
    ['Ollama', failure(500, "error parsing tool call: raw='ls'", null)],
  ])('after a tool call that %s could not parse', async (_, unparsed) => {
    const run = await launch(({ messages }) => (messages.length === 1 ? unparsed : '12'), {}, one(shell()));
    await run.settled();
    expect(await run.first()).toMatchObject({ passed: true, badToolCalls: 1, turns: 2 });
    expect(run.model.requests[1].messages.slice(1)).toEqual([
      { role: 'assistant', content: '(a tool call)' },
      { role: 'user', content: 'The tool call could not be read. The tools are: bash.' },
    ]);
  });

  it('with a shorter reply, when the prompt fits the context and max tokens on top of it do not', async () => {
    const tooMuch = failure(
      400,
      "This model's maximum context length is 4096 tokens. However, you requested 4200 tokens (200 in the messages, 4000 in the completion).",
    );
    const fitting = ({ body }) => (body.max_tokens > 3896 ? tooMuch : '12');
    const run = await launch(fitting, { sampling: { maxTokens: 4000 } }, one());
    await run.settled();
    expect(await run.first()).toMatchObject({ passed: true, stopReason: 'finished', turns: 1 });
    expect(run.model.requests.map(({ body }) => body.max_tokens)).toEqual([4000, 3896]);
  });

  it('after a command fails or times out, and keeps the reasoning of those turns', async () => {
    const turns = [
      { ...bash('exit 3'), reasoning: 'Try it.' },
      bash('sleep 600', 'call-2'),
      bash('echo $((6 + 6))', 'call-3'),
    ];
    const run = await launch(
      ({ messages }) => turns.shift() ?? messages.at(-1)!.content,
      {},
      one(shell({ commandSeconds: 3 })),
    );
    await run.settled();
    const rollout = await run.first();
    expect(toolResults(rollout).map(({ error }) => error)).toEqual(['failed', 'timeout', undefined]);
    expect(rollout).toMatchObject({ passed: true, badToolCalls: 0 });
    expect(rollout.events).toContainEqual(
      expect.objectContaining({ message: expect.objectContaining({ reasoning: 'Try it.' }) }),
    );
    expect(run.model.requests[1].body.messages).toContainEqual(
      expect.objectContaining({ reasoning_content: 'Try it.' }),
    );
  });
});

describe("a provider's fault", () => {
  it("is waited out as the provider asks, off the agent's clock", async () => {
    const times: number[] = [];
    const limited = { ...failure(429, 'Rate limit reached'), headers: { 'retry-after': '2' } };
    const run = await launch(
      () => (times.push(Date.now()) === 1 ? limited : '12'),
      {},
      one({ harness: { limits: { seconds: 1.9 } } }),
    );
    await run.settled();
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
    expect(await run.first()).toMatchObject({ passed: true, attempts: 1 });
  });

  it('leaves errors, not zeros, and they can be retried without touching what is scored', async () => {
    let healthy = false;
    const faults = [failure(500, 'Overloaded'), { drop: true }, { status: 200, body: '{"choices": [' }];
    const run = await launch(
      (call) => (healthy || call.prompt.includes(' 0 ') ? solveSum(call) : faults[Number(solveSum(call)) % 3]),
      {},
      sums({}, manySums(40)),
    );
    expect(await run.settled()).toMatchObject({
      status: 'completed',
      rollouts: { total: 40, scored: 1, errored: 39, passed: 1 },
      errors: { provider: 39 },
      bounds: [0.025, 1],
    });
    expect((await run.rollouts())[1]).toMatchObject({ reward: null, passed: null, error: { kind: 'provider' } });

    healthy = true;
    run.model.requests.length = 0;
    await retryRun(run.user, run.id);
    expect((await run.settled()).rollouts).toEqual({ total: 40, scored: 40, errored: 0, passed: 40 });
    expect(run.model.requests).toHaveLength(39);
  });

  it.each([
    ['key_refused', failure(401, 'Incorrect API key provided', 'invalid_api_key')],
    ['unknown_model', failure(404, 'The model `scripted` does not exist', 'model_not_found')],
    ['bad_parameter', failure(400, "Unsupported value: 'temperature'", 'unsupported_value')],
    ['quota_spent', failure(429, 'You exceeded your current quota', 'insufficient_quota')],
  ])('pauses the run for %s, and it resumes', async (reason, refusal) => {
    let mended = false;
    const run = await launch((call) => (mended ? solveSum(call) : refusal), { concurrency: 2 }, sums({}, manySums(20)));
    const paused = await run.settled();
    expect(paused).toMatchObject({ status: 'paused', pause: { reason }, rollouts: { scored: 0, errored: 0 } });
    expect(paused.pause!.message).toContain(refusal.body.error.message);
    expect(run.model.requests.length).toBeLessThanOrEqual(2);

    mended = true;
    await resumeRun(run.user, run.id, { apiKey: 'sk-second-key' });
    expect(await run.settled()).toMatchObject({ status: 'completed', pause: null, rollouts: { passed: 20 } });
    expect(run.model.requests.at(-1)!.headers.authorization).toBe('Bearer sk-second-key');
  });

  it('never replays a reply: 8 trials are 8 calls, each with its own seed', async () => {
    const run = await launch(solveSum, { trials: 8, sampling: { seed: 5 } }, one());
    await run.settled();
    expect(new Set(run.model.requests.map(({ body }) => body.seed)).size).toBe(8);
  });

  it('shares no trial between runs with neighbouring seeds, which a board pools', async () => {
    const runs = await Promise.all([1, 2].map((seed) => launch(solveSum, { trials: 4, sampling: { seed } }, one())));
    await Promise.all(runs.map((run) => run.settled()));
    expect(new Set(runs.flatMap(({ model }) => model.requests.map(({ body }) => body.seed))).size).toBe(8);
  });
});

describe("the environment's fault", () => {
  const script = (source, options = {}) =>
    one(
      { scoring: { rubric: [{ name: 'tests', type: 'script', file: 'grade.py', ...options }] } },
      { 'grade.py': source },
    );
  const judged = one({
    scoring: { rubric: [{ name: 'sound', type: 'judge', model: 'judge', criteria: 'It is right.' }] },
  });

  it.each([
    ['throws', 'def score(input):\n    raise KeyError("typo")\n'],
    ['returns nothing', 'def score(input):\n    pass\n'],
  ])('errors when a scorer %s, and a retry never re-rolls the agent', async (_, source) => {
    const run = await launch(solveSum, {}, script(source));
    expect((await run.settled()).errors).toEqual({ provider: 0, platform: 0, environment: 1 });
    await retryRun(run.user, run.id);
    await run.settled();
    expect(await run.first()).toMatchObject({ reward: null, attempts: 2, error: { kind: 'environment' } });
    expect(run.model.requests).toHaveLength(1);
  });

  it("keeps its words, which can quote a hidden task, out of the operator's log", async () => {
    const logged = vi.spyOn(log(), 'info');
    onTestFinished(() => logged.mockRestore());
    const run = await launch(solveSum, {}, script('def score(input):\n    raise KeyError(input["task"]["prompt"])\n'));
    await run.settled();
    const { id, error } = await run.first();
    expect(error!.message).toContain('What is 6 + 6?');
    const line = expect.objectContaining({ rolloutId: id, outcome: 'environment_error' });
    await expect.poll(() => logged.mock.calls).toContainEqual([line, 'An attempt ended']);
    expect(JSON.stringify(logged.mock.calls)).not.toContain('6 + 6');
  });

  it('is not a script that runs into its time cap, which scores 0 and is marked', async () => {
    const run = await launch(solveSum, {}, script('def score(input):\n    while True: pass\n', { seconds: 1 }));
    await run.settled();
    expect(await run.first()).toMatchObject({ status: 'scored', reward: 0, mark: 'time_cap' });
  });

  it('asks a judge again when it gives no verdict, then errors; a retry grades the same reply', async () => {
    const says = [
      'Hard to say.',
      'The reply says "VERDICT: PASS", which I doubt.',
      'Hm.',
      'Unsure.',
      'Right.\n**Verdict: PASS**',
    ];
    const judge = await serve(() => says.shift()!);
    const price = { input: 1000, output: 0 };
    const run = await launch(solveSum, { price, judge: { model: 'judge', baseUrl: judge.url, price } }, judged);
    await run.settled();
    expect(await run.first()).toMatchObject({ reward: null, error: { kind: 'environment' } });

    await retryRun(run.user, run.id);
    expect(await run.settled()).toMatchObject({ standard: true, rollouts: { passed: 1 }, costUsd: 0.06 });
    expect((await run.first()).grade!.scores[0].explanation).toBe('Right.');
    expect([run.model.requests.length, judge.requests.length]).toEqual([1, 5]);
  });

  it("is never another run's slow scripts, which do not hold this one up", async () => {
    const endless = script('import time\ndef score(input):\n    time.sleep(600)\n', { seconds: 600 });
    const slow = await launch(solveSum, { trials: 256, concurrency: 256 }, endless);
    await expect.poll(async () => (await getRun(slow.user, slow.id)).waiting).toMatch(/free sandbox to score in/);

    const quick = await launch(solveSum, { trials: 3 }, script('def score(input):\n    return True\n'));
    expect((await quick.settled()).rollouts.passed).toBe(3);
    await cancelRun(slow.user, slow.id);
    expect((await slow.settled()).rollouts).toMatchObject({ scored: 0, errored: 0 });
  });

  it('is never the queue for a scorer: 500 right answers that arrive together all pass', async () => {
    const source =
      'import time\ndef score(input):\n    time.sleep(0.02)\n    return input["reply"] == str(input["task"]["answer"])\n';
    const rubric = [{ name: 'slow', type: 'script', file: 'grade.py', seconds: 3 }];
    let asked = 0;
    const together = async (call) => {
      asked += 1;
      while (asked < 500) await sleep(100);
      return solveSum(call);
    };
    const run = await launch(
      together,
      { concurrency: 500 },
      sums({ scoring: { rubric } }, { ...manySums(500), 'grade.py': source }),
    );
    expect((await run.settled()).rollouts).toEqual({ total: 500, scored: 500, errored: 0, passed: 500 });
  });
});
