// The two ways to a first admin: the set-up link and ENVHUB_ADMIN_TOKEN. Neither promotes an existing user.
import type * as api from '@/lib/core/api/accounts';
import type { BodyOf, ReplyOf } from '@/lib/core/api/operation';
import { scopeSchema } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { newId, RESERVED_OWNERS } from '@/lib/core/names';
import { config } from '@/lib/infra/config';
import { db, type Db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { hashPassword } from '@/lib/infra/passwords';
import { daysFromNow, hashCode, newCode } from './codes';
import { ADMIN_NAME, canSignIn, changingUsers, describeUser, insertUser, nameTaken, userDetails } from './users';

const SETUP_LINK_DAYS = 7;

/** Safe to call at every start, from several processes at once. */
export async function ensureAdminFromToken(token = config().ENVHUB_ADMIN_TOKEN): Promise<void> {
  if (!token) return;
  const hash = hashCode(token.trim());
  const fault = await changingUsers(async (tx) => {
    const existing = await tx.namespace.findUnique({ where: { name: ADMIN_NAME }, include: { user: true } });
    if (existing && !existing.user?.admin) return `the name "${ADMIN_NAME}" belongs to an account that is not an admin`;
    const same = await tx.apiToken.findUnique({ where: { hash } });
    if (same && !same.configured) return 'its value is already an ordinary API token. Choose a new value';
    if (same) return same.revokedAt ? 'that token was revoked. Choose a new value' : null;

    const user = existing?.user ?? (await insertUser(tx, { name: ADMIN_NAME, passwordHash: null, admin: true }));
    await tx.apiToken.deleteMany({ where: { configured: true, revokedAt: null } });
    await tx.apiToken.create({
      data: {
        id: newId(),
        userId: user.id,
        name: 'ENVHUB_ADMIN_TOKEN',
        hash,
        scopes: scopeSchema.options,
        configured: true,
      },
    });
    return null;
  });
  if (fault) log().error(`ENVHUB_ADMIN_TOKEN is ignored: ${fault}.`);
}

/** Whether the hub still lacks an admin who can sign in with a browser. */
export async function needsSetup(tx: Db = db()): Promise<boolean> {
  return (await tx.user.count({ where: { admin: true, ...canSignIn } })) === 0;
}

/** A path such as /setup?token=…, or null when there is nothing to set up. Earlier links keep working. */
export async function createSetupLink(): Promise<string | null> {
  if (!(await needsSetup())) return null;
  const token = newCode();
  await db().setupLink.deleteMany({ where: { expiresAt: { lte: new Date() } } });
  await db().setupLink.create({ data: { hash: hashCode(token), expiresAt: daysFromNow(SETUP_LINK_DAYS) } });
  return `/setup?token=${token}`;
}

/** The refusal that this link would meet, or else the name of the admin who only lacks a password, if any. */
export async function inspectSetup(token: string, tx: Db = db()): Promise<HubError | { adminName: string | null }> {
  if (!(await needsSetup(tx))) return new HubError('invalid_state', 'This hub already has an admin. Sign in instead.');
  if (!(await tx.setupLink.count({ where: { hash: hashCode(token), expiresAt: { gt: new Date() } } }))) {
    return new HubError('forbidden', 'This set-up link is not valid. Restart the hub, and open the link it prints.');
  }
  const admin = await tx.namespace.findFirst({ where: { user: { admin: true } } });
  return { adminName: admin?.name ?? null };
}

export async function completeSetup({
  token,
  name,
  password,
}: BodyOf<typeof api.completeSetup>): Promise<ReplyOf<typeof api.completeSetup>> {
  // Asked once before the slow hash, so that a refusal costs nothing, and again under the lock.
  const early = await inspectSetup(token);
  if (early instanceof HubError) throw early;
  if (RESERVED_OWNERS.has(name) && name !== ADMIN_NAME) throw nameTaken(name, 'reserved');
  const passwordHash = await hashPassword(password);

  const user = await changingUsers(async (tx) => {
    const setup = await inspectSetup(token, tx);
    if (setup instanceof HubError) throw setup;
    await tx.setupLink.deleteMany();
    if (!setup.adminName) return insertUser(tx, { name, passwordHash, admin: true });
    if (name !== setup.adminName) {
      const message = `This hub's admin is named "${setup.adminName}".`;
      throw HubError.of('invalid_request', [{ field: 'name', message, fix: 'Use that name.' }]);
    }
    await tx.user.updateMany({ where: { namespace: { name } }, data: { passwordHash } });
    return tx.user.findFirstOrThrow({ where: { namespace: { name } }, include: userDetails });
  });
  return { user: describeUser(user) };
}
