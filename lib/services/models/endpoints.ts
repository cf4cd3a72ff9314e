// Which endpoints a caller may use, and which ones the operator vouches for.
import { setTimeout as delay } from 'node:timers/promises';
import type { EndpointList, VerifiedEndpoint } from '@/lib/core/api/models';
import { normaliseBaseUrl } from '@/lib/core/base-url';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { describeRefusal, isLoopbackHost, targetOf } from '@/lib/infra/addresses';
import { config } from '@/lib/infra/config';
import { db, Prisma, type Row } from '@/lib/infra/db';
import { readRows } from '@/lib/infra/reads';
import { hubPolicy, permittedAddresses } from '@/lib/infra/guarded-http';
import { requireAdmin } from '../access';

const LOOKUP_PATIENCE_MS = 2000;

/** A hub that only its own machine can reach lets its admin call that machine without ENVHUB_ALLOWED_HOSTS. */
export function mayUseLoopback(admin: boolean): boolean {
  return admin && isLoopbackHost(config().ENVHUB_HOST);
}

/**
 * Refuses an address that the guard would block. This only spares work that must fail: the guard itself acts on each
 * connection, so a name that does not resolve just now is let through.
 */
export async function refuseBlocked(url: URL, admin: boolean, field: string): Promise<void> {
  const target = targetOf(url);
  const permitted = await Promise.race([
    permittedAddresses(target, hubPolicy(mayUseLoopback(admin))).catch(() => null),
    delay(LOOKUP_PATIENCE_MS, null, { ref: false }),
  ]);
  if (permitted?.length === 0) throw HubError.of('endpoint_blocked', [{ field, message: describeRefusal(target) }]);
}

/** Gives the normalised URL. */
export async function checkEndpoint(caller: Caller, baseUrl: string): Promise<string> {
  const normalised = normaliseBaseUrl(baseUrl);
  await refuseBlocked(new URL(normalised), caller.kind === 'user' && caller.admin, 'baseUrl');
  return normalised;
}

/** Normalised base URLs. */
export async function verifiedEndpoints(): Promise<Set<string>> {
  const rows = await readRows<{ baseUrl: string }>(Prisma.sql`SELECT "baseUrl" FROM "VerifiedEndpoint"`);
  return new Set(rows.map(({ baseUrl }) => baseUrl));
}

/** The path of a custom endpoint can hold a secret, so only whoever gave it sees it. */
export function shownEndpoint<Used extends { baseUrl: string }>(
  used: Used,
  own: boolean,
  verified: ReadonlySet<string>,
): Used {
  return own || verified.has(used.baseUrl) ? used : { ...used, baseUrl: new URL(used.baseUrl).origin };
}

function present({ baseUrl, createdAt }: Row.VerifiedEndpoint): VerifiedEndpoint {
  return { baseUrl, createdAt: createdAt.toISOString() };
}

/** All of them, unless a limit is given. */
export async function listEndpoints(
  caller: Caller,
  { cursor, limit }: { cursor?: string; limit?: number } = {},
): Promise<EndpointList> {
  requireAdmin(caller);
  const rows = await db().verifiedEndpoint.findMany({
    where: { baseUrl: { gt: cursor } },
    orderBy: { baseUrl: 'asc' },
    take: limit && limit + 1,
  });
  const endpoints = rows.slice(0, limit).map(present);
  return { endpoints, nextCursor: (rows.length > endpoints.length && endpoints.at(-1)?.baseUrl) || null };
}

/** Adding one twice is harmless. */
export async function addEndpoint(caller: Caller, url: string): Promise<VerifiedEndpoint> {
  requireAdmin(caller);
  const baseUrl = normaliseBaseUrl(url);
  return present(await db().verifiedEndpoint.upsert({ where: { baseUrl }, create: { baseUrl }, update: { baseUrl } }));
}

export async function removeEndpoint(caller: Caller, url: string): Promise<VerifiedEndpoint> {
  requireAdmin(caller);
  const baseUrl = normaliseBaseUrl(url);
  const row = await db().verifiedEndpoint.findUnique({ where: { baseUrl } });
  if (!row) throw new HubError('not_found', `${baseUrl} is not a verified endpoint.`);
  await db().verifiedEndpoint.deleteMany({ where: { baseUrl } });
  return present(row);
}
