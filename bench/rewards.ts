// Built-in scorings a second through a real hub, beside the same scoring in this process with no hub at all.
import { call } from '@/lib/cli/client';
import { table } from '@/lib/cli/output';
import { getEnvironment, listTasks } from '@/lib/core/api/registry';
import { REWARD_LIMITS, scoreCompletions, type ScoredBatch } from '@/lib/core/api/rewards';
import { scoreReply } from '@/lib/core/api/runs';
import { formatCount } from '@/lib/core/format';
import type { SandboxDriver } from '@/lib/core/sandbox';
import { scoreBatch } from '@/lib/live/scoring';
import { withWorkload, WORKLOAD as params, type BenchHub } from './hub';
import { sumOf } from './workload';

const TASKS = 1000;
const SCORINGS = 20_000;
const TARGET = 2000;
const WORKING = 'I add what is on the first shelf to what is on the second one. '.repeat(8);

const NO_SANDBOXES: SandboxDriver = {
  status: () => Promise.reject(new Error('A built-in scorer needs no sandbox.')),
  open: () => Promise.reject(new Error('A built-in scorer needs no sandbox.')),
};

type Item = { task: string; completion: string };

/** Every other completion is wrong, and every reward is checked. */
async function rateOf(items: Item[], size: number, score: (batch: Item[]) => Promise<ScoredBatch>): Promise<number> {
  const started = performance.now();
  for (let from = 0; from < items.length; from += size) {
    const batch = items.slice(from, from + size);
    const { rewards } = await score(batch);
    if (batch.some((_, index) => rewards[index] !== (from + index) % 2)) throw new Error('A reward was wrong.');
  }
  return items.length / ((performance.now() - started) / 1000);
}

async function measure({ credentials }: BenchHub): Promise<string> {
  const { manifest, digest } = await call(getEnvironment, { params }, credentials);
  const { tasks } = await call(listTasks, { params, query: { limit: TASKS } }, credentials);
  const items = Array.from({ length: SCORINGS }, (_, n): Item => {
    const index = Math.floor(n / 8) % TASKS;
    return { task: tasks[index]?.id ?? '', completion: `${WORKING}\nA: ${sumOf(index) + 1 - (n % 2)}` };
  });

  const byId = new Map(tasks.map((task) => [task.id, task]));
  const context = {
    definition: { digest, manifest, files: [] },
    sandboxes: NO_SANDBOXES,
    signal: new AbortController().signal,
    taskOf: (id: string) => byId.get(id),
  };
  const here = (batch: Item[]): Promise<ScoredBatch> => scoreBatch({ items: batch }, context);
  const hosted = (batch: Item[]): Promise<ScoredBatch> =>
    call(scoreCompletions, { params, body: { items: batch } }, credentials);
  for (const score of [here, hosted]) await rateOf(items.slice(0, 2048), 256, score);

  const bare = await rateOf(items, 256, here);
  const row = (label: string, rate: number): string[] => [
    label,
    formatCount(Math.round(rate)),
    `${Math.round((100 * rate) / bare)}%`,
  ];
  const rows = [row('In one process, no hub', bare)];
  for (const size of [64, 256, 1024])
    rows.push(row(`Envhub, ${formatCount(size)} a request`, await rateOf(items, size, hosted)));

  let [busy, slowest] = [true, 0];
  const largest = rateOf(items, REWARD_LIMITS.items, hosted).finally(() => (busy = false));
  while (busy) {
    const started = performance.now();
    await call(scoreReply, { params, body: { task: tasks[0]?.id ?? '', reply: 'A: 0' } }, credentials);
    slowest = Math.max(slowest, performance.now() - started);
  }
  rows.push(row(`Envhub, ${formatCount(REWARD_LIMITS.items)} a request, beside single scorings`, await largest));
  return [
    `Scoring ${formatCount(SCORINGS)} completions of ${formatCount(TASKS)} tasks, one request at a time`,
    table(['', 'SCORINGS A SECOND', 'OF NO HUB'], rows),
    `The slowest single scoring took ${Math.round(slowest)} ms.`,
    `Target: ${formatCount(TARGET)} a second.`,
  ].join('\n');
}

export function benchRewards(): Promise<string> {
  return withWorkload({ tasks: TASKS }, measure);
}
