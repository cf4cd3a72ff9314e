// A takedown deletes nothing and changes no setting, so reversing it puts everything back.
import type * as api from '@/lib/core/api/admin';
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type { Caller } from '@/lib/core/caller';
import { formatRef, type Ref } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { requireAdmin } from '../access';
import { findEnvironment, WITH_OWNER, type OwnedEnvironment } from '../registry/resolve';
import { holdOffWork } from '../runs/admission';
import { stopRuns } from '../runs/stop';
import { recordActivity, type Change } from '../teams/activity';
import { settleCopiesOf } from '../versions/copies';

function about({ namespace, namespaceId, name }: OwnedEnvironment): Omit<Change, 'action'> {
  const subject = formatRef({ owner: namespace.name, name });
  return { namespaceId, subject, path: `/${subject}` };
}

export async function listTakedowns(
  caller: Caller,
  { cursor, limit }: QueryOf<typeof api.listTakedowns>,
): Promise<ReplyOf<typeof api.listTakedowns>> {
  requireAdmin(caller);
  const rows = await db().environment.findMany({
    where: { takenDownAt: { not: null } },
    orderBy: [{ takenDownAt: 'desc' }, { id: 'desc' }],
    include: WITH_OWNER,
    take: limit + 1,
    ...(cursor && { cursor: { id: cursor } }),
  });
  const takedowns = rows.slice(0, limit).flatMap((row) => {
    const takenDownAt = row.takenDownAt?.toISOString();
    return takenDownAt ? [{ environment: about(row).subject, reason: row.takedownReason ?? '', takenDownAt }] : [];
  });
  return { takedowns, nextCursor: rows[limit]?.id ?? null };
}

/** A second takedown only changes the reason. */
export async function takeDown(caller: Caller, ref: Ref, reason: string): Promise<ReplyOf<typeof api.takeDown>> {
  const environment = await findEnvironment(requireAdmin(caller), ref);
  const takenDownAt = environment.takenDownAt ?? new Date();
  await db().$transaction(async (tx) => {
    await holdOffWork(tx, environment.id);
    await tx.environment.update({ where: { id: environment.id }, data: { takenDownAt, takedownReason: reason } });
    await settleCopiesOf(tx, environment.id);
    await recordActivity(tx, caller, {
      ...about(environment),
      action: 'environment.taken_down',
      detail: `(${reason})`,
    });
  });
  const cancelledRuns = await stopRuns({ version: { environmentId: environment.id } });
  return { environment: about(environment).subject, reason, takenDownAt: takenDownAt.toISOString(), cancelledRuns };
}

/** Cancelled runs stay so, for their owners to resume. */
export async function restoreEnvironment(caller: Caller, ref: Ref): Promise<ReplyOf<typeof api.restoreEnvironment>> {
  const environment = await findEnvironment(requireAdmin(caller), ref);
  if (environment.takenDownAt) {
    await db().$transaction(async (tx) => {
      await holdOffWork(tx, environment.id);
      await tx.environment.update({ where: { id: environment.id }, data: { takenDownAt: null, takedownReason: null } });
      await settleCopiesOf(tx, environment.id);
      await recordActivity(tx, caller, { ...about(environment), action: 'environment.restored' });
    });
  }
  return { restored: about(environment).subject };
}
