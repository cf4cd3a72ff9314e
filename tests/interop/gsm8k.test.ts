import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { getLeaderboard } from '@/lib/core/api/leaderboards';
import { getEnvironment } from '@/lib/core/api/registry';
import { clientFor, type Client } from '../support/client';
import { scratchFolder, writeEnvironment } from '../support/environments';
import { startHub, type Hub } from '../support/hub';
import { startModelServer, type ModelServer } from '../support/model-server';
import { realData } from '../support/real-data';

const problems = realData('gsm8k/test.jsonl');
const solutions = realData('gsm8k/example_model_solutions.jsonl');
const CORRECT = { '6b_finetuning': 286, '6b_verification': 515, '175b_finetuning': 458, '175b_verification': 742 };

const MANIFEST = String.raw`format: 1
name: gsm8k
version: 1.0.0
description: Grade-school word problems
dataset:
  splits:
    test: { file: test.jsonl }
harness:
  system: 'End with a line "A: <number>".'
scoring:
  reference: 'A: {target}'
  rubric:
    - { name: correct, type: number, extract: 'A:\s*(.+)', target: '####\s*(.+)' }
`;

describe.skipIf(!problems.present || !solutions.present)('GSM8K, with four recorded models replayed', () => {
  let hub: Hub;
  let admin: Client;
  let replay: ModelServer;
  let folder: string;
  let pushed;
  let tasks;
  let recorded: Map<string, Record<string, { solution: string; is_correct: boolean }>>;
  const runs = {};

  beforeAll(async () => {
    recorded = new Map(solutions.rows().map((row) => [row.question, row]));
    replay = await startModelServer(({ model, prompt }) => recorded.get(prompt)![model].solution, { record: false });
    hub = await startHub({ env: { ENVHUB_STARTERS: 'none', ENVHUB_AUDITS: undefined } });
    admin = clientFor({ url: hub.url, token: hub.adminToken });
    folder = writeEnvironment({ 'envhub.yaml': MANIFEST, 'test.jsonl': readFileSync(problems.path) });
    pushed = await admin.cliJson(['push', folder]);
    ({ tasks } = await admin.cliJson(['tasks', pushed.ref]));
    for (const model of Object.keys(CORRECT)) {
      runs[model] = await admin.cliJson(['eval', pushed.ref, '--model', model, '--base-url', replay.url, '--wait']);
    }
  });

  afterAll(() => Promise.all([hub?.stop(), replay?.stop()]));

  test('it is audited unasked, and is sound', async () => {
    const shown = () => admin.api(getEnvironment, { params: { owner: 'admin', name: 'gsm8k' } });
    await expect.poll(shown).toMatchObject({ audit: { audited: true } });
    expect(await admin.cliJson(['audit', pushed.ref, '--wait'])).toMatchObject({
      verdict: 'sound',
      faults: [],
      sampled: 200,
    });
  });

  test.each(Object.entries(CORRECT))(
    "%s passes %i, with the publishers' verdict on every task",
    async (model, passed) => {
      expect(runs[model]).toMatchObject({
        status: 'completed',
        rollouts: { total: 1319, scored: 1319, errored: 0, passed },
      });
      expect(runs[model].passRate).toBeCloseTo(passed / 1319, 12);

      const { rollouts } = await admin.cliJson(['runs', 'rollouts', runs[model].id]);
      const published = tasks.map(({ id, prompt }) => [id, recorded.get(prompt)![model].is_correct]);
      expect(rollouts.map(({ taskId, passed }) => [taskId, passed])).toEqual(published);
    },
  );

  test('the leaderboard ranks them in that order', async () => {
    const { entries } = await admin.api(getLeaderboard, { params: { owner: 'admin', name: 'gsm8k' } });
    expect(entries.map(({ rank, model, rollouts }) => [rank, model, rollouts.passed])).toEqual([
      [1, '175b_verification', 742],
      [2, '6b_verification', 515],
      [3, '175b_finetuning', 458],
      [4, '6b_finetuning', 286],
    ]);
  });

  test('the comparison of 6b_verification with 175b_finetuning has the published values', async () => {
    expect(await admin.cliJson(['compare', runs['6b_verification'].id, runs['175b_finetuning'].id])).toMatchObject({
      won: 209,
      lost: 152,
      difference: expect.closeTo(0.0432, 4),
      standardError: expect.closeTo(0.0144, 4),
      p: expect.closeTo(0.00315, 5),
    });
  });

  test('the reference passes every task, and doing nothing passes none', async () => {
    const baseline = (name) => admin.cliJson(['eval', pushed.ref, '--baseline', name, '--wait']);
    expect([(await baseline('reference')).passRate, (await baseline('nothing')).passRate]).toEqual([1, 0]);
  });

  test('one reply is scored as a run scores it', async () => {
    const [{ id }] = tasks;
    const score = (reply) => admin.cliJson(['score', pushed.ref, '--task', id, '--reply', reply]);
    expect(await score('A: $18.00')).toMatchObject({ reward: 1, passed: true });
    expect(await score('A: 26')).toMatchObject({ reward: 0, passed: false });
  });

  test('pulling gives the same bytes', async () => {
    const pulled = join(scratchFolder(), 'pulled');
    expect(await admin.cliJson(['pull', pushed.ref, pulled])).toMatchObject({ ref: pushed.ref, digest: pushed.digest });
    expect(readdirSync(pulled).sort()).toEqual(readdirSync(folder).sort());
    for (const file of readdirSync(folder))
      expect(readFileSync(join(pulled, file)).equals(readFileSync(join(folder, file)))).toBe(true);
  });
});
