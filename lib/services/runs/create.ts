import type { RunRequestInput, RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { newId } from '@/lib/core/names';
import { setupName } from '@/lib/core/setup';
import { db, noteNewRows, type Db } from '@/lib/infra/db';
import { FIRST_TRIALS } from '@/lib/stats/adaptive';
import { recordActivity } from '../teams/activity';
import { requireSeenByTeam } from '../teams/owners';
import { requireQuota } from '../teams/quotas';
import { changeRun } from '../work/dispatch';
import { admitWork } from './admission';
import { prepareRun } from './prepare';
import { getRun } from './read';
import type { Selection } from './selection';
import { setupHash } from './setup-hash';

export async function addRollouts(
  tx: Db,
  id: string,
  trials: number,
  { positions, split, trialCounts }: Pick<Selection, 'positions' | 'split' | 'trialCounts'>,
): Promise<void> {
  // The id is spelled as rolloutId in core/names spells it.
  await tx.$executeRaw`
    INSERT INTO "Rollout" (id, "runId", position, trial, status)
    SELECT ${id} || '-' || position || '-' || trial, ${id}, position, trial, 'pending'
    FROM generate_series(1, ${trials}::int) trial,
      unnest(coalesce(${positions}::int[], ARRAY(SELECT generate_series(0, ${split.tasks - 1}::int))),
        ${trialCounts ?? null}::int[]) AS task(position, most)
    WHERE most IS NULL OR trial <= most
    ORDER BY trial, position`;
}

export async function createRun(caller: Caller, input: RunRequestInput): Promise<RunSummary> {
  const prepared = await prepareRun(caller, input);
  const { owner, request, version, selection, adaptive, setup, standard, credentials, rollouts } = prepared;
  const trials = adaptive ? FIRST_TRIALS : prepared.trials;
  requireSeenByTeam(owner, version);
  const id = newId();
  const { split } = selection;

  // A large run's rows take seconds to write, which its owner's other launches must not wait for. The quota's lock is
  // therefore taken last, and this first look only makes a refusal quick.
  await requireQuota(db(), owner.namespaceId, { rollouts });
  await changeRun(id, async (tx) => {
    await admitWork(tx, { environmentId: version.environment.id, ownerId: owner.namespaceId, rollouts: 0 });
    await tx.run.create({
      data: {
        id,
        ownerId: owner.namespaceId,
        versionId: version.id,
        split: split.name,
        selection: selection.kind,
        subsetId: selection.subsetId,
        origin: setup.agent.kind === 'baseline' ? 'baseline' : setup.exploit ? 'exploit' : 'hosted',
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
        secrets: request.secrets,
        budgetUsd: request.budgetUsd,
        status: 'running',
      },
    });
    await addRollouts(tx, id, trials, selection);
    const about = { subject: version.ref, detail: `with ${setupName(setup)}`, path: `/runs/${id}` };
    await recordActivity(tx, caller, { namespaceId: owner.namespaceId, action: 'run.started', ...about });
    await requireQuota(tx, owner.namespaceId, { rollouts, newRunId: id });
  });
  await noteNewRows(selection.tasks * trials, ['Rollout', 'VersionTask']);
  return getRun(caller, id);
}
