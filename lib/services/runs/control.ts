// What an owner can do to a run. None of it touches a scored rollout.
import type { ResumeRequest, RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Visibility } from '@/lib/core/names';
import { setupSchema } from '@/lib/core/setup';
import { db, type Db, type Row } from '@/lib/infra/db';
import { requireMaintainer, requireUser } from '../access';
import { loadVersion } from '../registry/resolve';
import { changeRun, recallQueued } from '../work/dispatch';
import { liveWorkers, requireSandbox } from '../work/presence';
import { credentialsSchema, withKey, type Credentials } from './credentials';
import { findRun, seesRunTasks, type FoundRun } from './find';
import { requireApproved, requirePrices } from './prepare';
import { getRun } from './read';

async function findOwnRun(caller: Caller, id: string): Promise<FoundRun> {
  requireUser(caller, 'run');
  const run = await findRun(caller, id);
  requireMaintainer(caller, run.ownerId, 'run');
  return run;
}

export async function setRunVisibility(caller: Caller, id: string, visibility: Visibility): Promise<RunSummary> {
  await findOwnRun(caller, id);
  await db().run.update({ where: { id }, data: { visibility } });
  return getRun(caller, id);
}

/** Workers stop its calls and sandboxes at their next heartbeat. Cancelling twice is harmless. */
export async function cancelRun(caller: Caller, id: string): Promise<RunSummary> {
  await findOwnRun(caller, id);
  await changeRun(id, async (tx) => {
    const { status } = await tx.run.findUniqueOrThrow({ where: { id } });
    if (status === 'completed') throw new HubError('invalid_state', 'The run has already completed.');
    if (status === 'cancelled') return;
    const data = { status: 'cancelled', finishedAt: new Date(), pauseReason: null, pauseMessage: null } as const;
    await tx.run.update({ where: { id }, data });
    await recallQueued(tx, id);
  });
  return getRun(caller, id);
}

function mendedCredentials(run: Row.Run, { apiKey, judgeApiKey, budgetUsd }: ResumeRequest): Credentials {
  const { agent, judge } = setupSchema.parse(run.setup);
  const credentials = credentialsSchema.parse(run.credentials);
  if (apiKey && agent.kind === 'model' && credentials.agent)
    credentials.agent = withKey(credentials.agent, agent, apiKey);
  if (judgeApiKey && judge && credentials.judge) credentials.judge = withKey(credentials.judge, judge, judgeApiKey);
  if (budgetUsd) requirePrices(credentials);
  if (budgetUsd && agent.kind === 'model' && agent.sampling.maxTokens === undefined) {
    const message = 'This run does not limit the length of a reply, so its calls have no highest cost.';
    throw HubError.of('invalid_request', [{ field: 'budgetUsd', message, fix: 'Start a new run with the budget.' }]);
  }
  return credentials;
}

async function restart(
  caller: Caller,
  id: string,
  request: ResumeRequest,
  prepare: (tx: Db, run: Row.Run) => Promise<void> | void,
): Promise<RunSummary> {
  const found = await findOwnRun(caller, id);
  if (found.origin === 'upload') throw new HubError('invalid_state', 'An uploaded run cannot be run here.');
  requireSandbox((await loadVersion(found.versionId)).manifest, await liveWorkers());
  if (!seesRunTasks(caller, found)) await requireApproved(found.split, setupSchema.parse(found.setup));

  await changeRun(id, async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id } });
    await prepare(tx, run);
    await tx.run.update({
      where: { id },
      data: {
        status: 'running',
        finishedAt: null,
        pauseReason: null,
        pauseMessage: null,
        epoch: { increment: 1 },
        revision: { increment: 1 },
        credentials: mendedCredentials(run, request),
        budgetUsd: request.budgetUsd,
        concurrency: request.concurrency,
      },
    });
  });
  return getRun(caller, id);
}

/** On a run that is already running, it only changes the key, the budget or the concurrency. */
export function resumeRun(caller: Caller, id: string, request: ResumeRequest = {}): Promise<RunSummary> {
  return restart(caller, id, request, (_tx, { status }) => {
    if (status !== 'completed') return;
    throw new HubError('invalid_state', 'The run has completed. To try its errored rollouts again, retry it.');
  });
}

/** A rollout whose agent had finished keeps its transcript and is only graded again. */
export function retryRun(caller: Caller, id: string, request: ResumeRequest = {}): Promise<RunSummary> {
  return restart(caller, id, request, async (tx) => {
    const { count } = await tx.rollout.updateMany({
      where: { runId: id, status: 'errored' },
      data: { status: 'pending', faults: 0, errorKind: null, errorMessage: null, finishedAt: null },
    });
    if (count === 0) throw new HubError('invalid_state', 'The run has no errored rollouts.');
  });
}
