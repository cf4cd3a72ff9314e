// The worker's memory over a run and then over one ten times its size, during which small runs are started.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { call } from '@/lib/cli/client';
import { table } from '@/lib/cli/output';
import { signUp } from '@/lib/core/api/accounts';
import { createRun } from '@/lib/core/api/runs';
import { formatCount } from '@/lib/core/format';
import { withWorkload, type BenchHub } from './hub';
import { megabytes, peakBytes } from './memory';
import { startModel, takeTally } from './model-process';
import type { Bench } from './part';
import { median } from './quantiles';
import { awaitPassing, singleTurnLoad, type Load } from './runs';

const TIMES = 10;
const SMALL_TASKS = 5;
const ENV = { ENVHUB_SIGNUP: 'open', ENVHUB_ALLOWED_HOSTS: '127.0.0.1' };
const PAUSE_MS = 1000;
const RUN = { environment: 'admin/bench', model: 'instant' };

interface Small {
  who: string;
  requestedAt: number;
  /** From the request to the model's first call, and to the last stored result. */
  startMs: number;
  endMs: number;
}

/** One after another and by each user in turn. They have a model of their own, which tells when it was first called. */
async function smallRuns(hub: BenchHub, tokens: Record<string, string>, goesOn: () => boolean): Promise<Small[]> {
  const { baseUrl, stop } = await startModel();
  const runs: Small[] = [];
  try {
    while (goesOn()) {
      for (const [who, token] of Object.entries(tokens)) {
        await sleep(PAUSE_MS);
        const requestedAt = Date.now();
        const run = await call(createRun, { body: { ...RUN, baseUrl, sample: SMALL_TASKS } }, { url: hub.url, token });
        const endMs = (await awaitPassing(hub, run, SMALL_TASKS)) - requestedAt;
        runs.push({ who, requestedAt, startMs: (await takeTally(baseUrl)).firstCallAt - requestedAt, endMs });
      }
    }
    return runs;
  } finally {
    stop();
  }
}

function smallRow(who: string, runs: Small[]): string[] {
  if (runs.length === 0) throw new Error('The large run ended before each user had started a small one.');
  const spread = (field: 'startMs' | 'endMs'): string[] => {
    const times = runs.map((run) => run[field]);
    return [median(times), Math.max(...times)].map((ms) => `${ms} ms`);
  };
  return [who, String(runs.length), ...spread('startMs'), ...spread('endMs')];
}

async function measure(bench: Bench, hub: BenchHub, { tasks, trials, concurrency }: Load): Promise<string> {
  const account = { name: 'another', password: randomBytes(12).toString('hex') };
  const { token } = await call(signUp, { body: account }, hub.credentials);
  const tokens = { 'The same user': hub.adminToken, 'Another user': token };

  async function run(sample?: number): Promise<{ rollouts: number; rate: number; bytes: number; endedAt: number }> {
    const [startedAt, rollouts] = [Date.now(), (sample ?? TIMES * tasks) * trials];
    const body = { ...RUN, baseUrl: bench.baseUrl, sample, trials, concurrency };
    const endedAt = await awaitPassing(hub, await call(createRun, { body }, hub.credentials), rollouts);
    return { rollouts, rate: (1000 * rollouts) / (endedAt - startedAt), bytes: peakBytes(hub.workerPid()), endedAt };
  }
  const usual = await run(tasks);
  let underWay = true;
  const [large, all] = await Promise.all([
    run().finally(() => (underWay = false)),
    smallRuns(hub, tokens, () => underWay),
  ]);
  const small = all.filter(({ requestedAt }) => requestedAt < large.endedAt);
  bench.record({ usual, large, small });

  const sizes = [usual, large].map(({ rollouts, rate, bytes }) => [
    formatCount(rollouts),
    formatCount(Math.round(rate)),
    megabytes(bytes),
    `${(bytes / usual.bytes).toFixed(2)}×`,
  ]);
  const starts = Object.keys(tokens).map((who) =>
    smallRow(
      who,
      small.filter((one) => one.who === who),
    ),
  );
  return [
    `Two runs on one worker, ${concurrency} in flight`,
    table(['ROLLOUTS', 'A SECOND', "WORKER'S PEAK MEMORY", 'OF THE FIRST'], sizes),
    `Runs of ${SMALL_TASKS} tasks during the second`,
    table(['', 'RUNS', 'TO THE FIRST CALL, MEDIAN', 'WORST', 'TO THE END, MEDIAN', 'WORST'], starts),
    'Targets: flat memory under 300 MB, and a start within 2 s.',
  ].join('\n');
}

export function benchLarge(bench: Bench): Promise<string> {
  const load = singleTurnLoad(bench.options);
  const [queue = 'postgres'] = bench.options.queue;
  return withWorkload({ tasks: TIMES * load.tasks, queue, env: ENV }, (hub) => measure(bench, hub, load));
}
