import type { Deletion } from '@/lib/core/api/uploads';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { maintains, requireMaintainer, requireUser } from '../access';
import { findRun } from '../runs/find';
import { recordActivity } from '../teams/activity';
import { removeIfUnused, shrinkEnvironment } from './results-only';
import { lockUploads } from './target';

/** Runs that the hub made are never deleted, so that nobody keeps only the lucky ones. */
export async function deleteUpload(caller: Caller, id: string): Promise<Deletion> {
  requireUser(caller, 'run');
  const run = await findRun(caller, id);
  const user = requireMaintainer(caller, run.ownerId, 'run');
  if (run.origin !== 'upload') {
    throw new HubError('invalid_state', 'Only imported runs can be deleted. Make this one private instead.');
  }
  const { environment } = run.version;
  const ref = { owner: environment.namespace.name, name: environment.name };
  const tidies = environment.resultsOnly && maintains(user, environment.namespaceId) && user.scopes.includes('publish');
  const removed = await db().$transaction(async (tx) => {
    await lockUploads(tx, ref);
    const { count } = await tx.run.deleteMany({ where: { id: run.id } });
    if (count === 0) throw new HubError('not_found', `The run ${run.id} has already been deleted.`);
    await recordActivity(tx, user, {
      namespaceId: run.ownerId,
      action: 'run.deleted',
      subject: formatRef(ref),
      detail: `(${run.id})`,
    });
    // Nothing is left to hide the subsets that were frozen from it while it was public.
    if (run.visibility === 'private') {
      const source = { path: ['source', 'runs'], array_contains: [run.id] };
      await tx.subset.updateMany({ where: { source }, data: { visibility: 'private' } });
    }
    if (!tidies) return false;
    await shrinkEnvironment(tx, environment.id);
    return removeIfUnused(tx, environment.id);
  });
  return { deleted: run.id, environment: removed ? null : formatRef(ref) };
}
