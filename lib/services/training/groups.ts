// Groups for a trainer. They are checked as a run is, but hand back transcripts, so their tasks must be readable.
import {
  groupsRequestSchema,
  playedGroupsSchema,
  REWARD_LIMITS,
  type GroupsReply,
  type GroupsRequestInput,
} from '@/lib/core/api/rewards';
import type { Caller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { formatRef, type Ref } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { taskKey } from '@/lib/infra/training-calls';
import { mayUseLoopback } from '../models/endpoints';
import { readableSplit } from '../registry/tasks';
import { prepareRun, type PreparedRun } from '../runs/prepare';
import { requireScorer, resultsFor, subjectOf } from '../score';
import { launcherSecrets } from '../teams/secret-values';
import { askWorker } from '../work/ask';
import { admitRollouts } from './admission';
import { findTasks } from './tasks';

async function selectedIds({ version, selection: { split, positions } }: PreparedRun): Promise<string[]> {
  const rows = await db().versionTask.findMany({
    where: { versionId: version.id, split: split.name, position: positions ? { in: positions } : undefined },
    select: { key: true },
    orderBy: { position: 'asc' },
  });
  return rows.map(({ key }) => key);
}

function requireFew(rollouts: number): void {
  if (rollouts <= REWARD_LIMITS.rollouts) return;
  const message = `That is ${formatCount(rollouts)} rollouts; a request holds ${formatCount(REWARD_LIMITS.rollouts)} at most.`;
  throw HubError.of('too_large', [{ field: 'tasks', message, fix: 'Name fewer tasks, or give a sample.' }]);
}

export async function rollOutGroups(
  caller: Caller,
  ref: Ref,
  input: GroupsRequestInput,
  signal?: AbortSignal,
): Promise<GroupsReply> {
  const { tasks: named, size, seed, advantage, tokens, ...asRun } = parseRequest(groupsRequestSchema, input);
  if (named && (asRun.sample ?? asRun.subset) !== undefined) {
    const message = 'Named tasks take no sample and no subset.';
    throw HubError.of('invalid_request', [{ field: 'tasks', message, fix: 'Give one or the other.' }]);
  }
  const run = await prepareRun(caller, { ...asRun, environment: formatRef(ref) });
  const { version, selection, owner, setup, credentials } = run;
  requireScorer(version);
  const split = named ? asRun.split : selection.split.name;
  if (split) readableSplit(caller, version, split);
  const rollouts = (named?.length ?? selection.tasks) * size;
  requireFew(rollouts);

  const ids = named ?? (await selectedIds(run));
  const found = await findTasks(
    caller,
    version,
    ids.map((id) => ({ id, split })),
  );
  const tasks = found.map(([, task]) => {
    if ('error' in task) throw new HubError(task.error.code, task.error.message);
    return [taskKey(task.id), task];
  });
  const subject = await subjectOf(owner, version);
  const call = {
    ...subject,
    secrets: { ...(await launcherSecrets(owner.namespaceId, asRun.secrets ?? [])), ...subject.secrets },
    tasks,
    models: { setup, credentials, allowLoopback: mayUseLoopback(owner.admin) },
    plan: { ids, size, seed, advantage, tokens, concurrency: asRun.concurrency },
  };

  const refund = await admitRollouts(owner.namespaceId, version, rollouts);
  const played = await askWorker(version.manifest, { path: '/groups', call, reply: playedGroupsSchema }, signal).catch(
    async (error: unknown) => {
      if (!signal?.aborted) await refund(rollouts);
      throw error;
    },
  );
  await refund(rollouts - played.begun);
  if (played.halted && played.groups.every(({ meanReward }) => meanReward === null)) {
    throw new HubError('model_failed', played.halted.message);
  }
  const shown = resultsFor(caller, version);
  const groups = played.groups.map((group) => ({ ...group, rollouts: group.rollouts.map(shown) }));
  return { environment: version.ref, ...played, groups };
}
