// Only `concurrency` rollouts of a run are queued or running at once, trial 1 of every task first, so that a large run
// starves nobody and a partial run is balanced.
import { db, type Db } from '@/lib/infra/db';
import { deliver, type RolloutJob } from '@/lib/infra/queue';

async function fillWindow(tx: Db, runId: string): Promise<RolloutJob[]> {
  return tx.$queryRaw<RolloutJob[]>`
    WITH run AS (SELECT concurrency FROM "Run" WHERE id = ${runId} AND status = 'running'),
    queued AS (
      UPDATE "Rollout" SET status = 'queued', "touchedAt" = now()
      WHERE id = ANY (ARRAY(
        SELECT id FROM "Rollout" WHERE "runId" = ${runId} AND status = 'pending' ORDER BY trial, position
        LIMIT greatest(0, (SELECT concurrency FROM run) -
          (SELECT count(*) FROM "Rollout" WHERE "runId" = ${runId} AND status IN ('queued', 'running')))))
      RETURNING id, attempt, trial, position)
    SELECT id AS "rolloutId", attempt FROM queued ORDER BY trial, position`;
}

async function completeIfDone(tx: Db, runId: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE "Run" SET status = 'completed', "finishedAt" = now(), "pauseReason" = NULL, "pauseMessage" = NULL
    WHERE id = ${runId} AND status <> 'completed' AND NOT EXISTS
      (SELECT FROM "Rollout" WHERE "runId" = ${runId} AND status IN ('pending', 'queued', 'running'))`;
}

/** Everything that changes a run or ends its rollouts holds this lock, and takes it before any other. */
export async function lockRun(tx: Db, runId: string): Promise<void> {
  await tx.$queryRaw`SELECT 1 FROM "Run" WHERE id = ${runId} FOR NO KEY UPDATE`;
}

/**
 * Makes a change under the run's lock. In the same transaction it refills the window or completes the run, so no crash
 * can leave a run with work to do and nothing queued.
 */
export async function changeRun<Result>(runId: string, change: (tx: Db) => Promise<Result>): Promise<Result> {
  const { result, jobs } = await db().$transaction(async (tx) => {
    await lockRun(tx, runId);
    const result = await change(tx);
    const jobs = await fillWindow(tx, runId);
    if (jobs.length === 0) await completeIfDone(tx, runId);
    return { result, jobs };
  });
  deliver(jobs);
  return result;
}

/** Takes back what no worker has claimed. Rows are locked in the order that claims use, so the two cannot deadlock. */
export async function recallQueued(tx: Db, runId: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE "Rollout" SET status = 'pending'
    WHERE id = ANY (ARRAY(
      SELECT id FROM "Rollout" WHERE "runId" = ${runId} AND status = 'queued' ORDER BY id FOR NO KEY UPDATE))`;
}
