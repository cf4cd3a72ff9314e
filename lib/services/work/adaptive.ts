// An adaptive run goes in rounds: when one ends, each task whose band is still in doubt gets one more trial.
import type { Adaptive } from '@/lib/core/api/runs';
import { rolloutId } from '@/lib/core/names';
import type { Db } from '@/lib/infra/db';
import { tasksInDoubt } from '@/lib/stats/adaptive';

/** Under the run's lock. False when no task needs more. */
export async function addTrials(tx: Db, runId: string, { band, maxTrials }: Adaptive): Promise<boolean> {
  const tasks = await tx.$queryRaw<{ position: number; planned: number; scored: number; passed: number }[]>`
    SELECT position, count(*)::int AS planned, count(reward)::int AS scored, (count(*) FILTER (WHERE passed))::int AS passed
    FROM "Rollout" WHERE "runId" = ${runId} GROUP BY position`;
  const inDoubt = tasksInDoubt(tasks, band, maxTrials);
  // A task with an error waits for that to be retried, or an outage would be paid for with more trials.
  const next = tasks.filter(({ planned, scored }, index) => inDoubt[index] && scored === planned);
  if (next.length === 0) return false;

  const rows = next.map(({ position, planned }) => ({
    id: rolloutId(runId, position, planned + 1),
    position,
    trial: planned + 1,
  }));
  await tx.$executeRaw`
    WITH added AS (
      INSERT INTO "Rollout" (id, "runId", position, trial, status)
      SELECT id, ${runId}, position, trial, 'pending'
      FROM json_to_recordset(${JSON.stringify(rows)}::json) AS next(id text, position int, trial int) RETURNING trial)
    UPDATE "Run" SET revision = revision + 1, trials = greatest(trials, (SELECT max(trial) FROM added)) WHERE id = ${runId}`;
  return true;
}
