// What a list shows of a version. Reading and parsing thirty manifests is most of a catalogue page's work, so it is kept.
import { LRUCache } from 'lru-cache';
import type { EnvironmentSummary } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { needsSandbox } from '@/lib/core/manifest';
import { Prisma } from '@/lib/infra/db';
import { listOf } from '@/lib/infra/reads';
import { remembering } from '@/lib/infra/remember';
import { reads } from '../access';
import { readVersions, toResolved, type OwnedEnvironment, type ResolvedVersion } from './resolve';

const VERSIONS_KEPT = 10_000;

export interface Listed {
  versionId: string;
  environment: Pick<OwnedEnvironment, 'id' | 'namespaceId' | 'forkedFromId'>;
  /** The part of its summary that is the same for every caller, and follows from these two rows alone. */
  facts: Omit<EnvironmentSummary, 'audit' | 'best' | 'stars' | 'pulls' | 'runs' | 'forkedFrom' | 'inBand'>;
}

const listedUnder = remembering<LRUCache<string, Listed>>('listed-versions', 1);

export function toListed(environment: OwnedEnvironment, resolved: ResolvedVersion): Listed {
  const { ref, owner, name, version, manifest, splits, yanked } = resolved;
  const { id, namespaceId, forkedFromId, takenDownAt, takedownReason } = environment;
  const facts = {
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
    tools: manifest.package ? [manifest.package.kind] : [...new Set(manifest.harness.tools.map(({ type }) => type))],
    scorers: [...new Set(manifest.scoring.rubric.map(({ type }) => type))],
    needsSandbox: needsSandbox(manifest),
    takedown: takenDownAt && { at: takenDownAt.toISOString(), reason: takedownReason ?? '' },
    updatedAt: environment.updatedAt.toISOString(),
  };
  return { versionId: resolved.id, environment: { id, namespaceId, forkedFromId }, facts };
}

/** In the order asked, without those that the caller may not see. `stamp` is the catalogue's. */
export async function listedVersions(caller: Caller, ids: string[], stamp: string): Promise<Listed[]> {
  const kept = await listedUnder('', () => Promise.resolve(new LRUCache({ max: VERSIONS_KEPT })), stamp);
  const found = new Map(ids.map((id) => [id, kept.get(id)]));
  const missing = ids.filter((id) => !found.get(id));
  for (const row of missing.length > 0 ? await readVersions(Prisma.sql`v.id = ANY(${listOf(missing)})`) : []) {
    const listed = toListed(row.environment, toResolved(row.environment, row));
    kept.set(row.id, listed);
    found.set(row.id, listed);
  }
  const isSeen = ({ facts, environment }: Listed): boolean =>
    (facts.visibility === 'public' && !facts.takedown) || reads(caller, environment.namespaceId);
  return [...found.values()].filter((listed) => listed !== undefined).filter(isSeen);
}
