// 200 live episodes open at once on a real hub, through the front, beside a bare server that answers the same frames.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import { call } from '@/lib/cli/client';
import { table } from '@/lib/cli/output';
import { createConnection } from '@/lib/core/api/live';
import { formatCount } from '@/lib/core/format';
import { withWorkload, WORKLOAD } from './hub';
import { peakMegabytes } from './memory';
import { quantile } from './quantiles';
import { question, sumOf } from './workload';

const AT_ONCE = 200;
const GIVE_UP_MS = 120_000;

const resultSchema = z.object({ type: z.literal('observation'), data: z.object({ reward: z.number().nullable() }) });

interface Load {
  name: string;
  rounds: number;
  /** Shell commands of an episode. */
  commands: number;
}

const LOADS: Load[] = [
  { name: 'Single turn', rounds: 20, commands: 0 },
  { name: 'Five turns with a shell', rounds: 1, commands: 4 },
];

/** No step is made until every episode of the round is open, so all 200 are open together. */
async function play(url: string, { rounds, commands }: Load): Promise<{ rate: number; p50: number; p99: number }> {
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  const sockets = Array.from({ length: AT_ONCE }, () => new WebSocket(url));
  const times: number[] = [];
  async function ask(socket: WebSocket, type: string, data: object): Promise<number | null> {
    const sent = performance.now();
    socket.send(JSON.stringify({ type, data }));
    const text = String((await once(socket, 'message', { signal: AbortSignal.any([signal]) }))[0]);
    if (type === 'step') times.push(performance.now() - sent);
    const result = resultSchema.safeParse(JSON.parse(text)).data;
    if (!result) throw new Error(`A live episode failed: ${text}`);
    return result.data.reward;
  }
  async function solve(socket: WebSocket, index: number): Promise<void> {
    const command = { type: 'call_tool', tool_name: 'bash', arguments: { command: 'echo counted >> log' } };
    for (let made = 0; made < commands; made++) await ask(socket, 'step', command);
    const reward = await ask(socket, 'step', { reply: `A: ${sumOf(index)}` });
    if (reward !== 1) throw new Error(`The right reply to task ${index} earned ${reward}.`);
  }
  try {
    await Promise.all(sockets.map((socket) => once(socket, 'open')));
    const started = performance.now();
    for (let round = 0; round < rounds; round++) {
      await Promise.all(sockets.map((socket, seed) => ask(socket, 'reset', { seed })));
      await Promise.all(sockets.map(solve));
    }
    const rate = (AT_ONCE * rounds * 1000) / (performance.now() - started);
    return { rate, p50: quantile(times, 0.5), p99: quantile(times, 0.99) };
  } finally {
    for (const socket of sockets) socket.terminate();
  }
}

async function bareRate(load: Load): Promise<number> {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  const frame = JSON.stringify({ type: 'observation', data: { observation: { text: question(0) }, reward: 1 } });
  server.on('connection', (socket) => socket.on('message', () => socket.send(frame)));
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return (await play(url, load).finally(() => server.close())).rate;
}

function measure(load: Load): Promise<string[]> {
  const tools = load.commands > 0 ? [{ type: 'shell' }] : [];
  return withWorkload({ tasks: AT_ONCE, tools, env: { ENVHUB_SANDBOX_SLOTS: String(2 * AT_ONCE) } }, async (hub) => {
    const { openenvUrl } = await call(createConnection, { params: WORKLOAD, body: {} }, hub.credentials);
    const { rate, p50, p99 } = await play(`${openenvUrl}/ws`, load);
    const share = `${((100 * rate) / (await bareRate(load))).toFixed(1)}%`;
    const steps = [p50, p99].map((ms) => `${Math.round(ms)} ms`);
    return [load.name, formatCount(Math.round(rate)), share, ...steps, peakMegabytes(hub.workerPid())];
  });
}

export async function benchLive(): Promise<string> {
  const rows = [];
  for (const load of LOADS) rows.push(await measure(load));
  const header = [
    '',
    'EPISODES A SECOND',
    'OF A BARE SOCKET',
    'MEDIAN STEP',
    '99TH PERCENTILE',
    "WORKER'S PEAK MEMORY",
  ];
  return `${AT_ONCE} live episodes at once, over OpenEnv's WebSocket\n${table(header, rows)}\nTarget: ${AT_ONCE} at once, all scored.`;
}
