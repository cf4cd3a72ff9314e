// Transcripts expire some time after their run has ended. Only a scored rollout's does: it is never played or graded
// again, and no figure is made from events.
import { config } from '@/lib/infra/config';
import { db, type Db } from '@/lib/infra/db';
import { NAMED_BLOB } from './blobs';

const BATCH_ROLLOUTS = 500;
const DAY_MS = 86_400_000;

/**
 * Its lock keeps out a copy that is being made, and other workers. Baselines hold no model's words, and every new version
 * grades them again.
 */
async function lockDueRun(tx: Db, before: Date): Promise<string | undefined> {
  const [run] = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Run" run
    WHERE status IN ('completed', 'cancelled') AND origin <> 'baseline' AND "finishedAt" < ${before}
      AND ("sweptAt" IS NULL OR "sweptAt" < "finishedAt")
      AND NOT EXISTS (SELECT FROM "Scan" WHERE "runId" = run.id AND status IN ('queued', 'running'))
    ORDER BY "finishedAt" LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED`;
  return run?.id;
}

/** Gives the number of rollouts. A confirmed hack is evidence, and stays. */
async function expireBatch(tx: Db, runId: string): Promise<number> {
  const [done] = await tx.$queryRaw<{ count: number }[]>`
    WITH expired AS (
      UPDATE "Rollout" SET "expiredAt" = now(), "eventCount" = 0, "firstEvent" = 0
      WHERE id = ANY (ARRAY(
        SELECT id FROM "Rollout" r WHERE "runId" = ${runId} AND status = 'scored' AND "eventCount" > 0
          AND NOT EXISTS (SELECT FROM "ReviewCase" WHERE id = coalesce(r."workId", r.id) AND status = 'confirmed')
        LIMIT ${BATCH_ROLLOUTS}))
      RETURNING id),
    removed AS (DELETE FROM "Event" WHERE "rolloutId" = ANY (ARRAY(SELECT id FROM expired)) RETURNING data),
    blobs AS (
      INSERT INTO "ExpiredBlob" (hash, "expiredAt")
      SELECT DISTINCT named[1], now() FROM removed, regexp_matches(data, ${NAMED_BLOB}, 'g') named ORDER BY 1
      ON CONFLICT (hash) DO UPDATE SET "expiredAt" = excluded."expiredAt"),
    run AS (
      UPDATE "Run" SET "expiredTranscripts" = "expiredTranscripts" + (SELECT count(*) FROM expired) WHERE id = ${runId})
    SELECT count(*)::int FROM expired`;
  return done?.count ?? 0;
}

/** Works until nothing is due or the signal aborts. Each batch is a short transaction of its own. */
export async function expireTranscripts(signal?: AbortSignal): Promise<void> {
  const days = config().ENVHUB_TRANSCRIPT_DAYS;
  if (days === undefined) return;
  const before = new Date(Date.now() - days * DAY_MS);
  for (let more = true; more && !signal?.aborted;) {
    more = await db().$transaction(async (tx) => {
      const runId = await lockDueRun(tx, before);
      if (runId === undefined) return false;
      if ((await expireBatch(tx, runId)) < BATCH_ROLLOUTS) {
        await tx.$executeRaw`UPDATE "Run" SET "sweptAt" = greatest(now(), "finishedAt") WHERE id = ${runId}`;
      }
      return true;
    });
  }
}
