// Versions never change and are never reused. Yanking only takes one out of the running for "latest".
import type { VersionSummary } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { formatRef, type Ref } from '@/lib/core/names';
import { storableText } from '@/lib/core/text';
import { compareVersions, highestFirst, isPrerelease, isVersion } from '@/lib/core/version-order';
import { db, type Db } from '@/lib/infra/db';
import { requireMaintainer } from '../access';
import { badCursor } from '../paging';
import { recordActivity } from '../teams/activity';
import {
  findEnvironment,
  findVersion,
  storedSplits,
  versionsOf,
  type OwnedEnvironment,
  type VersionRow,
} from './resolve';

function summarize(environment: OwnedEnvironment, row: Omit<VersionRow, 'manifest'>): VersionSummary {
  const splits = storedSplits(row.splits);
  return {
    ref: formatRef({ owner: environment.namespace.name, name: environment.name, version: row.version }),
    version: row.version,
    digest: row.digest,
    harnessHash: row.harnessHash,
    scoringHash: row.scoringHash,
    taskCount: splits.reduce((sum, { tasks }) => sum + tasks, 0),
    splits,
    latest: row.id === environment.latestVersionId,
    yanked: row.yankedAt !== null,
    yankReason: row.yankReason,
    publishedAt: row.createdAt.toISOString(),
  };
}

export async function listVersions(
  caller: Caller,
  ref: Ref,
  { cursor, limit = 100 }: { cursor?: string | undefined; limit?: number | undefined } = {},
): Promise<{ versions: VersionSummary[]; nextCursor: string | null }> {
  if (cursor && !isVersion(cursor)) throw badCursor();
  const environment = await findEnvironment(caller, ref);
  const all = await versionsOf(environment.id);
  const rest = all.filter(({ version }) => !cursor || compareVersions(version, cursor) < 0).sort(highestFirst);
  const versions = rest.slice(0, limit).map((row) => summarize(environment, row));
  return { versions, nextCursor: rest.length > limit ? (versions.at(-1)?.version ?? null) : null };
}

/**
 * Held to the end of the transaction, so that two pushes or yanks cannot each choose a latest from a stale list. Work
 * still starts meanwhile.
 */
export async function lockEnvironment(tx: Db, id: string): Promise<void> {
  await tx.$queryRaw`SELECT id FROM "Environment" WHERE id = ${id} FOR NO KEY UPDATE`;
}

/** Needs the environment's lock. A prerelease is the latest only where there is no release. */
export async function chooseLatest(tx: Db, environmentId: string): Promise<string | null> {
  const live = await tx.version.findMany({
    where: { environmentId, yankedAt: null },
    select: { id: true, version: true },
  });
  live.sort(highestFirst);
  return (live.find(({ version }) => !isPrerelease(version)) ?? live[0])?.id ?? null;
}

export async function setYanked(
  caller: Caller,
  ref: Ref & { version: string },
  { yanked, reason }: { yanked: boolean; reason?: string | undefined },
): Promise<VersionSummary> {
  const environment = await findEnvironment(caller, ref);
  requireMaintainer(caller, environment.namespaceId, 'publish');
  const { id, yankedAt, yankReason } = await findVersion(environment, ref.version);
  const data = yanked
    ? { yankedAt: yankedAt ?? new Date(), yankReason: reason ? storableText(reason) : yankReason }
    : { yankedAt: null, yankReason: null };
  return db().$transaction(async (tx) => {
    await lockEnvironment(tx, environment.id);
    const row = await tx.version.update({ where: { id }, data, omit: { readme: true } });
    const latestVersionId = await chooseLatest(tx, environment.id);
    await tx.environment.update({ where: { id: environment.id }, data: { latestVersionId } });
    const summary = summarize({ ...environment, latestVersionId }, row);
    if (yanked !== (yankedAt !== null)) {
      const about = { subject: summary.ref, path: `/${environment.namespace.name}/${environment.name}/versions` };
      const action = yanked ? 'version.yanked' : 'version.unyanked';
      await recordActivity(tx, caller, { namespaceId: environment.namespaceId, action, ...about });
    }
    return summary;
  });
}
