import type { RunRequestInput, RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { newId } from '@/lib/core/names';
import { setupName } from '@/lib/core/setup';
import { noteNewRows } from '@/lib/infra/db';
import { FIRST_TRIALS } from '@/lib/stats/adaptive';
import { changeRun } from '../work/dispatch';
import { prepareRun } from './prepare';
import { getRun } from './read';
import { setupHash } from './setup-hash';

export async function createRun(caller: Caller, input: RunRequestInput): Promise<RunSummary> {
  const prepared = await prepareRun(caller, input);
  const { owner, request, version, selection, adaptive, setup, standard, credentials } = prepared;
  const trials = adaptive ? FIRST_TRIALS : prepared.trials;
  const id = newId();
  const { positions, split } = selection;

  await changeRun(id, async (tx) => {
    await tx.run.create({
      data: {
        id,
        ownerId: owner.namespaceId,
        versionId: version.id,
        split: split.name,
        selection: selection.kind,
        subsetId: selection.subsetId,
        origin: setup.agent.kind === 'baseline' ? 'baseline' : 'hosted',
        visibility: request.visibility,
        setup,
        setupHash: setupHash(setup),
        model: setupName(setup),
        standard,
        taskCount: selection.tasks,
        trials,
        adaptive: adaptive ?? undefined,
        concurrency: request.concurrency,
        credentials,
        budgetUsd: request.budgetUsd,
        status: 'running',
      },
    });
    // The id is spelled as rolloutId in core/names spells it.
    await tx.$executeRaw`
      INSERT INTO "Rollout" (id, "runId", position, trial, status)
      SELECT ${id} || '-' || position || '-' || trial, ${id}, position, trial, 'pending'
      FROM generate_series(1, ${trials}::int) trial,
        unnest(coalesce(${positions}::int[], ARRAY(SELECT generate_series(0, ${split.tasks - 1}::int)))) position
      ORDER BY trial, position`;
  });
  await noteNewRows(selection.tasks * trials, ['Rollout', 'VersionTask']);
  return getRun(caller, id);
}
