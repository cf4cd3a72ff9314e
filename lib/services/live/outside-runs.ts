// The run of an outside agent. Its rollouts are laid out before the first episode and each is played once, so the agent
// can neither skip a task unnoticed nor try one again.
import type { Split } from '@/lib/core/api/registry';
import { RUN_LIMITS, DEFAULT_CONCURRENCY } from '@/lib/core/api/runs';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { newId, type Visibility } from '@/lib/core/names';
import type { Setup } from '@/lib/core/setup';
import { noteNewRows, type Row } from '@/lib/infra/db';
import { requireMaintainer } from '../access';
import type { ResolvedVersion } from '../registry/resolve';
import { admitWork } from '../runs/admission';
import { addRollouts } from '../runs/create';
import type { Credentials } from '../runs/credentials';
import { findRun, type FoundRun } from '../runs/find';
import { setupHash } from '../runs/setup-hash';
import { recordActivity } from '../teams/activity';
import { requireSeenByTeam } from '../teams/owners';
import { changeRun } from '../work/dispatch';

interface NewRun {
  agent: string;
  trials: number;
  visibility: Visibility;
  version: ResolvedVersion;
  split: Split;
  setup: Omit<Setup, 'agent'>;
  credentials: Credentials;
  standard: boolean;
}

/** Gives its id. */
export async function createOutsideRun(caller: Caller, owner: UserCaller, run: NewRun): Promise<string> {
  const { agent: model, trials, visibility, version, split, credentials, standard } = run;
  const rollouts = split.tasks * trials;
  if (rollouts > RUN_LIMITS.rollouts) {
    const message = `That is ${formatCount(rollouts)} rollouts; a run holds ${formatCount(RUN_LIMITS.rollouts)} at most.`;
    throw HubError.of('invalid_request', [{ field: 'run.trials', message, fix: 'Use fewer trials.' }]);
  }
  requireSeenByTeam(owner, version);
  const setup: Setup = { agent: { kind: 'outside', model, owner: owner.name }, ...run.setup };
  const [id, ownerId] = [newId(), owner.namespaceId];
  await changeRun(id, async (tx) => {
    await admitWork(tx, { environmentId: version.environment.id, ownerId, rollouts });
    await tx.run.create({
      data: {
        ...{ id, ownerId, visibility, setup, model, standard, trials, credentials },
        versionId: version.id,
        split: split.name,
        selection: 'all',
        origin: 'outside',
        setupHash: setupHash(setup),
        taskCount: split.tasks,
        concurrency: DEFAULT_CONCURRENCY,
        status: 'running',
      },
    });
    await addRollouts(tx, id, trials, { split, positions: null });
    const about = { subject: version.ref, detail: `with the outside agent ${model}`, path: `/runs/${id}` };
    await recordActivity(tx, caller, { namespaceId: ownerId, action: 'run.started', ...about });
  });
  await noteNewRows(rollouts, ['Rollout', 'VersionTask']);
  return id;
}

export async function findOutsideRun(caller: Caller, id: string): Promise<FoundRun> {
  const run = await findRun(caller, id);
  requireMaintainer(caller, run.ownerId, 'run');
  if (run.origin === 'outside' && !run.sourceRunId) return run;
  throw new HubError('invalid_state', `The run ${run.id} was not started through a connection.`);
}

export function requireOpen({ id, status }: Pick<Row.Run, 'id' | 'status'>): void {
  if (status === 'running') return;
  if (status === 'paused') throw new HubError('invalid_state', `The run is paused. Its page says why: /runs/${id}.`);
  throw new HubError(
    'run_over',
    status === 'cancelled' ? 'The run was cancelled.' : 'The run has no task left to play.',
  );
}
