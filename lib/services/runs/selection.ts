// Which tasks a run covers.
import type { RunRequest } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { db } from '@/lib/infra/db';
import { maintains } from '../access';
import { pickSplit, type ResolvedVersion } from '../registry/resolve';

export interface Selection {
  kind: 'all' | 'sample' | 'subset';
  split: ResolvedVersion['splits'][number];
  subsetId: string | null;
  tasks: number;
  /** Null for the whole split. */
  positions: number[] | null;
}

async function wholeSelection(caller: Caller, version: ResolvedVersion, request: RunRequest): Promise<Selection> {
  if (!request.subset) {
    const split = pickSplit(version, request.split);
    return { kind: 'all', split, subsetId: null, tasks: split.tasks, positions: null };
  }
  const subset = await db().subset.findFirst({ where: { id: request.subset, versionId: version.id } });
  if (!subset || (subset.visibility === 'private' && !maintains(caller, subset.ownerId))) {
    throw new HubError('not_found', `${version.ref} has no subset with the id ${request.subset}.`);
  }
  if (request.split && request.split !== subset.split) {
    const message = `The subset belongs to the split ${subset.split}.`;
    throw HubError.of('invalid_request', [{ field: 'split', message, fix: 'Leave the split out.' }]);
  }
  const { id: subsetId, positions } = subset;
  return { kind: 'subset', split: pickSplit(version, subset.split), subsetId, tasks: positions.length, positions };
}

export async function selectTasks(caller: Caller, version: ResolvedVersion, request: RunRequest): Promise<Selection> {
  const whole = await wholeSelection(caller, version, request);
  const { sample, sampleSeed } = request;
  if (sample === undefined || sample >= whole.tasks) return whole;
  // Drawn by a hash of the key, so a seed picks the same tasks in every version and a larger sample holds a smaller one.
  const drawn = await db().$queryRaw<{ position: number }[]>`
    SELECT position FROM "VersionTask"
    WHERE "versionId" = ${version.id} AND split = ${whole.split.name}
      AND (${whole.positions}::int[] IS NULL OR position IN (SELECT unnest(${whole.positions}::int[])))
    ORDER BY sha256(convert_to(${`${sampleSeed} `} || key, 'UTF8')) LIMIT ${sample}`;
  return { ...whole, kind: 'sample', tasks: drawn.length, positions: drawn.map(({ position }) => position) };
}
