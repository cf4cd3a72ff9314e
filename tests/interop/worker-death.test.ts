import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { cancelRun, createRun, getRun, listRollouts } from '@/lib/core/api/runs';
import { clientFor, type Client } from '../support/client';
import { sums, writeEnvironment } from '../support/environments';
import { startHub, type Hub } from '../support/hub';
import { startModelServer, type ModelHandler } from '../support/model-server';

const twenty = Array.from({ length: 20 }, (_, n) => ({ id: `t${n}`, question: `What is ${n} + ${n}?`, answer: 2 * n }));
const solve = (prompt) => `${2 * Number(/\d+/.exec(prompt)![0])}`;
const bash = (command) => ({ toolCalls: [{ id: 'call', name: 'bash', arguments: { command } }] });

function readProcess(pid: string | number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Those that are alive; a zombie has no command line. */
function processes() {
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid))
    .map((pid) => ({
      pid: Number(pid),
      parent: Number(/PPid:\s*(\d+)/.exec(readProcess(pid, 'status'))?.[1]),
      command: readProcess(pid, 'cmdline'),
    }))
    .filter(({ command }) => command !== '');
}

function descendants(pid: number, all = processes()): number[] {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...descendants(child.pid, all)]);
}

/** A command that sleeps for a time that no other process has, so that it can be counted from outside. */
function markedSleep() {
  const seconds = `600.${randomInt(1e9)}`;
  return {
    command: `sleep ${seconds}`,
    count: () => processes().filter(({ command }) => command === `sleep\0${seconds}\0`).length,
  };
}

describe.each(['postgres', 'redis'] as const)('with the queue on %s', (queue) => {
  let hub: Hub;
  let admin: Client;

  beforeAll(async () => {
    hub = await startHub({ queue, env: { ENVHUB_LEASE_SECONDS: '4' } });
    admin = clientFor({ url: hub.url, token: hub.adminToken });
    for (const manifest of [
      { name: 'plain' },
      { name: 'shell', harness: { tools: [{ type: 'shell' }], limits: { commandSeconds: 900 } } },
    ]) {
      await admin.cliJson(['push', writeEnvironment(sums(manifest, { 'data/test.jsonl': twenty }))]);
    }
  });
  afterAll(() => hub?.stop());

  async function launch(name: string, handler: ModelHandler, request = {}) {
    const model = await startModelServer(handler);
    onTestFinished(() => model.stop());
    const body = {
      environment: `admin/${name}`,
      model: 'scripted',
      baseUrl: model.url,
      trials: 4,
      concurrency: 8,
      ...request,
    };
    const params = { id: (await admin.api(createRun, { body })).id };
    return { params, model, summary: () => admin.api(getRun, { params }) };
  }

  test('a worker killed at 50 of 80: 30 more run, and the cost of both halves is kept', async () => {
    let answers = 50;
    const reply = ({ prompt }) => ({
      content: solve(prompt),
      usage: { input: 10, output: answers >= 0 && answers < 50 ? 60 : 100 },
    });
    const run = await launch('plain', (call) => ((answers -= 1) >= 0 ? reply(call) : new Promise(() => {})), {
      price: { input: 0, output: 1000 },
    });
    await expect.poll(run.summary).toMatchObject({ rollouts: { scored: 50 }, running: 8, costUsd: 3 });
    await expect.poll(() => run.model.requests.length).toBe(58);

    process.kill(hub.workerPid(), 'SIGKILL');
    answers = 1000;
    await expect.poll(run.summary).toMatchObject({ status: 'completed' });
    expect(await run.summary()).toMatchObject({
      rollouts: { total: 80, scored: 80, errored: 0, passed: 80 },
      costUsd: 6,
    });
    expect(run.model.requests).toHaveLength(58 + 30);
  });

  test('a worker killed with 8 sandboxes live leaves none, and the run ends with exactly tasks × trials', async () => {
    const sleeper = markedSleep();
    let stuck = true;
    const run = await launch('shell', ({ messages, prompt }) => {
      if (messages.length > 1) return solve(prompt);
      return bash(stuck ? `setsid ${sleeper.command} & ${sleeper.command}` : 'true');
    });
    await expect.poll(sleeper.count).toBe(16);
    const started = descendants(hub.workerPid());
    expect(started.length).toBeGreaterThan(16);

    stuck = false;
    process.kill(hub.workerPid(), 'SIGKILL');
    await expect.poll(() => processes().filter(({ pid }) => started.includes(pid)), { timeout: 30_000 }).toEqual([]);
    await expect.poll(run.summary).toMatchObject({ status: 'completed' });

    const { rollouts } = await admin.api(listRollouts, { params: run.params });
    expect(new Set(rollouts.filter(({ passed }) => passed).map(({ taskId, trial }) => `${taskId} ${trial}`)).size).toBe(
      80,
    );
    expect(rollouts).toHaveLength(80);
    expect(rollouts.filter(({ attempts }) => attempts > 1).length).toBeGreaterThanOrEqual(8);
  });

  test("cancelling a run ends its sandboxes and leaves another run's alone", async () => {
    const [cancelled, other] = [markedSleep(), markedSleep()];
    const runs = [
      await launch('shell', () => bash(cancelled.command)),
      await launch('shell', () => bash(other.command), { concurrency: 2 }),
    ];
    await expect.poll(() => [cancelled.count(), other.count()]).toEqual([8, 2]);
    await admin.api(cancelRun, { params: runs[0].params });
    await expect.poll(cancelled.count, { timeout: 30_000 }).toBe(0);
    expect(other.count()).toBe(2);
    await admin.api(cancelRun, { params: runs[1].params });
  });
});
