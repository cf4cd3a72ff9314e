// Models across environments. A name only gathers setups: each still stands on its own board, and nothing is averaged.
import type { BoardModel, Standing } from '@/lib/core/api/leaderboards';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatRef } from '@/lib/core/names';
import { originOf, originSchema, setupSchema, type Origin } from '@/lib/core/setup';
import { storableText } from '@/lib/core/text';
import { db, type Prisma } from '@/lib/infra/db';
import { remembering } from '@/lib/infra/remember';
import { currentStamps } from '@/lib/infra/stamps';
import { audienceOf } from '../access-sql';
import { verifiedEndpoints } from '../models/endpoints';
import { pageOf, type PageQuery } from '../paging';
import { runsOnBoards } from './eligibility';
import type { BoardKey } from './pools';
import { rankBoard } from './ranking';
import { splitOf } from './splits';

type Board = Pick<Standing, 'ref' | 'latest'> & BoardKey;

const modelLists = remembering<BoardModel[]>('board-models', 16, (models) => 400 * models.length);
const boardLists = remembering<Board[]>('boards-of-models', 32, (boards) => 300 * boards.length);

function modelRuns(caller: Caller): Prisma.RunWhereInput {
  return { origin: { not: 'baseline' }, ...runsOnBoards(caller) };
}

/** Those run in the most environments first. */
async function allModels(caller: Caller, verified: ReadonlySet<string>): Promise<BoardModel[]> {
  const groups = await db().run.groupBy({
    by: ['model', 'versionId', 'setup'],
    where: modelRuns(caller),
    _count: true,
    _max: { createdAt: true },
  });
  const versions = await db().version.findMany({
    where: { runs: { some: modelRuns(caller) } },
    select: { id: true, environmentId: true },
  });
  const environmentOf = new Map(versions.map(({ id, environmentId }) => [id, environmentId]));

  const found = new Map<string, { origins: Set<Origin>; environments: Set<string>; runs: number; last: number }>();
  for (const { model, versionId, setup, _count, _max } of groups) {
    const tally = found.get(model) ?? { origins: new Set(), environments: new Set(), runs: 0, last: 0 };
    tally.origins.add(originOf(setupSchema.parse(setup), verified));
    tally.environments.add(environmentOf.get(versionId) ?? versionId);
    tally.runs += _count;
    tally.last = Math.max(tally.last, _max.createdAt?.getTime() ?? 0);
    found.set(model, tally);
  }
  const models = [...found].map(([model, { origins, environments, runs, last }]) => ({
    model,
    origins: originSchema.options.filter((origin) => origins.has(origin)),
    environments: environments.size,
    runs,
    lastRunAt: new Date(last).toISOString(),
  }));
  return models.sort((a, b) => b.environments - a.environments || a.model.localeCompare(b.model));
}

export async function listModelsOnBoards(
  caller: Caller,
  query: PageQuery & { q?: string | undefined },
): Promise<{ models: BoardModel[]; nextCursor: string | null }> {
  const [{ catalogue, runs }, verified] = await Promise.all([currentStamps(), verifiedEndpoints()]);
  const stamp = [catalogue, runs, ...verified].join(' ');
  const models = await modelLists(audienceOf(caller), () => allModels(caller, verified), stamp);
  const wanted = query.q?.trim().toLowerCase() ?? '';
  const { page, nextCursor } = pageOf(
    models.filter(({ model }) => model.toLowerCase().includes(wanted)),
    query,
  );
  return { models: page, nextCursor };
}

/** By environment, and its newest version first. */
async function boardsOf(caller: Caller, model: string): Promise<Board[]> {
  const where = { model, ...modelRuns(caller) };
  const [boards, versions] = await Promise.all([
    db().run.groupBy({ by: ['versionId', 'split'], where, orderBy: { split: 'asc' } }),
    db().version.findMany({
      where: { runs: { some: where } },
      select: {
        id: true,
        version: true,
        splits: true,
        environment: { select: { name: true, latestVersionId: true, namespace: { select: { name: true } } } },
      },
      orderBy: [{ environment: { name: 'asc' } }, { environmentId: 'asc' }, { createdAt: 'desc' }],
    }),
  ]);
  const splits = new Map<string, string[]>();
  for (const { versionId, split } of boards) splits.set(versionId, [...(splits.get(versionId) ?? []), split]);
  return versions.flatMap((version) => {
    const { name, namespace, latestVersionId } = version.environment;
    const ref = formatRef({ owner: namespace.name, name, version: version.version });
    const about = { ref, latest: latestVersionId === version.id, versionId: version.id };
    return (splits.get(version.id) ?? []).map((split) => ({ ...about, split, tasks: splitOf(version, split).tasks }));
  });
}

export async function readStandings(
  caller: Caller,
  query: PageQuery & { model: string },
): Promise<{ model: string; standings: Standing[]; nextCursor: string | null }> {
  const model = storableText(query.model);
  const { catalogue, runs: runsStamp } = await currentStamps();
  const key = `${audienceOf(caller)} ${model}`;
  const boards = await boardLists(key, () => boardsOf(caller, model), `${catalogue} ${runsStamp}`);
  if (boards.length === 0) {
    throw new HubError(
      'not_found',
      `No leaderboard has a run of "${model}". Check the name against the list of models.`,
    );
  }

  const { page, nextCursor } = pageOf(boards, query);
  const standings: Standing[] = [];
  for (const { ref, latest, versionId, split, tasks } of page) {
    const { entries, uploads, runs } = await rankBoard(caller, { versionId, split, tasks });
    standings.push({
      ref,
      latest,
      split,
      tasks,
      entries: [entries, uploads].flatMap((field) =>
        field
          .filter((entry) => entry.model === model)
          .map((entry) => ({
            ...entry,
            of: field.length,
            tied: field.some((other) => other !== entry && other.rank === entry.rank),
          })),
      ),
      unrankedRuns: runs.filter((run) => run.model === model && run.origin !== 'baseline' && run.reasons.length > 0)
        .length,
    });
  }
  return { model, standings, nextCursor };
}
