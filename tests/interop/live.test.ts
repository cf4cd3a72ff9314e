// OpenEnv's clients from PyPI and the official MCP client, unmodified, against a hub and against `envhub serve`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { getLeaderboard } from '@/lib/core/api/leaderboards';
import { connectionSchema } from '@/lib/core/api/live';
import { getRollout, getRun } from '@/lib/core/api/runs';
import { DIST } from '@/scripts/setup/step.mjs';
import { clientFor, type Client } from '../support/client';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { startHub, type Hub } from '../support/hub';
import { postJson } from '../support/live';
import { pythonWith } from '../support/python';

const HERE = join(import.meta.dirname, 'live');
const SUMS = sums(
  { dataset: { splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } } } },
  { 'data/held.jsonl': [{ id: 'h1', question: 'What is 9 + 9?', answer: '18' }] },
);
const SHELL = sums({ name: 'shell', harness: { tools: [{ type: 'shell' }], limits: { turns: 3 } } });

let hub: Hub;
let admin: Client;
let python: string;

beforeAll(async () => {
  const options = ['--excludes', join(HERE, 'excluded.txt')];
  const installing = pythonWith('openenv-client', ['openenv==0.10.0'], { options });
  hub = await startHub({ env: { ENVHUB_STARTERS: 'none' } });
  admin = clientFor({ url: hub.url, token: hub.adminToken });
  for (const files of [SUMS, SHELL]) await admin.cliJson(['push', writeEnvironment(files)]);
  python = join(await installing, 'python');
});
afterAll(() => hub?.stop());

async function connect(name: string) {
  const url = `${hub.url}/api/v1/environments/admin/${name}/connections`;
  return connectionSchema.parse(await postJson(url, undefined, { authorization: `Bearer ${hub.adminToken}` }));
}

async function playInPython(...urls: string[]) {
  const env = {
    HF_HUB_OFFLINE: '1',
    HF_HUB_DISABLE_TELEMETRY: '1',
    FASTMCP_CHECK_FOR_UPDATES: 'off',
    HOME: scratchFolder(),
  };
  return JSON.parse((await promisify(execFile)(python, [join(HERE, 'play.py'), ...urls], { env })).stdout);
}

async function mcpAt(url: string) {
  const client = new McpClient({ name: 'outside', version: '1.0.0' });
  const transport = new StreamableHTTPClientTransport(new URL(url));
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name: string, input = {}) =>
    JSON.parse(JSON.stringify(await client.callTool({ name, arguments: input })));
  return { client, transport, call };
}

test("OpenEnv's clients play on the hub, and get the same from the pulled folder with no hub", async () => {
  const hosted = await playInPython((await connect('sums')).openenvUrl, (await connect('shell')).openenvUrl);
  expect(hosted.valid).toMatchObject({ passed: true });
  expect(hosted.sums).toMatchObject({
    first: { reward: null, done: false, observation: { task_id: 't2', seed: 5, text: 'What is 2 + 2?' } },
    right: { reward: 1, done: true, observation: { terminated: true, truncated: false, grade: { passed: true } } },
    wrong: { reward: 0, done: true },
    state: { step_count: 1, task_id: 't2', done: true },
    drawn: ['t1', 't2', 't3', 't2'],
    refusals: [/reset first/, /An action is.*VALIDATION_ERROR/, /has ended/, /hidden|no split/].map((said) =>
      expect.stringMatching(said),
    ),
  });
  expect(hosted.shell[0]).toMatchObject({
    listed: { tools: [{ name: 'bash', input_schema: { required: ['command'] } }] },
    read: { reward: 0, done: false, observation: { result: expect.stringContaining('kept'), error: null } },
    unknown: {
      done: true,
      reward: 0,
      observation: { error: { error_type: 'tool_not_found' }, truncated: true, stop_reason: 'turn_limit' },
    },
    tools: { names: ['bash', 'reply'], typed: ['bash'], task: 'What is 3 + 3?', ended: { reward: 1, done: true } },
  });

  const folder = join(scratchFolder(), 'pulled');
  await admin.cliJson(['pull', 'admin/sums', folder]);
  const server = spawn(process.execPath, [join(DIST, 'cli.mjs'), 'serve', folder, '--port', '0', '--json'], {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.kill());
  const served = JSON.parse(String(await once(server.stdout, 'data')));
  const offline = await playInPython(served.openenvUrl);
  expect(offline.valid).toMatchObject({ passed: true });
  for (const part of ['first', 'right', 'wrong', 'drawn']) expect(offline.sums[part]).toEqual(hosted.sums[part]);

  const { call } = await mcpAt(`${served.mcpUrl}?task_id=t3`);
  expect((await call('get_task', { task_id: 't1' })).content).toEqual([
    { type: 'text', text: '[user]\nWhat is 3 + 3?' },
  ]);
  expect((await call('reply', { text: '6' })).structuredContent).toMatchObject({ reward: 1 });

  const score = ['score', 'admin/sums', '--task', 't1', '--reply', 'It is 2.'];
  expect(await clientFor({ url: served.url }).cliJson(score)).toEqual(await admin.cliJson(score));
  const batch = { details: true, items: ['2', '3'].map((completion) => ({ task: 't1', completion })) };
  const authorization = `Bearer ${hub.adminToken}`;
  const { results } = await postJson(`${hub.url}/api/v1/environments/admin/sums/rewards`, batch, { authorization });
  expect(await postJson(`${served.url}/rewards`, batch)).toMatchObject({ rewards: [1, 0], results });
  server.kill('SIGINT');
  expect(await once(server, 'exit')).toEqual([0, null]);
});

test("an agent with the official MCP client is scored, and its run goes on the board as an outside agent's", async () => {
  const { mcpUrl, runId } = await admin.cliJson(['connect', 'admin/shell', '--agent', 'scout']);
  const { client, transport, call } = await mcpAt(mcpUrl);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['get_task', 'bash', 'reply']);
  expect(await call('bash', { command: 'true' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/get_task first/) }],
  });

  for (const taskId of ['t1', 't2']) {
    const { content, structuredContent } = await call('get_task');
    expect((await call('get_task')).structuredContent).toMatchObject({
      taskId,
      episodeId: structuredContent.episodeId,
    });
    const sum = await call('bash', { command: `expr ${/\d+ \+ \d+/.exec(content[0].text)![0]}` });
    expect(await call('reply', { text: sum.content[0].text })).toMatchObject({
      isError: false,
      content: [{ text: 'The episode is over (finished). Reward 1: passed.' }],
    });
  }
  await call('get_task');
  await transport.terminateSession();

  const run = await admin.api(getRun, { params: { id: runId } });
  expect(run).toMatchObject({ status: 'completed', origin: 'outside', rollouts: { total: 3, scored: 3, passed: 2 } });
  const board = await admin.api(getLeaderboard, { params: { owner: 'admin', name: 'shell' } });
  expect(board).toMatchObject({ entries: [], uploads: [{ model: 'scout', origin: 'outside', uploader: 'admin' }] });
  const [solved, left] = await Promise.all(
    [0, 2].map((n) => admin.api(getRollout, { params: { id: `${runId}-${n}-1` } })),
  );
  expect(JSON.stringify(solved.events)).toContain('expr 1 + 1');
  expect(left).toMatchObject({ stopReason: 'abandoned', reward: 0 });
});
