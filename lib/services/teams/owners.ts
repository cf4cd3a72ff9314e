// Whom a new thing may belong to.
import type { Caller, Scope, UserCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { db, Prisma, type Row } from '@/lib/infra/db';
import { listOf, readRows } from '@/lib/infra/reads';
import { maintains, ownNamespaces, reads, requireMaintainer, requireUser, roleIn } from '../access';

export interface Owner {
  id: string;
  name: string;
  kind: 'user' | 'team';
}

const select = { id: true, name: true, kind: true } as const;

/** The namespace of this name, or else the caller's own, if the caller may write to it. */
export async function ownerFor(caller: Caller, ownerName: string | undefined, scope: Scope): Promise<Owner> {
  const user = requireUser(caller, scope);
  const name = excerpt(ownerName ?? user.name, 80).toLowerCase();
  const owner = await db().namespace.findUnique({ where: { name }, select });
  if (!owner || !reads(user, owner.id)) {
    const names = (await writableOwners(user)).map((each) => `"${each.name}"`).join(', ');
    throw new HubError('forbidden', `You cannot act as "${name}".${names && ` You can act as ${names}.`}`);
  }
  requireMaintainer(user, owner.id, scope);
  return owner;
}

/** For a form's choice of owner: the caller first, then the teams that they maintain. */
export async function writableOwners(caller: Caller): Promise<Owner[]> {
  const ids = ownNamespaces(caller).filter((id) => maintains(caller, id));
  if (ids.length === 0) return [];
  const owners = await readRows<Owner>(Prisma.sql`
    SELECT id, name, kind FROM "Namespace" WHERE id = ANY(${listOf(ids)}) ORDER BY kind, name`);
  return [...owners];
}

/** Whether the caller may use the namespace's provider keys. Being an admin is not enough: they cost money. */
export function spendsFor(caller: Caller, namespaceId: string): boolean {
  const role = roleIn(caller, namespaceId);
  return role === 'owner' || role === 'maintainer';
}

/** The caller as the owner of a new run or saved model. In a team's name nobody has an admin's reach. */
export async function actingAs(caller: Caller, ownerName: string | undefined): Promise<UserCaller> {
  const user = requireUser(caller, 'run');
  const { id, name } = await ownerFor(user, ownerName, 'run');
  if (!spendsFor(user, id)) throw new HubError('forbidden', `Only members of "${name}" can run models in its name.`);
  return within(user, { id, name });
}

export function within(user: UserCaller, { id, name }: Pick<Owner, 'id' | 'name'>): UserCaller {
  return id === user.namespaceId ? user : { ...user, namespaceId: id, name, admin: false };
}

/** Its other members could neither see nor stop the work, and its log would name what is private to someone else. */
export function requireSeenByTeam(
  { namespaceId, name, teams }: UserCaller,
  { ref, environment }: { ref: string; environment: Pick<Row.Environment, 'namespaceId' | 'visibility'> },
): void {
  if (!teams[namespaceId] || environment.visibility === 'public' || environment.namespaceId === namespaceId) return;
  const message = `${ref} is private, and does not belong to the team ${name}.`;
  throw HubError.of('invalid_request', [{ field: 'owner', message, fix: 'Act as yourself, or as its owner.' }]);
}

/** For what only members see of a namespace. To anyone else it is as if there were none. */
export async function findOwnNamespace(caller: Caller, name: string): Promise<Row.Namespace> {
  requireUser(caller, 'read');
  const asked = excerpt(name, 80).toLowerCase();
  const namespace = await db().namespace.findUnique({ where: { name: asked } });
  if (namespace && reads(caller, namespace.id)) return namespace;
  throw new HubError('not_found', `"${asked}" is neither you nor one of your teams. "envhub teams list" shows those.`);
}
