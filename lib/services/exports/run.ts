// A run's own tables. The rollouts carry all that their figures rest on, so that they import again to the same ones.
import type { RolloutSummary } from '@/lib/core/api/runs';
import type { RunTable } from '@/lib/core/api/uploads';
import type { Caller } from '@/lib/core/caller';
import { rolloutId } from '@/lib/core/names';
import { messagesOf, type Message } from '@/lib/core/transcript';
import { tableOf, type Columns, type Table } from '@/lib/formats/export';
import { db } from '@/lib/infra/db';
import { wilson } from '@/lib/stats/wilson';
import { refuseIfAllExpired, unexpiredEvents } from '../expiry/readers';
import { loadVersion } from '../registry/resolve';
import { environmentRefOf, findRunWithTasks, type FoundRun } from '../runs/find';
import { presentRollout } from '../runs/rollouts';
import { requireTranscripts, sightOf, type Sight } from '../runs/withheld';

const PAGE_ROLLOUTS = 2000;

interface Trial extends RolloutSummary {
  group: string | null;
  firstEvent: number;
  eventCount: number;
  scores: Map<string, number>;
}

interface TaskTrials {
  id: string;
  group: string | null;
  trials: Trial[];
}

async function scoresOf(ids: string[]): Promise<Map<string, Map<string, number>>> {
  const rows = await db().$queryRaw<{ id: string; scores: [string, number][] }[]>`
    SELECT DISTINCT ON (g."rolloutId") g."rolloutId" AS id,
      (SELECT coalesce(json_agg(json_build_array(name, value)), '[]') FROM "Score" WHERE "gradingId" = g.id) AS scores
    FROM "Grading" g WHERE g."rolloutId" = ANY(${ids}::text[]) ORDER BY g."rolloutId", g."createdAt"`;
  return new Map(rows.map(({ id, scores }) => [id, new Map(scores)]));
}

/** Rollouts are fetched by their ids, so a late page costs no more than the first. */
async function* tasksOf(run: FoundRun, sight: Sight): AsyncGenerator<TaskTrials> {
  const { id: runId, versionId, split } = run;
  const most = (await db().rollout.aggregate({ where: { runId }, _max: { trial: true } }))._max.trial ?? 1;
  const idsAt = (position: number): string[] =>
    Array.from({ length: most }, (_, index) => rolloutId(runId, position, index + 1));
  const step = Math.ceil(PAGE_ROLLOUTS / most);
  for (let start = 0; ; start += step) {
    const tasks = await db().versionTask.findMany({
      where: { versionId, split, position: { gte: start, lt: start + step } },
      orderBy: { position: 'asc' },
    });
    if (tasks.length === 0) return;
    const ids = tasks.flatMap(({ position }) => idsAt(position));
    const rows = new Map((await db().rollout.findMany({ where: { id: { in: ids } } })).map((row) => [row.id, row]));
    const scores = await scoresOf([...rows.keys()]);
    for (const { position, key, group } of tasks) {
      const trials = idsAt(position).flatMap((id): Trial[] => {
        const row = rows.get(id);
        if (!row) return [];
        const own = scores.get(id) ?? new Map<string, number>();
        const { firstEvent, eventCount } = row;
        return [{ ...presentRollout(row, key, sight), group, firstEvent, eventCount, scores: own }];
      });
      if (trials.length > 0) yield { id: key, group, trials };
    }
  }
}

async function* trialsOf(tasks: AsyncIterable<TaskTrials>): AsyncGenerator<Trial> {
  for await (const { trials } of tasks) yield* trials;
}

async function* withMessages(trials: AsyncIterable<Trial>): AsyncGenerator<Trial & { messages: Message[] }> {
  for await (const trial of trials) {
    const events = trial.eventCount > 0 ? await unexpiredEvents(trial.id, trial.firstEvent) : [];
    const messages = messagesOf(events).map((message) =>
      message.role === 'assistant' ? { ...message, providerState: undefined } : message,
    );
    yield { ...trial, messages };
  }
}

async function rolloutColumns(run: FoundRun): Promise<Columns<Trial>> {
  const { pass } = (await loadVersion(run.versionId)).manifest.scoring;
  const parts = await db().$queryRaw<{ name: string }[]>`
    SELECT s.name FROM "Rollout" r JOIN "Grading" g ON g."rolloutId" = r.id JOIN "Score" s ON s."gradingId" = g.id
    WHERE r."runId" = ${run.id} GROUP BY s.name ORDER BY min(s.index), s.name`;
  return {
    model: () => run.model,
    task_id: ({ taskId }) => taskId,
    trial: ({ trial }) => trial,
    reward: ({ reward }) => reward,
    passed: ({ passed }) => passed,
    status: ({ status }) => status,
    stop_reason: ({ stopReason }) => stopReason,
    mark: ({ mark }) => mark,
    error_kind: ({ error }) => error?.kind,
    error: ({ error }) => error?.message,
    turns: ({ turns }) => turns,
    bad_tool_calls: ({ badToolCalls }) => badToolCalls,
    seconds: ({ seconds }) => seconds,
    input_tokens: ({ tokens }) => tokens.input,
    output_tokens: ({ tokens }) => tokens.output,
    cost_usd: ({ costUsd }) => costUsd,
    ...Object.fromEntries(parts.map(({ name }) => [`score:${name}`, ({ scores }: Trial) => scores.get(name)])),
    task_group: ({ group }) => group,
    pass_threshold: () => pass,
    environment: () => environmentRefOf(run),
    split: () => run.split,
    rollout_id: ({ id }) => id,
  };
}

function taskColumns(): Columns<TaskTrials> {
  const count = (task: TaskTrials, holds: (trial: Trial) => boolean): number => task.trials.filter(holds).length;
  const scored = (task: TaskTrials): number => count(task, ({ reward }) => reward !== null);
  const passed = (task: TaskTrials): number => count(task, (trial) => trial.passed === true);
  const ifScored =
    (value: (task: TaskTrials, n: number) => number) =>
    (task: TaskTrials): number | null =>
      scored(task) > 0 ? value(task, scored(task)) : null;
  return {
    task_id: ({ id }) => id,
    trials: ({ trials }) => trials.length,
    scored,
    passes: passed,
    errored: (task) => count(task, ({ status }) => status === 'errored'),
    pass_rate: ifScored((task, n) => passed(task) / n),
    interval_low: ifScored((task, n) => wilson(passed(task) / n, n)[0]),
    interval_high: ifScored((task, n) => wilson(passed(task) / n, n)[1]),
    mean_reward: ifScored(({ trials }, n) => trials.reduce((sum, { reward }) => sum + (reward ?? 0), 0) / n),
    task_group: ({ group }) => group,
  };
}

export async function runTable(caller: Caller, id: string, table: RunTable): Promise<Table> {
  const run = await findRunWithTasks(caller, id);
  const name = `${run.version.environment.name}-${run.id}-${table}`;
  const sight = await sightOf(caller, run);
  const tasks = tasksOf(run, sight);
  if (table === 'tasks') return tableOf(name, taskColumns(), tasks);
  const columns = await rolloutColumns(run);
  if (table === 'rollouts') return tableOf(name, columns, trialsOf(tasks));
  requireTranscripts(run, sight);
  await refuseIfAllExpired(run);
  if (run.expiredTranscripts > 0) columns.transcript_expired_at = (trial) => trial.transcriptExpiredAt;
  return tableOf(
    name,
    { ...columns, messages: (trial) => (trial.transcriptExpiredAt ? null : trial.messages) },
    withMessages(trialsOf(tasks)),
  );
}
