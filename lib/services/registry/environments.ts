// The catalogue, and one environment as its page shows it.
import type { Environment, EnvironmentSummary } from '@/lib/core/api/registry';
import { parseBand } from '@/lib/core/band';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { needsSandbox } from '@/lib/core/manifest';
import type { Ref, Visibility } from '@/lib/core/names';
import { storableText } from '@/lib/core/text';
import { db, type Prisma } from '@/lib/infra/db';
import { maintains, requireMaintainer, visibleEnvironments } from '../access';
import { matchBand } from '../bands/catalogue';
import { bestScores } from '../leaderboards/best';
import { badCursor } from './cursor';
import {
  defaultSplit,
  findEnvironment,
  findVersion,
  toResolved,
  WITH_OWNER,
  type OwnedEnvironment,
  type ResolvedVersion,
} from './resolve';

export interface EnvironmentQuery {
  q?: string | undefined;
  owner?: string | undefined;
  tag?: string | undefined;
  /** Only those with tasks in `band` for this model. */
  model?: string | undefined;
  band?: string | undefined;
  cursor?: string | undefined;
  limit?: number | undefined;
}

function summarize(
  environment: OwnedEnvironment,
  { ref, owner, name, version, manifest, splits, yanked }: ResolvedVersion,
  best: EnvironmentSummary['best'] | undefined,
): EnvironmentSummary {
  return {
    ref,
    owner,
    name,
    version,
    description: manifest.description,
    tags: manifest.tags,
    license: manifest.license ?? null,
    visibility: environment.visibility,
    resultsOnly: environment.resultsOnly,
    yanked,
    taskCount: splits.reduce((sum, { tasks }) => sum + tasks, 0),
    splits,
    tools: [...new Set(manifest.harness.tools.map(({ type }) => type))],
    scorers: [...new Set(manifest.scoring.rubric.map(({ type }) => type))],
    needsSandbox: needsSandbox(manifest),
    best: best ?? null,
    updatedAt: environment.updatedAt.toISOString(),
  };
}

function mentions(word: string): Prisma.EnvironmentWhereInput {
  // Prisma hands LIKE's wildcards through.
  const text = { contains: word.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' } as const;
  return {
    OR: [
      { name: text },
      { namespace: { name: text } },
      { latestVersion: { OR: [{ description: text }, { readme: text }, { tags: { has: word } }] } },
    ],
  };
}

function after(cursor: string): Prisma.EnvironmentWhereInput {
  const [, time, id] = /^(\d{1,14})\.([\w-]+)$/.exec(cursor) ?? [];
  if (!time || !id) throw badCursor();
  const updatedAt = new Date(Number(time));
  return { OR: [{ updatedAt: { lt: updatedAt } }, { updatedAt, id: { lt: id } }] };
}

/** An environment whose versions are all yanked is listed only to its owner, who may want to restore one. */
export async function listEnvironments(
  caller: Caller,
  { q = '', owner, tag, model, band, cursor, limit = 100 }: EnvironmentQuery = {},
): Promise<{ environments: EnvironmentSummary[]; total: number; nextCursor: string | null }> {
  if (band && !model) {
    const problem = { field: 'band', message: 'Difficulty depends on the model.', fix: 'Name a model too.' };
    throw HubError.of('invalid_request', [problem]);
  }
  const matches = model ? await matchBand(caller, model, parseBand(band ?? 'sweet-spot')) : undefined;
  const term = (text: string): string => storableText(text).toLowerCase();
  const own = caller.kind === 'user' ? [{ namespaceId: caller.namespaceId, versions: { some: {} } }] : [];
  const filters: Prisma.EnvironmentWhereInput[] = [
    visibleEnvironments(caller),
    { OR: [{ latestVersionId: { not: null } }, ...own] },
    owner ? { namespace: { name: term(owner) } } : {},
    tag ? { latestVersion: { tags: { has: term(tag) } } } : {},
    matches ? { latestVersionId: { in: [...matches.keys()] } } : {},
    ...(term(q).match(/[^\s/]+/g) ?? []).slice(0, 10).map(mentions),
  ];
  const [rows, total] = await Promise.all([
    db().environment.findMany({
      where: { AND: [...filters, cursor ? after(cursor) : {}] },
      include: { ...WITH_OWNER, latestVersion: { omit: { readme: true } } },
      orderBy: [{ updatedAt: 'desc' }, { id: 'desc' }],
      take: limit + 1,
    }),
    db().environment.count({ where: { AND: filters } }),
  ]);

  const page = await Promise.all(
    rows.slice(0, limit).map(async (environment) => {
      const row = environment.latestVersion ?? (await findVersion(environment, await lastPublished(environment)));
      return { environment, version: toResolved(environment, row) };
    }),
  );
  const best = await bestScores(page.map(({ version }) => version.id));
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    environments: page.map(({ environment, version }) => ({
      ...summarize(environment, version, best.get(version.id)),
      ...(matches && { inBand: matches.get(version.id) }),
    })),
    total,
    nextCursor: last ? `${last.updatedAt.getTime()}.${last.id}` : null,
  };
}

async function lastPublished({ id }: OwnedEnvironment): Promise<string | undefined> {
  const row = await db().version.findFirst({
    where: { environmentId: id },
    orderBy: { createdAt: 'desc' },
    select: { version: true },
  });
  return row?.version;
}

/** Where every version is yanked, describes the last one published, so that the environment still has a page. */
export async function getEnvironment(caller: Caller, ref: Ref): Promise<Environment> {
  const environment = await findEnvironment(caller, ref);
  const wanted = ref.version || environment.latestVersionId ? ref.version : await lastPublished(environment);
  const row = await findVersion(environment, wanted);
  const version = toResolved(environment, row);
  const [best, { readme }, latest] = await Promise.all([
    bestScores([row.id]),
    db().version.findUniqueOrThrow({ where: { id: row.id }, select: { readme: true } }),
    db().version.findFirst({ where: { latestOf: { id: environment.id } }, select: { version: true } }),
  ]);
  return {
    ...summarize(environment, version, best.get(row.id)),
    digest: row.digest,
    harnessHash: row.harnessHash,
    scoringHash: row.scoringHash,
    manifest: version.manifest,
    readme,
    defaultSplit: defaultSplit(version.splits)?.name ?? null,
    latestVersion: latest?.version ?? null,
    yankReason: row.yankReason,
    maintainer: maintains(caller, environment.namespaceId),
    publishedAt: row.createdAt.toISOString(),
  };
}

export async function setVisibility(caller: Caller, ref: Ref, visibility: Visibility): Promise<Environment> {
  const { id, namespaceId } = await findEnvironment(caller, ref);
  requireMaintainer(caller, namespaceId, 'publish');
  await db().environment.update({ where: { id }, data: { visibility } });
  return getEnvironment(caller, ref);
}
