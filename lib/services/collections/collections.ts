// A collection never makes an environment more visible: members that the caller may not see are counted, not named.
import type { ActivityAction } from '@/lib/core/activity';
import type { Collection, createCollection, updateCollection } from '@/lib/core/api/collections';
import type { BodyOf } from '@/lib/core/api/operation';
import type { Caller } from '@/lib/core/caller';
import { HubError, type Problem } from '@/lib/core/errors';
import { formatRef, newId, parseRef } from '@/lib/core/names';
import { storableText } from '@/lib/core/text';
import { db, isUniqueViolation, type Prisma } from '@/lib/infra/db';
import { maintains, requireMaintainer, visibleEnvironments, visibleOwned } from '../access';
import { offsetOf, type PageQuery } from '../paging';
import { recordActivity } from '../teams/activity';
import { ownerFor } from '../teams/owners';

export interface CollectionName {
  owner: string;
  name: string;
}

function columns(caller: Caller) {
  const environment = {
    select: {
      name: true,
      namespace: { select: { name: true } },
      latestVersion: { select: { id: true, version: true, splits: true } },
    },
  } as const;
  return {
    namespace: { select: { name: true } },
    members: {
      where: { environment: visibleEnvironments(caller) },
      select: { environment },
      orderBy: { position: 'asc' },
    },
    _count: { select: { members: true } },
  } as const;
}

export type StoredCollection = Prisma.CollectionGetPayload<{ include: ReturnType<typeof columns> }>;

export async function findCollection(caller: Caller, { owner, name }: CollectionName): Promise<StoredCollection> {
  const spelling = (text: string): string => storableText(text).toLowerCase();
  const row = await db().collection.findFirst({
    where: { namespace: { name: spelling(owner) }, name: spelling(name), ...visibleOwned(caller) },
    include: columns(caller),
  });
  if (row) return row;
  throw new HubError(
    'not_found',
    `There is no collection ${owner}/${name}. Check the name, or sign in if it is private.`,
  );
}

export function describeCollection(caller: Caller, row: StoredCollection): Collection {
  return {
    owner: row.namespace.name,
    name: row.name,
    description: row.description,
    visibility: row.visibility,
    environments: row.members.map(({ environment }) => `${environment.namespace.name}/${environment.name}`),
    withheld: row._count.members - row.members.length,
    manageable: maintains(caller, row.namespaceId),
    createdAt: row.createdAt.toISOString(),
  };
}

export async function readCollection(caller: Caller, name: CollectionName): Promise<Collection> {
  return describeCollection(caller, await findCollection(caller, name));
}

export async function readCollections(
  caller: Caller,
  { owner, cursor, limit }: PageQuery & { owner?: string | undefined },
): Promise<{ collections: Collection[]; nextCursor: string | null }> {
  const skip = offsetOf(cursor);
  const rows = await db().collection.findMany({
    where: { ...(owner && { namespace: { name: storableText(owner).toLowerCase() } }), ...visibleOwned(caller) },
    include: columns(caller),
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    skip,
    take: limit + 1,
  });
  return {
    collections: rows.slice(0, limit).map((row) => describeCollection(caller, row)),
    nextCursor: rows.length > limit ? String(skip + limit) : null,
  };
}

function recordCollection(caller: Caller, row: StoredCollection, action: ActivityAction): Promise<void> {
  const subject = `${row.namespace.name}/${row.name}`;
  const path = action === 'collection.deleted' ? undefined : `/collections/${subject}`;
  return recordActivity(db(), caller, { namespaceId: row.namespaceId, action, subject, path });
}

export async function addCollection(caller: Caller, input: BodyOf<typeof createCollection>): Promise<Collection> {
  const owner = await ownerFor(caller, input.owner, 'publish');
  const { name, description, visibility, environments } = input;
  const members = { create: await resolveMembers(caller, environments) };
  const data = { id: newId(), namespaceId: owner.id, name, description: storableText(description), visibility };
  try {
    const row = await db().collection.create({ data: { ...data, members }, include: columns(caller) });
    await recordCollection(caller, row, 'collection.created');
    return describeCollection(caller, row);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    const held = owner.kind === 'team' ? `${owner.name} already has` : 'You already have';
    throw new HubError('name_taken', `${held} a collection named ${name}. Edit it, or choose another name.`);
  }
}

export async function changeCollection(
  caller: Caller,
  name: CollectionName,
  { description, visibility, environments }: BodyOf<typeof updateCollection>,
): Promise<Collection> {
  const row = await findCollection(caller, name);
  const { id, namespaceId } = row;
  requireMaintainer(caller, namespaceId, 'publish');
  const members = environments && (await resolveMembers(caller, environments));
  await db().$transaction(async (tx) => {
    // Two edits at once would otherwise each delete the old members and then insert over one another.
    const locked = await tx.$queryRaw<unknown[]>`SELECT 1 FROM "Collection" WHERE id = ${id} FOR UPDATE`;
    if (locked.length === 0) return;
    await tx.collection.update({
      where: { id },
      data: {
        description: description && storableText(description),
        visibility,
        members: members && { deleteMany: {}, create: members },
      },
    });
  });
  await recordCollection(caller, row, 'collection.changed');
  return readCollection(caller, name);
}

export async function removeCollection(caller: Caller, name: CollectionName): Promise<{ deleted: string }> {
  const row = await findCollection(caller, name);
  requireMaintainer(caller, row.namespaceId, 'publish');
  await db().collection.deleteMany({ where: { id: row.id } });
  await recordCollection(caller, row, 'collection.deleted');
  return { deleted: `${row.namespace.name}/${row.name}` };
}

/** Names every unknown environment at once. One named twice counts once. */
async function resolveMembers(caller: Caller, texts: string[]): Promise<{ environmentId: string; position: number }[]> {
  const problems: Problem[] = [];
  const ids = new Set<string>();
  for (const ref of texts.map(parseRef)) {
    const environment = await db().environment.findFirst({
      where: { namespace: { name: ref.owner }, name: ref.name, ...visibleEnvironments(caller) },
      select: { id: true },
    });
    const refuse = (message: string, fix: string): number => problems.push({ field: 'environments', message, fix });
    if (!environment) refuse(`There is no environment ${ref.owner}/${ref.name}.`, 'Check the name in the catalogue.');
    else if (ref.version)
      refuse(`${formatRef(ref)} names a version.`, 'Leave it out: a collection follows the latest.');
    else ids.add(environment.id);
  }
  if (problems.length > 0) throw HubError.of('invalid_request', problems);
  return [...ids].map((environmentId, position) => ({ environmentId, position }));
}
