// A team is a namespace with members. To anyone who is not one, its pages and routes are "not found".
import type { BodyOf, QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type * as api from '@/lib/core/api/teams';
import type { Caller, Role } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { newId } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { removeDraftBlobs } from '@/lib/infra/blobs';
import { db, type Db, type Prisma } from '@/lib/infra/db';
import { owns, reads, requirePerson, requireUser, roleIn } from '../access';
import { changingUsers, isReserved, nameTaken } from '../accounts/users';
import { stopWorkOf } from '../lapsed-work';
import { recordActivity } from './activity';

/** Each team has quotas of its own, so their number is bounded. */
const MAX_OWNED_TEAMS = 20;

export const teamCounts = { _count: { select: { members: true, environments: true } } } as const;
export type StoredTeam = Prisma.NamespaceGetPayload<{ include: typeof teamCounts }>;

export function describeTeam({ name, description, createdAt, _count }: StoredTeam, role: Role | null): api.Team {
  return { name, description, role, ..._count, createdAt: createdAt.toISOString() };
}

export async function findTeam(caller: Caller, name: string): Promise<StoredTeam> {
  requireUser(caller, 'read');
  const asked = excerpt(name, 80).toLowerCase();
  const team = await db().namespace.findFirst({ where: { name: asked, kind: 'team' }, include: teamCounts });
  if (team && reads(caller, team.id)) return team;
  throw new HubError('not_found', `You are in no team named "${asked}". Ask one of its owners for an invitation.`);
}

export function notAnOwner({ name }: { name: string }): HubError {
  return new HubError('forbidden', `Only an owner of "${name}" can do that.`);
}

export async function findOwnedTeam(caller: Caller, name: string): Promise<StoredTeam> {
  requirePerson(caller, 'account');
  const team = await findTeam(caller, name);
  if (!owns(caller, team.id)) throw notAnOwner(team);
  return team;
}

/** Changes to a team's members and invitations hold this, so that each sees the result of the last. */
export async function lockTeam(tx: Db, teamId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`envhub.team.${teamId}`}))`;
}

export async function getTeam(caller: Caller, name: string): Promise<api.Team> {
  const team = await findTeam(caller, name);
  return describeTeam(team, roleIn(caller, team.id));
}

export async function listTeams(
  caller: Caller,
  { cursor, limit }: QueryOf<typeof api.listTeams>,
): Promise<ReplyOf<typeof api.listTeams>> {
  const { teams } = requireUser(caller, 'read');
  const rows = await db().namespace.findMany({
    where: { id: { in: Object.keys(teams) }, name: { gte: cursor } },
    orderBy: { name: 'asc' },
    include: teamCounts,
    take: limit + 1,
  });
  return {
    teams: rows.slice(0, limit).map((team) => describeTeam(team, roleIn(caller, team.id))),
    nextCursor: rows[limit]?.name ?? null,
  };
}

export async function createTeam(
  caller: Caller,
  { name, description }: BodyOf<typeof api.createTeam>,
): Promise<api.Team> {
  const { userId, admin } = requirePerson(caller, 'account');
  if (isReserved(name)) throw nameTaken(name, 'reserved');
  return changingUsers(async (tx) => {
    if (!admin && (await tx.membership.count({ where: { userId, role: 'owner' } })) >= MAX_OWNED_TEAMS) {
      throw new HubError('quota_exceeded', `You own ${MAX_OWNED_TEAMS} teams, which is the most. Delete or leave one.`);
    }
    if (await tx.namespace.count({ where: { name } })) throw nameTaken(name, 'taken');
    const id = newId();
    await tx.namespace.create({ data: { id, name, kind: 'team', description } });
    await tx.membership.create({ data: { teamId: id, userId, role: 'owner' } });
    await recordActivity(tx, caller, { namespaceId: id, action: 'team.created', subject: name });
    return describeTeam(await tx.namespace.findUniqueOrThrow({ where: { id }, include: teamCounts }), 'owner');
  });
}

export async function updateTeam(caller: Caller, name: string, data: BodyOf<typeof api.updateTeam>): Promise<api.Team> {
  const team = await findOwnedTeam(caller, name);
  await db().namespace.update({ where: { id: team.id }, data });
  await recordActivity(db(), caller, { namespaceId: team.id, action: 'team.changed', subject: team.name });
  return getTeam(caller, name);
}

/** Published refs and results must keep their meaning, so a team that has any stays. */
export async function deleteTeam(caller: Caller, name: string): Promise<ReplyOf<typeof api.deleteTeam>> {
  const team = await findOwnedTeam(caller, name);
  const abandoned = await db().$transaction(async (tx) => {
    // Whatever is being added for the team holds a share of this row's lock.
    await tx.$queryRaw`SELECT 1 FROM "Namespace" WHERE id = ${team.id} FOR UPDATE`;
    // Nobody can open or delete the draft of someone who no longer maintains the team.
    const maintainer = { memberships: { some: { teamId: team.id, role: { not: 'reader' } } } } as const;
    const drafts = await tx.draft.findMany({
      where: { namespaceId: team.id, user: { admin: false, NOT: maintainer } },
      select: { id: true },
    });
    await tx.draft.deleteMany({ where: { id: { in: drafts.map(({ id }) => id) } } });
    const select = { environments: true, runs: true, subsets: true, jobs: true, collections: true, drafts: true };
    const row = await tx.namespace.findUnique({ where: { id: team.id }, select: { _count: { select } } });
    const held = Object.entries(row?._count ?? {}).filter(([, count]) => count > 0);
    if (held.length > 0) {
      const things = held.map(([kind, count]) => plural(count, kind.slice(0, -1))).join(', ');
      throw new HubError('invalid_state', `"${team.name}" has ${things}. Only a team that has none can be deleted.`);
    }
    await tx.model.deleteMany({ where: { namespaceId: team.id } });
    await tx.namespace.deleteMany({ where: { id: team.id } });
    return drafts;
  });
  await stopWorkOf(team.id);
  for (const { id } of abandoned) await removeDraftBlobs(id);
  return { deleted: team.name };
}
