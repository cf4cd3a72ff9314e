// An audit's row says what is to be done, and the queue only wakes a worker. Nothing here checks access.
import type { AuditEntry } from '@/lib/core/api/audits';
import { needsSandbox } from '@/lib/core/manifest';
import { newId } from '@/lib/core/names';
import { config } from '@/lib/infra/config';
import { db, Prisma, type Db, type Row } from '@/lib/infra/db';
import { deliverAudits } from '@/lib/infra/queue';
import { loadVersion } from '../registry/resolve';
import { queueAuditEvent } from '../webhooks/outbox';
import { MAX_LOSSES, silence } from '../work/row-lease';
import type { Judging } from './judges';

/** One owner's audits leave a place in each lane to the others'. */
const RUNNING_PER_OWNER = 2;
const BACKFILL_AT_ONCE = 20;

export const OPEN = { status: { in: ['queued', 'running'] } } satisfies Prisma.AuditWhereInput;
export const LIGHT = { report: true, credentials: true } as const;

export type AuditLane = 'quick' | 'slow' | 'background';

export interface Wanted {
  reason: AuditEntry['reason'];
  requestedBy?: string | undefined;
  background?: boolean;
  sample?: number | undefined;
  judging?: Judging | undefined;
}

/** Orders whatever numbers, starts or judges a version's audits. */
export async function lockAudits(tx: Db, versionId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('envhub.audits'), hashtext(${versionId}))`;
}

/** What every way of ending an audit writes, so that none leaves a key behind. */
export function ended(status: 'completed' | 'failed' | 'cancelled'): Prisma.AuditUpdateManyMutationInput {
  return { status, finishedAt: new Date(), credentials: Prisma.DbNull, progress: Prisma.DbNull, waiting: null };
}

/** Every change that may end an audit goes through here, which tells the owner's webhooks. Gives how many it changed. */
export async function changeAudits(
  tx: Db,
  where: Prisma.AuditWhereInput,
  data: Prisma.AuditUpdateManyMutationInput,
): Promise<number> {
  const changed = await tx.audit.updateManyAndReturn({ where, data, select: { id: true, status: true } });
  for (const { id, status } of changed) {
    if (status !== 'queued' && status !== 'running') await queueAuditEvent(tx, id, status);
  }
  return changed.length;
}

/**
 * Audits of one version run one at a time, and each reads the confirmed hacks when it starts. So one that has not
 * started, and cannot be cancelled, serves for any later request without settings of its own. A version is audited on
 * publishing only once.
 */
export async function requestAudit(versionId: string, wanted: Wanted): Promise<void> {
  const { reason, requestedBy, background = false, sample, judging } = wanted;
  const { manifest, environment } = await loadVersion(versionId);
  if (environment.resultsOnly) return;
  const queued = await db().$transaction(async (tx) => {
    await lockAudits(tx, versionId);
    const last = await tx.audit.findFirst({ where: { versionId }, orderBy: { number: 'desc' }, omit: LIGHT });
    const certain = last?.status === 'queued' && last.reason !== 'request';
    const serves = reason === 'publish' || (certain && sample === undefined && !judging);
    if (!background)
      await tx.audit.updateMany({ where: { versionId, ...OPEN, background: true }, data: { background } });
    if (last && serves) return tx.audit.findMany({ where: { versionId, status: 'queued' }, select: { id: true } });
    const slow = needsSandbox(manifest) || judging !== undefined;
    const number = (last?.number ?? 0) + 1;
    const data = { id: newId(), versionId, number, reason, requestedBy, background, slow, sample, ...judging };
    return [await tx.audit.create({ data, select: { id: true } })];
  });
  deliverAudits(queued);
}

const auditsUnasked = (): boolean => config().ENVHUB_AUDITS === 'publish';

/** Of a version that has just got its tasks. */
export async function auditNewVersion(versionId: string, { background = false } = {}): Promise<void> {
  if (auditsUnasked()) await requestAudit(versionId, { reason: 'publish', background });
}

/** The lane's oldest audit that may start, of an owner with the fewest running. */
export async function claimAudit(lane: AuditLane): Promise<Row.Audit | undefined> {
  const now = new Date();
  return db().$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('envhub.audit-claims'))`;
    const [next] = await tx.$queryRaw<{ id: string }[]>`
      WITH open AS (
        SELECT a.id, a."versionId", a.number, a.status, a.slow, a.background, a."queuedAt", a."notBefore", e."namespaceId"
        FROM "Audit" a JOIN "Version" v ON v.id = a."versionId" JOIN "Environment" e ON e.id = v."environmentId"
        WHERE a.status IN ('queued', 'running') AND e."takenDownAt" IS NULL
          AND a.background = ${lane === 'background'} AND (a.background OR a.slow = ${lane === 'slow'})
      ), busy AS (SELECT "namespaceId", count(*) AS running FROM open WHERE status = 'running' GROUP BY 1)
      SELECT id FROM open LEFT JOIN busy USING ("namespaceId")
      WHERE status = 'queued' AND "notBefore" <= ${now} AND coalesce(running, 0) < ${RUNNING_PER_OWNER}
        AND NOT EXISTS (SELECT 1 FROM "Audit" earlier WHERE earlier."versionId" = open."versionId"
          AND earlier.number < open.number AND earlier.status IN ('queued', 'running'))
      ORDER BY coalesce(running, 0), slow, "queuedAt" LIMIT 1`;
    if (!next) return undefined;
    const [claimed] = await tx.audit.updateManyAndReturn({
      where: { id: next.id, status: 'queued' },
      data: { status: 'running', attempt: { increment: 1 }, startedAt: now, heardAt: now, progress: Prisma.DbNull },
    });
    if (claimed) await tx.auditCell.deleteMany({ where: { auditId: claimed.id } });
    return claimed;
  });
}

/** Queues the audits of silent workers again. Gives whether any audit may be waiting. */
export async function sweepAudits(): Promise<boolean> {
  if ((await db().audit.count({ where: OPEN })) === 0) return false;
  const heardAt = silence();
  const fail = (where: Prisma.AuditWhereInput, error: string): Promise<number> =>
    db().$transaction((tx) => changeAudits(tx, where, { ...ended('failed'), error }));
  const takenDown = { ...OPEN, version: { environment: { takenDownAt: { not: null } } } };
  await fail(takenDown, 'An admin took the environment down.');
  const error = `${MAX_LOSSES + 1} workers stopped while they ran it. Check their memory.`;
  await fail({ status: 'running', heardAt, losses: { gte: MAX_LOSSES } }, error);
  await db().audit.updateMany({
    where: { status: 'running', heardAt },
    data: { status: 'queued', losses: { increment: 1 }, waiting: 'Its worker stopped, so it starts again.' },
  });
  return true;
}

/** A few at a time, the latest versions first, of those that have never been audited. */
export async function backfillAudits(): Promise<void> {
  if (!auditsUnasked()) return;
  const room = BACKFILL_AT_ONCE - (await db().audit.count({ where: { ...OPEN, background: true } }));
  if (room <= 0) return;
  const versions = await db().$queryRaw<{ id: string }[]>`
    SELECT v.id FROM "Version" v JOIN "Environment" e ON e.id = v."environmentId"
    WHERE NOT e."resultsOnly" AND e."takenDownAt" IS NULL
      AND NOT EXISTS (SELECT 1 FROM "Audit" a WHERE a."versionId" = v.id)
    ORDER BY v.id IS DISTINCT FROM e."latestVersionId", v."createdAt" DESC LIMIT ${room}`;
  for (const { id } of versions) await requestAudit(id, { reason: 'publish', background: true });
}
