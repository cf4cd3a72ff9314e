// A worker's hold on a rollout: it is claimed by a conditional update, kept by heartbeats, and lost to silence. Every
// later write names the attempt, so a worker that was only frozen cannot overwrite its successor.
import { batched } from '@/lib/infra/batch';
import { config } from '@/lib/infra/config';
import { db, PREPARED, Prisma, type Db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { metrics } from '@/lib/infra/metrics';
import { deliver, type RolloutJob } from '@/lib/infra/queue';
import { changeRun, nextInWindow } from './dispatch';

/** Attempts that the platform may lose before the rollout counts as errored. */
export const MAX_FAULTS = 4;

export interface Claim {
  id: string;
  runId: string;
  /** The run's epoch when it was claimed. */
  epoch: number;
  trial: number;
  attempt: number;
  faults: number;
  eventCount: number;
  firstEvent: number;
  /** An earlier attempt saved the agent's work, so this one only grades. */
  agentDone: boolean;
  taskKey: string;
  taskData: string;
}

/** `ids` is an array of rollouts that nobody else can be claiming. */
export function claimAll(client: Db, ids: Prisma.Sql): Promise<Claim[]> {
  return client.$queryRaw<Claim[]>`${PREPARED}
    WITH claimed AS (
      UPDATE "Rollout" SET
        status = 'running', attempt = attempt + 1, "touchedAt" = statement_timestamp(), "waitingOn" = NULL,
        "firstEvent" = CASE WHEN "stopReason" IS NULL THEN "eventCount" ELSE "firstEvent" END,
        turns = CASE WHEN "stopReason" IS NULL THEN 0 ELSE turns END,
        "injectedFaults" = CASE WHEN "stopReason" IS NULL THEN 0 ELSE "injectedFaults" END,
        "badToolCalls" = CASE WHEN "stopReason" IS NULL THEN 0 ELSE "badToolCalls" END,
        "agentMs" = CASE WHEN "stopReason" IS NULL THEN 0 ELSE "agentMs" END
      WHERE id = ANY (${ids})
      RETURNING id, "runId", position, trial, attempt, faults, "eventCount", "firstEvent", "stopReason")
    SELECT c.id, c."runId", run.epoch, c.trial, c.attempt, c.faults, c."eventCount", c."firstEvent",
      c."stopReason" IS NOT NULL AS "agentDone", task.key AS "taskKey", task.data AS "taskData"
    FROM claimed c
    JOIN "Run" run ON run.id = c."runId",
    LATERAL (
      SELECT key, (SELECT data FROM "Task" WHERE hash = "taskHash") FROM "VersionTask"
      WHERE "versionId" = run."versionId" AND split = run.split AND position = c.position LIMIT 1) task`;
}

/** Under the run's lock, claims rollouts that would otherwise be queued next. */
export function claimNext(tx: Db, runId: string, most: number): Promise<Claim[]> {
  return claimAll(tx, nextInWindow(runId, most));
}

const claimInBatch = batched<RolloutJob, Claim | null>(async (_, jobs) => {
  const queued = Prisma.sql`ARRAY(
    SELECT id FROM "Rollout" WHERE id = ANY (${jobs.map(({ rolloutId }) => rolloutId)}::text[]) AND status = 'queued'
    ORDER BY id FOR NO KEY UPDATE)`;
  const claims = await claimAll(db(), queued);
  const unhanded = new Map(claims.map((claimed) => [claimed.id, claimed]));
  return ({ rolloutId }) => {
    // Two jobs for one rollout can share a batch; only the first gets the claim.
    const claimed = unhanded.get(rolloutId) ?? null;
    unhanded.delete(rolloutId);
    return claimed;
  };
});

/** Null when the rollout is no longer waiting for a worker. */
export function claim(job: RolloutJob): Promise<Claim | null> {
  return claimInBatch('claims', job);
}

export interface Beat {
  id: string;
  attempt: number;
  waitingOn: string | null;
}

/** Renews the leases, and gives those to let go of: taken over by another attempt, or in a cancelled run. */
export async function heartbeat<Held extends Beat>(held: Held[]): Promise<Held[]> {
  const beats = JSON.stringify(held.map(({ id, attempt, waitingOn }, index) => ({ index, id, attempt, waitingOn })));
  // A locked row is being written, which renews it too; waiting for it could deadlock with that batch.
  const lost = await db().$queryRaw<{ index: number }[]>`
    WITH beat AS (
      SELECT * FROM json_to_recordset(${beats}::json) AS beat(index int, id text, attempt int, "waitingOn" text)),
    renewed AS (
      UPDATE "Rollout" r SET "touchedAt" = now(), "waitingOn" = beat."waitingOn" FROM beat
      WHERE r.id = beat.id AND r.attempt = beat.attempt AND r.id = ANY (ARRAY(
        SELECT id FROM "Rollout" WHERE id = ANY (ARRAY(SELECT id FROM beat)) AND status = 'running'
        FOR NO KEY UPDATE SKIP LOCKED)))
    SELECT index FROM beat WHERE NOT coalesce((
      SELECT r.attempt = beat.attempt AND r.status = 'running' AND run.status <> 'cancelled'
      FROM "Rollout" r JOIN "Run" run ON run.id = r."runId" WHERE r.id = beat.id), false)`;
  return lost.flatMap(({ index }) => held[index] ?? []);
}

/** `spent`: that was its last attempt. */
type Expired = RolloutJob & { spent: boolean };

async function expireSilent(tx: Db, runId: string, leaseSeconds: number): Promise<Expired[]> {
  return tx.$queryRaw<Expired[]>`
    WITH silent AS (
      SELECT id, attempt, "reservedUsd", faults + 1 >= ${MAX_FAULTS} AS spent FROM "Rollout"
      WHERE "runId" = ${runId} AND status = 'running' AND "touchedAt" < now() - make_interval(secs => ${leaseSeconds})
      FOR NO KEY UPDATE),
    expired AS (
      UPDATE "Rollout" r SET
        faults = faults + 1, "reservedUsd" = 0, "waitingOn" = NULL,
        status = (CASE WHEN spent THEN 'errored' ELSE 'pending' END)::"RolloutStatus",
        "errorKind" = CASE WHEN spent THEN 'platform' END,
        "errorMessage" = CASE WHEN spent THEN ${`Its worker went silent, and ${MAX_FAULTS} attempts are now lost.`} END,
        "finishedAt" = CASE WHEN spent THEN now() END
      FROM silent WHERE r.id = silent.id),
    run AS (
      UPDATE "Run" SET revision = revision + 1, "unconfirmedUsd" = "unconfirmedUsd" + (SELECT sum("reservedUsd") FROM silent)
      WHERE id = ${runId} AND EXISTS (SELECT FROM silent))
    SELECT id AS "rolloutId", attempt, spent FROM silent`;
}

/** Gives silent workers' rollouts a new attempt, and offers the queue again what it may have lost. */
export async function sweep(): Promise<void> {
  const leaseSeconds = config().ENVHUB_LEASE_SECONDS;
  const stale = await db().$queryRaw<(RolloutJob & { runId: string; status: string })[]>`
    SELECT r.id AS "rolloutId", r.attempt, run.id AS "runId", r.status::text
    FROM "Run" run, LATERAL (
      SELECT id, attempt, status, "touchedAt" FROM "Rollout"
      WHERE "runId" = run.id AND status IN ('queued', 'running') OFFSET 0) r
    WHERE run.status IN ('running', 'paused', 'cancelled')
      AND r."touchedAt" < now() - make_interval(secs => ${leaseSeconds}::float8 / (CASE r.status WHEN 'queued' THEN 3 ELSE 1 END))`;

  deliver(stale.flatMap(({ rolloutId, attempt, status }) => (status === 'queued' ? [{ rolloutId, attempt }] : [])));
  for (const runId of new Set(stale.flatMap(({ runId, status }) => (status === 'running' ? [runId] : [])))) {
    let expired: Expired[] = [];
    await changeRun(runId, async (tx) => {
      expired = await expireSilent(tx, runId, leaseSeconds);
    });
    for (const { spent, ...ids } of expired) {
      const outcome = spent ? 'platform_error' : 'worker_silent';
      if (spent) metrics().rollouts.inc({ outcome });
      else metrics().interruptions.inc({ reason: outcome });
      log().info({ runId, ...ids, outcome }, "An attempt's worker went silent");
    }
  }
}
