// A subset is never more visible than its environment, its tasks or the runs that it came from. Any of them can be made
// private after it is frozen, so this is decided on every read. Whatever reads a subset starts here.
import { provenanceSchema, type Provenance, type Subset } from '@/lib/core/api/bands';
import { ANONYMOUS, type Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatRef, type Ref } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { db, Prisma } from '@/lib/infra/db';
import { readRows } from '@/lib/infra/reads';
import { maintains, reads, seesTasks, visibleEnvironments, visibleRuns } from '../access';
import { QUARANTINED, quarantinedPositions } from '../audits/marks';
import { pageOf, type PageQuery } from '../paging';
import { findEnvironment, findVersion, storedSplits, WITH_OWNER } from '../registry/resolve';

const COLUMNS = {
  omit: { positions: true },
  include: {
    owner: { select: { name: true } },
    version: { select: { version: true, splits: true, environment: { include: WITH_OWNER } } },
  },
} as const;

export type FoundSubset = Prisma.SubsetGetPayload<typeof COLUMNS> & { provenance: Provenance };

async function onlyVisible(caller: Caller, subsets: FoundSubset[]): Promise<FoundSubset[]> {
  if (subsets.length === 0) return [];
  const ids = [...new Set(subsets.flatMap(({ provenance }) => provenance.source.runs))];
  const idsOf = async (where: Prisma.RunWhereInput): Promise<Set<string>> => {
    const runs = await db().run.findMany({ where: { id: { in: ids }, ...where }, select: { id: true } });
    return new Set(runs.map(({ id }) => id));
  };
  // A subset outlives an upload that is deleted.
  const [kept, seen] = await Promise.all([idsOf({}), idsOf(visibleRuns(caller))]);
  return subsets.filter(({ visibility, ownerId, version, split, provenance }) => {
    const hidden = storedSplits(version.splits).find(({ name }) => name === split)?.hidden ?? true;
    return (
      (visibility === 'public' || reads(caller, ownerId)) &&
      seesTasks(caller, version.environment, { hidden }) &&
      provenance.source.runs.every((id) => seen.has(id) || !kept.has(id))
    );
  });
}

async function visibleSubsets(caller: Caller, where: Prisma.SubsetWhereInput): Promise<FoundSubset[]> {
  const rows = await db().subset.findMany({
    where: { AND: [where, { version: { environment: visibleEnvironments(caller) } }] },
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    ...COLUMNS,
  });
  const subsets = rows.map((row) => ({ ...row, provenance: provenanceSchema.parse(row.source) }));
  return onlyVisible(caller, subsets);
}

function noSuchSubset(id: string): HubError {
  return new HubError(
    'not_found',
    `There is no subset ${excerpt(id, 80)}. Check the id, and sign in if it is private.`,
  );
}

export async function findSubset(caller: Caller, id: string): Promise<FoundSubset> {
  const [subset] = await visibleSubsets(caller, { id: excerpt(id, 80) });
  if (subset) return subset;
  throw noSuchSubset(id);
}

/** Positions, ascending. No access check: for a subset that `findSubset` has given. */
export async function subsetTasks(id: string): Promise<{ kept: number[]; leftOut: number[] }> {
  const row = await db().subset.findUnique({
    where: { id },
    select: { positions: true, versionId: true, split: true },
  });
  if (!row) throw noSuchSubset(id);
  const quarantined = await quarantinedPositions(row.versionId, row.split);
  return {
    kept: row.positions.filter((position) => !quarantined.has(position)),
    leftOut: row.positions.filter((position) => quarantined.has(position)),
  };
}

/** Those to run or to download, which are all but the quarantined. */
export async function subsetPositions(id: string): Promise<number[]> {
  const { kept } = await subsetTasks(id);
  if (kept.length > 0) return kept;
  throw new HubError('invalid_state', `Every task of the subset ${id} is quarantined. A maintainer can release them.`);
}

async function quarantinedCounts(subsets: FoundSubset[]): Promise<Map<string, number>> {
  if (subsets.length === 0) return new Map();
  const rows = await db().$queryRaw<{ id: string; tasks: number }[]>`
    SELECT s.id, count(*)::int AS tasks FROM ${QUARANTINED}
    JOIN "Subset" s ON s."versionId" = v.id AND s.split = t.split AND t.position = ANY(s.positions)
    WHERE s.id = ANY(${subsets.map(({ id }) => id)}::text[]) GROUP BY s.id`;
  return new Map(rows.map(({ id, tasks }) => [id, tasks]));
}

function describe(caller: Caller, subset: FoundSubset, open: FoundSubset[], quarantined: Map<string, number>): Subset {
  const { id, name, split, owner, ownerId, version, provenance, createdAt } = subset;
  const { environment } = version;
  return {
    id,
    name,
    owner: owner.name,
    ref: formatRef({ owner: environment.namespace.name, name: environment.name, version: version.version }),
    split,
    ...provenance,
    visibility: open.includes(subset) ? 'public' : 'private',
    resultsOnly: environment.resultsOnly,
    quarantined: quarantined.get(id) ?? 0,
    manageable: maintains(caller, ownerId),
    createdAt: createdAt.toISOString(),
  };
}

export async function readSubset(caller: Caller, id: string): Promise<Subset> {
  const subset = await findSubset(caller, id);
  return describe(caller, subset, await onlyVisible(ANONYMOUS, [subset]), await quarantinedCounts([subset]));
}

/** Of every version, unless the ref names one. */
export async function readSubsets(
  caller: Caller,
  ref: Ref,
  query: PageQuery & { split?: string | undefined },
): Promise<{ subsets: Subset[]; nextCursor: string | null }> {
  const environment = await findEnvironment(caller, ref);
  const id = ref.version ? (await findVersion(environment, ref.version)).id : undefined;
  // Every page of tasks asks, and most environments have none.
  const some = await readRows(Prisma.sql`
    SELECT s.id FROM "Subset" s JOIN "Version" v ON v.id = s."versionId" WHERE v."environmentId" = ${environment.id} LIMIT 1`);
  const all =
    some.length === 0
      ? []
      : await visibleSubsets(caller, { split: query.split, version: { id, environmentId: environment.id } });
  const { page, nextCursor } = pageOf(all, query);
  const [open, quarantined] = await Promise.all([onlyVisible(ANONYMOUS, page), quarantinedCounts(page)]);
  return { subsets: page.map((subset) => describe(caller, subset, open, quarantined)), nextCursor };
}
