// What an owner can do to a run. None of it touches a scored rollout.
import type { ActivityAction } from '@/lib/core/activity';
import type { ResumeRequest, RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { mapCast } from '@/lib/core/cast';
import { HubError } from '@/lib/core/errors';
import type { Visibility } from '@/lib/core/names';
import { setupSchema } from '@/lib/core/setup';
import { db, type Db, type Row } from '@/lib/infra/db';
import { requireMaintainer, requireUser } from '../access';
import { loadVersion } from '../registry/resolve';
import { recordActivity } from '../teams/activity';
import { onlyGrades, retriable, setSharedVisibility } from '../versions/copies';
import { changeRun } from '../work/dispatch';
import { liveWorkers, requireSandbox } from '../work/presence';
import { admitWork } from './admission';
import { credentialsSchema, withKey, type Credentials } from './credentials';
import { environmentRefOf, findRun, type FoundRun } from './find';
import { requirePrices } from './prepare';
import { getRun } from './read';
import { stopRun } from './stop';
import { requireEntrusted } from './withheld';

async function findOwnRun(caller: Caller, id: string): Promise<FoundRun> {
  requireUser(caller, 'run');
  const run = await findRun(caller, id);
  requireMaintainer(caller, run.ownerId, 'run');
  return run;
}

function recordRun(client: Db, caller: Caller, run: FoundRun, action: ActivityAction, detail?: string): Promise<void> {
  const change = { action, subject: environmentRefOf(run), detail, path: `/runs/${run.id}` };
  return recordActivity(client, caller, { namespaceId: run.ownerId, ...change });
}

export async function setRunVisibility(caller: Caller, id: string, visibility: Visibility): Promise<RunSummary> {
  const found = await findOwnRun(caller, id);
  if (found.origin === 'outside' && found.visibility !== visibility) {
    const why = 'so that nobody shows only the runs that went well';
    throw new HubError('invalid_state', `An outside agent's run keeps the visibility that it began with, ${why}.`);
  }
  await setSharedVisibility(found, visibility);
  if (found.visibility !== visibility) await recordRun(db(), caller, found, 'run.changed', `to ${visibility}`);
  return getRun(caller, id);
}

/** Workers stop its calls and sandboxes at their next heartbeat. Cancelling twice is harmless. */
export async function cancelRun(caller: Caller, id: string): Promise<RunSummary> {
  const found = await findOwnRun(caller, id);
  if (await stopRun(id)) await recordRun(db(), caller, found, 'run.cancelled');
  const run = await getRun(caller, id);
  if (run.status === 'completed') throw new HubError('invalid_state', 'The run has already completed.');
  return run;
}

function mendedCredentials(run: Row.Run, request: ResumeRequest, grading: boolean): Credentials {
  const { apiKey, judgeApiKey, panelApiKeys, castApiKeys, budgetUsd } = request;
  const { agent, judge, panel, cast } = setupSchema.parse(run.setup);
  const credentials = credentialsSchema.parse(run.credentials);
  if (apiKey && agent.kind === 'model' && credentials.agent)
    credentials.agent = withKey(credentials.agent, agent, apiKey);
  if (judgeApiKey && judge && credentials.judge) credentials.judge = withKey(credentials.judge, judge, judgeApiKey);
  credentials.panel &&= credentials.panel.map((credential, index) => {
    const [endpoint, key] = [panel?.[index], panelApiKeys?.[index]];
    return endpoint && key ? withKey(credential, endpoint, key) : credential;
  });
  credentials.cast = mapCast(credentials.cast, (credential, role) => {
    const [endpoint, key] = [cast?.[role], castApiKeys?.[role]];
    return endpoint && key ? withKey(credential, endpoint, key) : credential;
  });
  if (budgetUsd) requirePrices(grading ? { ...credentials, agent: undefined, cast: undefined } : credentials);
  if (budgetUsd && !grading && agent.kind === 'model' && agent.sampling.maxTokens === undefined) {
    const message = 'This run does not limit the length of a reply, so its calls have no highest cost.';
    throw HubError.of('invalid_request', [{ field: 'budgetUsd', message, fix: 'Start a new run with the budget.' }]);
  }
  return credentials;
}

async function restart(
  caller: Caller,
  id: string,
  request: ResumeRequest,
  action: ActivityAction,
  prepare: (tx: Db, run: Row.Run) => Promise<void> | void,
): Promise<RunSummary> {
  const found = await findOwnRun(caller, id);
  if (found.origin === 'upload' && !found.sourceRunId)
    throw new HubError('invalid_state', 'An uploaded run cannot be run here.');
  const version = await loadVersion(found.versionId);
  requireSandbox(version.manifest, await liveWorkers());
  await requireEntrusted(caller, version, found.split, setupSchema.parse(found.setup));

  await changeRun(id, async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id } });
    // Cancelling gives back the episodes under way, which the agent could then try again.
    if (run.origin === 'outside' && run.status === 'cancelled' && !run.sourceRunId) {
      throw new HubError('invalid_state', "An outside agent's run cannot go on once it is cancelled. Start a new one.");
    }
    await prepare(tx, run);
    // Only an ended run has handed back the part of its quota that it did not use.
    const rollouts = run.finishedAt
      ? await tx.rollout.count({ where: { runId: id, attempt: 0, status: 'pending', sourceId: null } })
      : 0;
    await admitWork(tx, { environmentId: found.version.environment.id, ownerId: run.ownerId, rollouts });
    await recordRun(tx, caller, found, run.status === 'running' && action === 'run.resumed' ? 'run.changed' : action);
    await tx.run.update({
      where: { id },
      data: {
        status: 'running',
        finishedAt: null,
        pauseReason: null,
        pauseMessage: null,
        epoch: { increment: 1 },
        revision: { increment: 1 },
        credentials: mendedCredentials(run, request, await onlyGrades(tx, run)),
        budgetUsd: request.budgetUsd,
        concurrency: request.concurrency,
      },
    });
  });
  return getRun(caller, id);
}

/** On a run that is already running, it only changes the key, the budget or the concurrency. */
export function resumeRun(caller: Caller, id: string, request: ResumeRequest = {}): Promise<RunSummary> {
  return restart(caller, id, request, 'run.resumed', (_tx, { status }) => {
    if (status !== 'completed') return;
    throw new HubError('invalid_state', 'The run has completed. To try its errored rollouts again, retry it.');
  });
}

/** A rollout whose agent had finished keeps its transcript and is only graded again. */
export function retryRun(caller: Caller, id: string, request: ResumeRequest = {}): Promise<RunSummary> {
  return restart(caller, id, request, 'run.retried', async (tx, run) => {
    const { count } = await tx.rollout.updateMany({
      where: { runId: id, status: 'errored', ...retriable(run) },
      data: { status: 'pending', faults: 0, errorKind: null, errorMessage: null, finishedAt: null },
    });
    if (count === 0) throw new HubError('invalid_state', 'The run has no errored rollouts.');
  });
}
