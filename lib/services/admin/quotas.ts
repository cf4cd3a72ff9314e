// A lower quota deletes and stops nothing. It only refuses what would add.
import type * as api from '@/lib/core/api/admin';
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { QUOTA_LABELS, QUOTA_NAMES, type Quotas } from '@/lib/core/quotas';
import { db, type Row } from '@/lib/infra/db';
import { requireAdmin } from '../access';
import { namePart } from '../accounts/users';
import { recordActivity } from '../teams/activity';
import { findOwnNamespace } from '../teams/owners';
import { hubQuotas, limitsOf, storedQuotas, usageOf } from '../teams/quotas';

async function describeQuotas(namespace: Row.Namespace, defaults: Quotas): Promise<api.OwnerQuotas> {
  const { id, name, kind, quotas } = namespace;
  const usage = await usageOf(db(), id);
  return { owner: name, kind, usage, limits: limitsOf(namespace, defaults), own: storedQuotas(quotas) };
}

export async function getQuotas(caller: Caller, owner: string): Promise<api.OwnerQuotas> {
  return describeQuotas(await findOwnNamespace(caller, owner), await hubQuotas(db()));
}

export async function listQuotas(
  caller: Caller,
  { q = '', cursor, limit }: QueryOf<typeof api.listQuotas>,
): Promise<ReplyOf<typeof api.listQuotas>> {
  requireAdmin(caller);
  const defaults = await hubQuotas(db());
  const rows = await db().namespace.findMany({
    where: { name: { contains: namePart(q), gte: cursor } },
    orderBy: { name: 'asc' },
    take: limit + 1,
  });
  const owners: api.OwnerQuotas[] = [];
  for (const row of rows.slice(0, limit)) owners.push(await describeQuotas(row, defaults));
  return { defaults, owners, nextCursor: rows[limit]?.name ?? null };
}

export async function setDefaultQuotas(caller: Caller, changes: Partial<Quotas>): Promise<Quotas> {
  requireAdmin(caller);
  await db().$executeRaw`
    INSERT INTO "HubSettings" (id, quotas) VALUES (1, ${JSON.stringify(changes)}::jsonb)
    ON CONFLICT (id) DO UPDATE SET quotas = "HubSettings".quotas || excluded.quotas`;
  return hubQuotas(db());
}

export async function setQuotas(caller: Caller, owner: string, quotas: Partial<Quotas>): Promise<api.OwnerQuotas> {
  requireAdmin(caller);
  const [row] = await db().namespace.updateManyAndReturn({ where: { name: owner.toLowerCase() }, data: { quotas } });
  if (!row) throw new HubError('not_found', `There is no user or team named "${owner}".`);
  const set = QUOTA_NAMES.filter((name) => quotas[name] !== undefined);
  const limits = set.map((name) => `${QUOTA_LABELS[name]}: ${quotas[name]?.toLocaleString('en-US') ?? 'no limit'}`);
  const detail = limits.length > 0 ? `(${limits.join('; ')})` : "to the hub's defaults";
  await recordActivity(db(), caller, { namespaceId: row.id, action: 'quota.changed', subject: row.name, detail });
  return describeQuotas(row, await hubQuotas(db()));
}
