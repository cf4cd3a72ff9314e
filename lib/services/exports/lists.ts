// The list of runs, an environment's tasks, and the tasks of a comparison.
import type { ListedTask, TaskFilter } from '@/lib/core/api/registry';
import type { RunFilter, RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { parseRef, type Ref } from '@/lib/core/names';
import { tableOf, type Columns, type Table } from '@/lib/formats/export';
import { filterTasks } from '../bands/tasks';
import { pairTasks, type Pair, type TaskResult } from '../comparisons/pairs';
import { findRunWithTasks } from '../runs/find';
import { listRuns } from '../runs/read';
import { allItems } from './pages';

/** With more metadata columns than this, they stay together in one. */
const MAX_METADATA_COLUMNS = 200;

const RUN_COLUMNS: Columns<RunSummary> = {
  run_id: ({ id }) => id,
  model: ({ model }) => model,
  environment: ({ environment }) => environment,
  split: ({ split }) => split,
  owner: ({ owner }) => owner,
  origin: ({ origin }) => origin,
  status: ({ status }) => status,
  pass_rate: ({ passRate }) => passRate,
  interval_low: ({ interval }) => interval?.[0],
  interval_high: ({ interval }) => interval?.[1],
  standard_error: ({ standardError }) => standardError,
  mean_reward: ({ meanReward }) => meanReward,
  tasks: ({ tasks }) => tasks,
  trials: ({ trials }) => trials,
  rollouts: ({ rollouts }) => rollouts.total,
  scored: ({ rollouts }) => rollouts.scored,
  passes: ({ rollouts }) => rollouts.passed,
  errored: ({ rollouts }) => rollouts.errored,
  input_tokens: ({ tokens }) => tokens.input,
  output_tokens: ({ tokens }) => tokens.output,
  cost_usd: ({ costUsd }) => costUsd,
  setup_hash: ({ setupHash }) => setupHash,
  created_at: ({ createdAt }) => createdAt,
};

const DIFFICULTY_COLUMNS: Columns<ListedTask> = {
  pass_rate: ({ difficulty }) => difficulty?.rate,
  passes: ({ difficulty }) => difficulty?.passed,
  scored: ({ difficulty }) => difficulty?.scored,
};

export async function runsTable(caller: Caller, filter: RunFilter): Promise<Table> {
  const page = (cursor?: string): ReturnType<typeof listRuns> => listRuns(caller, { ...filter, cursor });
  return tableOf(
    'runs',
    RUN_COLUMNS,
    allItems(await page(), page, ({ runs }) => runs),
  );
}

async function metadataColumns(tasks: AsyncIterable<ListedTask>, taken: string[]): Promise<Columns<ListedTask>> {
  const names = new Set<string>();
  for await (const { metadata } of tasks) {
    for (const name of Object.keys(metadata)) names.add(name);
    if (names.size > MAX_METADATA_COLUMNS) return { metadata: (task) => task.metadata };
  }
  return Object.fromEntries(
    [...names].map((name) => [
      taken.includes(name) ? `metadata:${name}` : name,
      ({ metadata }: ListedTask) => (Object.hasOwn(metadata, name) ? metadata[name] : null),
    ]),
  );
}

export async function tasksTable(caller: Caller, ref: Ref, filter: TaskFilter): Promise<Table> {
  const first = await filterTasks(caller, ref, { ...filter, limit: 1000 });
  // Pinned, since a version may be published between two pages.
  const pinned = parseRef(first.ref);
  const all = (): AsyncGenerator<ListedTask> =>
    allItems(
      first,
      (cursor) => filterTasks(caller, pinned, { ...filter, cursor, limit: 1000 }),
      ({ tasks }) => tasks,
    );
  const own: Columns<ListedTask> = {
    id: ({ id }) => id,
    prompt: ({ prompt }) => prompt,
    answer: ({ answer }) => answer,
    ...(first.source && DIFFICULTY_COLUMNS),
  };
  const columns = { ...own, ...(await metadataColumns(all(), Object.keys(own))) };
  return tableOf(`${pinned.name}-${first.split}-tasks`, columns, all());
}

export async function comparisonTable(caller: Caller, ids: { a: string; b: string }): Promise<Table> {
  const [runA, runB] = [await findRunWithTasks(caller, ids.a), await findRunWithTasks(caller, ids.b)];
  const rate = ({ passed, scored }: TaskResult): number => passed / scored;
  const columns: Columns<Pair> = {
    task_id: ({ a }) => a.key,
    outcome: ({ a, b }) => (rate(a) === rate(b) ? 'tied' : rate(a) > rate(b) ? 'won' : 'lost'),
    difference: ({ a, b }) => rate(a) - rate(b),
    a_pass_rate: ({ a }) => rate(a),
    b_pass_rate: ({ b }) => rate(b),
    a_passes: ({ a }) => a.passed,
    a_scored: ({ a }) => a.scored,
    b_passes: ({ b }) => b.passed,
    b_scored: ({ b }) => b.scored,
    task_group: ({ a }) => a.group,
  };
  return tableOf(`compare-${runA.id}-${runB.id}`, columns, await pairTasks(runA, runB));
}
