// Access is decided when work starts, and workers never ask again. So whatever takes access away cancels the work that
// rested on it, which would otherwise go on sending tasks to its payer's endpoints, and spending their keys.
import { ANONYMOUS } from '@/lib/core/caller';
import { setupSchema } from '@/lib/core/setup';
import { db, type Prisma } from '@/lib/infra/db';
import { changeAudits, ended, OPEN } from './audits/queueing';
import { endGrowths } from './growths/rows';
import { loadVersion } from './registry/resolve';
import { stopRun, stopRuns, UNFINISHED } from './runs/stop';
import { whyNotEntrusted } from './runs/withheld';
import { onlyGrades } from './versions/copies';

/** Those of the rules call no model, and go on. */
async function stopScans(payerIds: string[], version: Prisma.VersionWhereInput): Promise<void> {
  await db().scan.updateMany({
    where: { payerId: { in: payerIds }, run: { version }, question: { not: null }, finishedAt: null },
    data: { status: 'cancelled', message: null, finishedAt: new Date() },
  });
}

async function stopAllButRuns(payerIds: string[], version: Prisma.VersionWhereInput = {}): Promise<void> {
  const where = { payerId: { in: payerIds }, version };
  await stopScans(payerIds, version);
  await endGrowths(where, 'cancelled');
  await db().$transaction((tx) => changeAudits(tx, { ...where, ...OPEN }, ended('cancelled')));
}

/** Of a user who is suspended, or a team that is deleted. */
export async function stopWorkOf(namespaceId: string): Promise<void> {
  await stopRuns({ ownerId: namespaceId });
  await stopAllButRuns([namespaceId]);
}

interface Member {
  teamId: string;
  userId: string;
  namespaceId: string;
  /** A reader had only the private environments to lose. */
  maintained: boolean;
  /** They stay, as a reader. */
  reads: boolean;
}

/** Of someone who no longer maintains a team: their own, and that of their other teams where nobody else does either. */
export async function stopWorkOfMember({ teamId, userId, namespaceId, maintained, reads }: Member): Promise<void> {
  if (reads && !maintained) return;
  const maintainer = { user: { memberships: { some: { teamId, role: { not: 'reader' } } } } } as const;
  const others = await db().namespace.findMany({
    where: { id: { not: teamId }, members: { some: { userId }, none: maintainer } },
    select: { id: true },
  });
  const payerIds = [namespaceId, ...others.map(({ id }) => id)];
  const ofTeam = { environment: { namespaceId: teamId, visibility: maintained ? undefined : 'private' } } as const;
  const runs = await db().run.findMany({ where: { ownerId: { in: payerIds }, version: ofTeam, ...UNFINISHED } });
  for (const { id, versionId, split, setup } of runs) {
    const version = await loadVersion(versionId);
    const unseen = !reads && version.environment.visibility === 'private';
    if (unseen || (await whyNotEntrusted(ANONYMOUS, version, split, setupSchema.parse(setup)))) await stopRun(id);
  }
  await stopAllButRuns(payerIds, ofTeam);
}

/**
 * Of those who lose sight of an environment that has become private, and so could not even cancel it. An outside agent's
 * run stands still by itself, and a copy that is only graded calls nothing.
 */
export async function stopWorkOfStrangers(environment: { id: string; namespaceId: string }): Promise<void> {
  const { id: environmentId, namespaceId } = environment;
  const insider = { OR: [{ admin: true }, { memberships: { some: { teamId: namespaceId } } }] };
  const stranger = {
    id: { not: namespaceId },
    OR: [{ kind: 'team' }, { user: { NOT: insider } }],
  } satisfies Prisma.NamespaceWhereInput;
  const version = { environmentId };
  const runs = await db().run.findMany({
    where: { owner: stranger, version, origin: { not: 'outside' }, ...UNFINISHED },
  });
  for (const run of runs) {
    if (setupSchema.parse(run.setup).judge || !(await onlyGrades(db(), run))) await stopRun(run.id);
  }
  const scans = await db().scan.findMany({ where: { run: { version }, finishedAt: null }, select: { payerId: true } });
  const payers = await db().namespace.findMany({
    where: { AND: [stranger, { id: { in: scans.map(({ payerId }) => payerId) } }] },
    select: { id: true },
  });
  await stopScans(
    payers.map(({ id }) => id),
    version,
  );
}
