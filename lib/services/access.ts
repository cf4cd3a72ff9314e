// Who may see and do what. What a caller may not see is "not found", so that names do not leak.
import type { Caller, Scope, UserCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Prisma } from '@/lib/infra/db';

export function requireUser(caller: Caller, scope: Scope): UserCaller {
  if (caller.kind !== 'user') {
    throw new HubError('unauthenticated', 'Sign in, or send an API token as "Authorization: Bearer <token>".');
  }
  if (!caller.scopes.includes(scope)) {
    throw new HubError('insufficient_scope', `This token lacks the "${scope}" scope. Create one that has it.`);
  }
  return caller;
}

export function requireAdmin(caller: Caller): UserCaller {
  const user = requireUser(caller, 'admin');
  if (!user.admin) throw new HubError('forbidden', 'Only an admin of this hub can do that.');
  return user;
}

function actsAsAdmin(caller: UserCaller): boolean {
  return caller.admin && caller.scopes.includes('admin');
}

/** Whether the caller looks after what the namespace owns: its private things, hidden splits and settings. */
export function maintains(caller: Caller, namespaceId: string): boolean {
  return caller.kind === 'user' && (caller.namespaceId === namespaceId || actsAsAdmin(caller));
}

export function requireMaintainer(caller: Caller, namespaceId: string, scope: Scope): UserCaller {
  const user = requireUser(caller, scope);
  if (!maintains(user, namespaceId)) throw new HubError('forbidden', 'Only its owner can do that.');
  return user;
}

/** For anything that has a namespace and a visibility. */
export function visibleOwned(caller: Caller): Prisma.EnvironmentWhereInput & Prisma.CollectionWhereInput {
  if (caller.kind !== 'user') return { visibility: 'public' };
  return actsAsAdmin(caller) ? {} : { OR: [{ visibility: 'public' }, { namespaceId: caller.namespaceId }] };
}

export function visibleEnvironments(caller: Caller): Prisma.EnvironmentWhereInput {
  return visibleOwned(caller);
}

/** A run is never more visible than its environment. */
export function visibleRuns(caller: Caller): Prisma.RunWhereInput {
  const version = { environment: visibleEnvironments(caller) };
  if (caller.kind !== 'user') return { version, visibility: 'public' };
  return actsAsAdmin(caller) ? {} : { version, OR: [{ visibility: 'public' }, { ownerId: caller.namespaceId }] };
}

/** Prompts, answers, task ids and transcripts of a hidden split are for the environment's maintainers alone. */
export function seesTasks(caller: Caller, environment: { namespaceId: string }, split: { hidden: boolean }): boolean {
  return !split.hidden || maintains(caller, environment.namespaceId);
}
