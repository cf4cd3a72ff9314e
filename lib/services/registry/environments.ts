// The catalogue, and one environment as its page shows it.
import type { AuditSummary, Environment, EnvironmentList, EnvironmentSummary } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatRef, type Ref, type Visibility } from '@/lib/core/names';
import { db, Prisma } from '@/lib/infra/db';
import { listOf, readRows } from '@/lib/infra/reads';
import { isPerson, maintains, requireMaintainer } from '../access';
import { environmentIsVisible } from '../access-sql';
import { auditSummaries } from '../audits/summaries';
import { countsOf } from '../community/counts';
import { stopWorkOfStrangers } from '../lapsed-work';
import { bestScores } from '../leaderboards/best';
import { holdOffWork } from '../runs/admission';
import { searchCatalogue, type EnvironmentQuery } from '../search/catalogue';
import { recordActivity } from '../teams/activity';
import { settleCopiesOf } from '../versions/copies';
import { listedVersions, toListed, type Listed } from './listed';
import {
  defaultSplit,
  findEnvironment,
  findVersion,
  readVersions,
  toResolved,
  versionsOf,
  type OwnedEnvironment,
  type VersionRow,
} from './resolve';

/** By version id: the refs of those origins that the caller may see. */
async function originsOf(caller: Caller, shown: Listed[]): Promise<Map<string | null, string>> {
  const ids = shown.flatMap(({ environment }) => environment.forkedFromId ?? []);
  if (ids.length === 0) return new Map();
  const origins = await readVersions(Prisma.sql`v.id = ANY(${listOf(ids)}) AND ${environmentIsVisible(caller)}`);
  return new Map(
    origins.map(({ id, version, environment: { name, namespace } }) => [
      id,
      formatRef({ owner: namespace.name, name, version }),
    ]),
  );
}

/** Reads what the summaries of all of `shown` need in a few queries. */
async function summarizer(caller: Caller, shown: Listed[]): Promise<(one: Listed) => EnvironmentSummary> {
  const versionIds = shown.map(({ versionId }) => versionId);
  const environmentIds = shown.map(({ environment }) => environment.id);
  const [best, counts, origins, audits] = await Promise.all([
    bestScores(versionIds),
    countsOf(caller, environmentIds),
    originsOf(caller, shown),
    auditSummaries(versionIds),
  ]);
  return ({ versionId, environment, facts }) => ({
    ...facts,
    audit: facts.resultsOnly ? null : audits(versionId),
    best: best.get(versionId) ?? null,
    ...counts(environment.id),
    forkedFrom: origins.get(environment.forkedFromId) ?? null,
  });
}

export async function listEnvironments(caller: Caller, query: EnvironmentQuery = {}): Promise<EnvironmentList> {
  const { page, stamp, ...found } = await searchCatalogue(caller, query);
  const bands = new Map(page.map(({ versionId, inBand }) => [versionId, inBand]));
  const shown = await listedVersions(caller, [...bands.keys()], stamp);
  const summarize = await summarizer(caller, shown);
  const environments = shown.map((one) => {
    const inBand = bands.get(one.versionId);
    return { ...summarize(one), ...(inBand && { inBand }) };
  });
  return { environments, ...found };
}

async function lastPublished({ id }: OwnedEnvironment): Promise<string | undefined> {
  const row = await db().version.findFirst({
    where: { environmentId: id },
    orderBy: { createdAt: 'desc' },
    select: { version: true },
  });
  return row?.version;
}

/** Where every version is yanked, the last one published stands in for the latest, so that there is still a page. */
export async function findShownVersion(environment: OwnedEnvironment, wanted?: string): Promise<VersionRow> {
  return findVersion(environment, wanted || environment.latestVersionId ? wanted : await lastPublished(environment));
}

type Details = Pick<Environment, 'readme' | 'latestVersion' | 'starred' | 'forks'>;

async function detailsOf(caller: Caller, environment: OwnedEnvironment, row: VersionRow): Promise<Details> {
  const [details] = await readRows<Details>(Prisma.sql`
    SELECT readme, (SELECT version FROM "Version" WHERE id = ${environment.latestVersionId}) AS "latestVersion",
      EXISTS (SELECT FROM "Star" WHERE "environmentId" = ${environment.id}
        AND "userId" = ${isPerson(caller) ? caller.userId : null}) AS starred,
      (SELECT count(*)::int FROM "Version" origin JOIN "Environment" e ON e."forkedFromId" = origin.id
        WHERE origin."environmentId" = ${environment.id} AND e."latestVersionId" IS NOT NULL
          AND ${environmentIsVisible(caller)}) AS forks
    FROM "Version" WHERE id = ${row.id}`);
  if (!details) throw new HubError('not_found', 'There is no such version.');
  return details;
}

export async function getEnvironment(caller: Caller, ref: Ref): Promise<Environment> {
  const environment = await findEnvironment(caller, ref);
  const row = await findShownVersion(environment, ref.version);
  const version = toResolved(environment, row);
  const listed = toListed(environment, version);
  const [summarize, { readme, latestVersion, starred, forks }] = await Promise.all([
    summarizer(caller, [listed]),
    detailsOf(caller, environment, row),
  ]);
  return {
    ...summarize(listed),
    digest: row.digest,
    harnessHash: row.harnessHash,
    scoringHash: row.scoringHash,
    manifest: version.manifest,
    readme,
    defaultSplit: defaultSplit(version.splits)?.name ?? null,
    latestVersion,
    yankReason: row.yankReason,
    maintainer: maintains(caller, environment.namespaceId),
    starred,
    forks,
    publishedAt: row.createdAt.toISOString(),
  };
}

/** By version number. */
export async function versionDescriptions(caller: Caller, ref: Ref): Promise<Map<string, string>> {
  const { id } = await findEnvironment(caller, ref);
  return new Map((await versionsOf(id)).map(({ version, description }) => [version, description]));
}

/** By version number. Empty where the environment holds only results. */
export async function versionAudits(caller: Caller, ref: Ref): Promise<Map<string, AuditSummary>> {
  const { id, resultsOnly } = await findEnvironment(caller, ref);
  if (resultsOnly) return new Map();
  const rows = await versionsOf(id);
  const audits = await auditSummaries(rows.map((row) => row.id));
  return new Map(rows.map((row) => [row.version, audits(row.id)]));
}

/** Else whoever may read a private environment could publish it in two clicks. */
async function refusePublicFork(caller: Caller, { forkedFromId }: { forkedFromId: string | null }): Promise<void> {
  if (!forkedFromId) return;
  const origin = await db().environment.findFirst({ where: { versions: { some: { id: forkedFromId } } } });
  if (origin?.visibility !== 'private') return;
  if (maintains(caller, origin.namespaceId)) return refusePublicFork(caller, origin);
  throw new HubError(
    'forbidden',
    'This is a fork of a private environment. Only someone who maintains both can make it public.',
  );
}

export async function setVisibility(caller: Caller, ref: Ref, visibility: Visibility): Promise<Environment> {
  const environment = await findEnvironment(caller, ref);
  const { id, namespaceId, namespace, name } = environment;
  requireMaintainer(caller, namespaceId, 'publish');
  if (visibility !== environment.visibility) {
    if (visibility === 'public') await refusePublicFork(caller, environment);
    const subject = formatRef({ owner: namespace.name, name });
    await db().$transaction(async (tx) => {
      await holdOffWork(tx, id);
      await tx.environment.update({ where: { id }, data: { visibility } });
      await settleCopiesOf(tx, id);
      const change = { subject, detail: `to ${visibility}`, path: `/${subject}` };
      await recordActivity(tx, caller, { namespaceId, action: 'environment.visibility', ...change });
    });
  }
  if (visibility === 'private') await stopWorkOfStrangers(environment);
  return getEnvironment(caller, ref);
}
