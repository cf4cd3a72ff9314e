// A suspended user keeps all that they have, and what they published stays up. They only cannot act.
import type { User } from '@/lib/core/api/accounts';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { requireAdmin } from '../access';
import { changingUsers, describeUser, findUser } from '../accounts/users';
import { stopWorkOf } from '../lapsed-work';
import { recordActivity } from '../teams/activity';

export async function suspendUser(caller: Caller, name: string, reason: string): Promise<User> {
  requireAdmin(caller);
  const suspended = await changingUsers(async (tx) => {
    const user = await findUser(tx, name);
    const { id, namespaceId, namespace } = user;
    if (user.admin) throw new HubError('invalid_state', 'An admin cannot be suspended. Remove their admin role first.');
    const data = { suspendedAt: user.suspendedAt ?? new Date(), suspensionReason: reason };
    await tx.user.update({ where: { id }, data });
    await tx.session.deleteMany({ where: { userId: id } });
    await tx.passwordReset.deleteMany({ where: { userId: id } });
    const detail = `(${reason})`;
    await recordActivity(tx, caller, { namespaceId, action: 'user.suspended', subject: namespace.name, detail });
    return { ...user, ...data };
  });
  await stopWorkOf(suspended.namespaceId);
  return describeUser(suspended);
}

export async function reinstateUser(caller: Caller, name: string): Promise<User> {
  requireAdmin(caller);
  return changingUsers(async (tx) => {
    const user = await findUser(tx, name);
    const { id, namespaceId, namespace } = user;
    const data = { suspendedAt: null, suspensionReason: null };
    if (user.suspendedAt) {
      await tx.user.update({ where: { id }, data });
      await recordActivity(tx, caller, { namespaceId, action: 'user.reinstated', subject: namespace.name });
    }
    return describeUser({ ...user, ...data });
  });
}
