// What a job's groups add up to over its steps, and where its tasks stand.
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import { JOB_LIMITS, type JobProgress, type listTrainingTasks, type StepPoint } from '@/lib/core/api/training-jobs';
import type { Caller } from '@/lib/core/caller';
import type { Standing } from '@/lib/core/curriculum';
import { HubError } from '@/lib/core/errors';
import { db } from '@/lib/infra/db';
import { seesTasks } from '../access';
import { quarantinedPositions } from '../audits/marks';
import { offsetOf } from '../paging';
import { storedSplits } from '../registry/resolve';
import { readEvals } from './evals';
import { findJob, type FoundSource } from './find';

/** A null source is all of them together. */
function stepPoints(jobId: string, stepsPerPoint: number): Promise<(StepPoint & { source: number | null })[]> {
  return db().$queryRaw`
    SELECT source, max(step) AS step, (count(*) FILTER (WHERE scored > 0))::int AS groups,
      sum(scored)::int AS rollouts, sum(errored)::int AS errored,
      sum("rewardSum") / nullif(sum(scored), 0) AS "meanReward",
      sum(passed)::float8 / nullif(sum(scored), 0) AS "passRate",
      (avg(useful::int) FILTER (WHERE scored > 0))::float8 AS "usefulShare", avg(level)::float8 AS level
    FROM (SELECT *, step / ${stepsPerPoint}::int AS point FROM "TrainingGroup"
      WHERE "jobId" = ${jobId} AND report IS NOT NULL) reported
    GROUP BY GROUPING SETS ((point), (point, source)) ORDER BY point`;
}

async function standingsOf(source: FoundSource): Promise<Record<Standing, number> | null> {
  const { jobId, number, versionId, split } = source;
  if (split === null) return null;
  const rows = await db().$queryRaw<{ standing: Standing; tasks: number }[]>`
    SELECT standing::text, count(*)::int AS tasks FROM "TrainingTask" WHERE "jobId" = ${jobId} AND source = ${number}
      AND position <> ALL(${[...(await quarantinedPositions(versionId, split))]}::int[]) GROUP BY standing`;
  const counts = { unmeasured: 0, hard: 0, band: 0, easy: 0, mastered: 0 };
  for (const { standing, tasks } of rows) counts[standing] = tasks;
  return counts;
}

export async function readProgress(caller: Caller, id: string): Promise<JobProgress> {
  const job = await findJob(caller, id);
  const { _min: first } = await db().trainingGroup.aggregate({ where: { jobId: job.id }, _min: { step: true } });
  const stepsPerPoint = Math.max(1, Math.ceil((job.step - (first.step ?? 0)) / (JOB_LIMITS.points - 1)));
  const [all, evals, standings] = await Promise.all([
    stepPoints(job.id, stepsPerPoint),
    readEvals(caller, job),
    Promise.all(job.sources.map(standingsOf)),
  ]);
  const pointsOf = (number: number | null): StepPoint[] =>
    all.flatMap(({ source, ...point }) => (source === number ? [point] : []));
  const sources = standings.map((counts, number) => ({ points: pointsOf(number), standings: counts }));
  return { stepsPerPoint, points: pointsOf(null), sources, evals };
}

/** The tasks that a list lacks are the held-out ones, so it would tell what a hidden split holds. */
function requireHeldOutSeen(caller: Caller, sources: FoundSource[]): void {
  for (const { heldOut, version } of sources) {
    const split = storedSplits(version.splits).find(({ name }) => name === heldOut);
    if (!split || seesTasks(caller, version.environment, split)) continue;
    const why = `The job passes over tasks that it holds out, and the split "${split.name}" is hidden.`;
    throw new HubError('hidden_split', `${why} Only its maintainers list these tasks.`);
  }
}

export async function listJobTasks(
  caller: Caller,
  id: string,
  { source, standing, cursor, limit }: QueryOf<typeof listTrainingTasks>,
): Promise<ReplyOf<typeof listTrainingTasks>> {
  const job = await findJob(caller, id);
  const { versionId, split, overlap } = job.sources[source] ?? {};
  if (!versionId) throw new HubError('not_found', `This job's sources are numbered 0 to ${job.sources.length - 1}.`);
  if (!split) throw new HubError('not_found', `Source ${source} is a stream, whose tasks are each served once.`);
  if (overlap) requireHeldOutSeen(caller, job.sources);
  const rows = await db().trainingTask.findMany({
    where: { jobId: job.id, source, standing, position: { gte: offsetOf(cursor) } },
    orderBy: { position: 'asc' },
    take: limit + 1,
  });
  const [names, quarantined] = await Promise.all([
    db().versionTask.findMany({
      where: { versionId, split, position: { in: rows.map(({ position }) => position) } },
      select: { position: true, key: true },
    }),
    quarantinedPositions(versionId, split),
  ]);
  const keys = new Map(names.map(({ position, key }) => [position, key]));
  const tasks = rows.slice(0, limit).map((row) => ({
    id: keys.get(row.position) ?? '',
    standing: row.standing,
    passRate: row.scored > 0 ? row.rate : null,
    scored: row.scored,
    passed: row.passed,
    due: row.due,
    quarantined: quarantined.has(row.position),
  }));
  return { tasks, nextCursor: rows[limit]?.position.toString() ?? null };
}
