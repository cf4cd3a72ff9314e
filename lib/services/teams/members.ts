// A team always keeps an owner. Roles are read for every request, so a change takes effect at once.
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type * as api from '@/lib/core/api/teams';
import type { Caller, Role } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { db, type Prisma } from '@/lib/infra/db';
import { owns, requirePerson } from '../access';
import { stopWorkOfMember } from '../lapsed-work';
import { recordActivity, type Change } from './activity';
import { findTeam, lockTeam, notAnOwner } from './teams';

const include = { user: { include: { namespace: true } } } as const;
type StoredMember = Prisma.MembershipGetPayload<{ include: typeof include }>;

function describeMember({ user, role, createdAt }: StoredMember): api.Member {
  return { name: user.namespace.name, role, joinedAt: createdAt.toISOString() };
}

export async function listMembers(
  caller: Caller,
  team: string,
  { cursor, limit }: QueryOf<typeof api.listMembers>,
): Promise<ReplyOf<typeof api.listMembers>> {
  const rows = await db().membership.findMany({
    where: { teamId: (await findTeam(caller, team)).id, user: { namespace: { name: { gte: cursor } } } },
    orderBy: { user: { namespace: { name: 'asc' } } },
    include,
    take: limit + 1,
  });
  return { members: rows.slice(0, limit).map(describeMember), nextCursor: rows[limit]?.user.namespace.name ?? null };
}

/** A role of null removes the member. */
async function changeMember(caller: Caller, teamName: string, name: string, role: Role | null): Promise<StoredMember> {
  const person = requirePerson(caller, 'account');
  const team = await findTeam(caller, teamName);
  const subject = excerpt(name, 80).toLowerCase();
  const leaving = role === null && subject === person.name;

  const member = await db().$transaction(async (tx) => {
    await lockTeam(tx, team.id);
    // Read again under the lock, so that two owners who remove each other do not both succeed.
    const own = await tx.membership.findFirst({ where: { teamId: team.id, userId: person.userId } });
    if (!leaving && !owns({ ...person, teams: own ? { [team.id]: own.role } : {} }, team.id)) throw notAnOwner(team);

    const found = await tx.membership.findFirst({
      where: { teamId: team.id, user: { namespace: { name: subject } } },
      include,
    });
    if (!found) throw new HubError('not_found', `"${subject}" is not a member of "${team.name}".`);
    if (found.role === role) return found;
    const where = { teamId: team.id, userId: found.userId };
    if (found.role === 'owner') {
      if ((await tx.membership.count({ where: { teamId: team.id, role: 'owner' } })) === 1) {
        const fix = 'Make another member an owner first.';
        throw new HubError('invalid_state', `"${subject}" is the last owner of "${team.name}". ${fix}`);
      }
      // A link that they kept would let them back in.
      await tx.teamInvitation.updateMany({
        where: { teamId: team.id, createdById: found.userId, revokedAt: null },
        data: { revokedAt: new Date() },
      });
    }
    await (role ? tx.membership.updateMany({ where, data: { role } }) : tx.membership.deleteMany({ where }));

    const change: Omit<Change, 'namespaceId'> = role
      ? { action: 'member.role', subject, detail: `from ${found.role} to ${role}` }
      : { action: leaving ? 'member.left' : 'member.removed', subject: leaving ? team.name : subject };
    await recordActivity(tx, caller, { namespaceId: team.id, ...change });
    return found;
  });
  if (role === null || role === 'reader') {
    const { teamId, userId, user } = member;
    const access = { maintained: member.role !== 'reader', reads: role !== null };
    await stopWorkOfMember({ teamId, userId, namespaceId: user.namespaceId, ...access });
  }
  return member;
}

export async function setMemberRole(caller: Caller, team: string, name: string, role: Role): Promise<api.Member> {
  return { ...describeMember(await changeMember(caller, team, name, role)), role };
}

export async function removeMember(
  caller: Caller,
  team: string,
  name: string,
): Promise<ReplyOf<typeof api.removeMember>> {
  return { removed: describeMember(await changeMember(caller, team, name, null)).name };
}
