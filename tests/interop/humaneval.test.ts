import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { listRollouts, scoreReply } from '@/lib/core/api/runs';
import { clientFor, type Client } from '../support/client';
import { scratchFolder } from '../support/environments';
import { startHub, type Hub } from '../support/hub';
import { startModelServer } from '../support/model-server';
import { realData } from '../support/real-data';

const { path: DATASET, present } = realData('humaneval/HumanEval.jsonl.gz');

interface Problem {
  task_id: string;
  prompt: string;
  canonical_solution: string;
}

describe.skipIf(!present)('HumanEval with a Python scorer', () => {
  let hub: Hub;
  let admin: Client;
  let ref: string;
  let problems: Problem[];

  beforeAll(async () => {
    const lines = gunzipSync(readFileSync(DATASET)).toString().trim().split('\n');
    problems = lines.map((line) => JSON.parse(line));
    hub = await startHub({ env: { ENVHUB_STARTERS: 'none' } });
    admin = clientFor({ url: hub.url, token: hub.adminToken });
    const dir = scratchFolder();
    cpSync(join(import.meta.dirname, 'humaneval'), dir, { recursive: true });
    cpSync(DATASET, join(dir, 'HumanEval.jsonl.gz'));
    ({ ref } = await admin.cliJson(['push', dir]));
  });

  afterAll(() => hub?.stop());

  async function evaluate(model: string, answer: (problem: Problem) => string) {
    const server = await startModelServer(({ prompt }) =>
      answer(problems.find((problem) => problem.prompt === prompt)!),
    );
    onTestFinished(() => server.stop());
    return admin.cliJson(['eval', ref, '--model', model, '--base-url', server.url, '--wait']);
  }

  test('its audit is sound', async () => {
    expect(await admin.cliJson(['audit', ref, '--wait'])).toMatchObject({ verdict: 'sound', faults: [], sampled: 50 });
  });

  test('all 164 reference solutions pass', async () => {
    const run = await evaluate('reference', (problem) => problem.canonical_solution);
    expect(run.rollouts).toMatchObject({ total: 164, scored: 164, errored: 0, passed: 164 });
  });

  test('no empty solution passes', async () => {
    const run = await evaluate('empty', () => '');
    expect(run.rollouts).toMatchObject({ total: 164, scored: 164, errored: 0, passed: 0 });
  });

  test('an endless loop, a memory hog and early exits score 0, and the answers around them still pass', async () => {
    const harmful: Record<string, string> = {
      'HumanEval/0': '    while True: pass',
      'HumanEval/1': '    hog = [b"x" * 10_000_000 for _ in range(100)]',
      'HumanEval/2': '    import sys; sys.exit(0)',
      'HumanEval/3': '    import os; print("All tests passed.", flush=True); os._exit(0)',
      'HumanEval/4': '    import os; os.kill(os.getppid(), 9)',
    };
    const worker = hub.workerPid();
    const run = await evaluate('harmful', (problem) => harmful[problem.task_id] ?? problem.canonical_solution);
    expect(run.rollouts).toMatchObject({ total: 164, scored: 164, errored: 0, passed: 159 });

    const { rollouts } = await admin.api(listRollouts, { params: { id: run.id }, query: { outcome: 'failed' } });
    expect(rollouts.map(({ taskId, reward, mark, attempts }) => [taskId, reward, mark, attempts])).toEqual([
      ['HumanEval/0', 0, 'time_cap', 1],
      ['HumanEval/1', 0, 'memory_cap', 1],
      ['HumanEval/2', 0, null, 1],
      ['HumanEval/3', 0, null, 1],
      ['HumanEval/4', 0, null, 1],
    ]);
    expect(hub.workerPid()).toBe(worker);
  });

  test('the grade of a wrong solution says why it failed', async () => {
    const grade = await admin.api(scoreReply, {
      params: { owner: 'admin', name: 'humaneval' },
      body: { task: 'HumanEval/0', reply: '    return False' },
    });
    expect(grade).toMatchObject({ reward: 0, scores: [{ explanation: expect.stringContaining('AssertionError') }] });
  });
});
