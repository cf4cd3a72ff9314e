// Runs what a carried or regraded run lacks: new and edited tasks, and rollouts that ended without a score.
import { RUN_LIMITS, type ModelChoice, type RunSummary } from '@/lib/core/api/runs';
import { completeRequestSchema, type CompleteRequest } from '@/lib/core/api/versions';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import type { Endpoint } from '@/lib/core/model';
import { setupSchema, type Setup } from '@/lib/core/setup';
import { noteNewRows } from '@/lib/infra/db';
import { requireMaintainer, requireUser } from '../access';
import { refuse } from '../refusals';
import { loadVersion, pickSplit } from '../registry/resolve';
import { admitWork } from '../runs/admission';
import { chooseModel, credentialsSchema, type Credential, type Credentials } from '../runs/credentials';
import { findRun, type FoundRun } from '../runs/find';
import { requirePrices } from '../runs/prepare';
import { getRun } from '../runs/read';
import { requireEntrusted } from '../runs/withheld';
import { recordActivity } from '../teams/activity';
import { actingAs } from '../teams/owners';
import { changeRun } from '../work/dispatch';
import { liveWorkers, requireSandbox } from '../work/presence';
import { addMissing } from './copy';

function requireCompletable(run: FoundRun): void {
  const obstacle = [
    !run.sourceRunId && 'Only a carried or regraded run can lack tasks. To go on with this one, resume or retry it.',
    run.origin === 'upload' && 'An uploaded run cannot be run here. Upload results for all tasks of this version.',
    run.origin === 'outside' && "An outside agent's run cannot be run here. Connect the agent to this version.",
    run.selection !== 'all' && `It is of a ${run.selection}, which never covers the split. Start a new run.`,
    run.adaptive !== null && 'An adaptive run cannot be completed. Start a new one.',
  ].find((sentence) => sentence !== false);
  if (obstacle) throw new HubError('invalid_state', obstacle);
}

/** Another endpoint would make it another setup, so a choice can bring only a key and a price. */
async function credentialFor(
  owner: UserCaller,
  field: string,
  endpoint: Endpoint,
  held: Credential | undefined,
  choice: ModelChoice | undefined,
): Promise<Credential> {
  const where = `${endpoint.model} at ${new URL(endpoint.baseUrl).host}`;
  if (!choice) {
    const message = "This copy of someone else's run has none of their keys.";
    return held ?? refuse(field, message, `Give the base URL and your key for ${where}.`);
  }
  const chosen = await chooseModel(owner, { provider: endpoint.provider, ...choice }, field);
  const { provider, baseUrl, model } = chosen.endpoint;
  if (provider !== endpoint.provider || baseUrl !== endpoint.baseUrl || model !== endpoint.model) {
    refuse(
      field,
      `The run was made with ${where}, and this is another model or endpoint.`,
      'Give the same, or start a new run.',
    );
  }
  return { ...chosen.credential, price: chosen.credential.price ?? held?.price ?? null };
}

async function credentialsFor(
  owner: UserCaller,
  run: FoundRun,
  setup: Setup,
  request: CompleteRequest,
): Promise<Credentials> {
  const held = credentialsSchema.parse(run.credentials);
  const { agent, judge, panel } = setup;
  const cast: Record<string, Credential> = {};
  for (const [role, one] of Object.entries(setup.cast ?? {})) {
    cast[role] = await credentialFor(owner, `cast.${role}`, one, held.cast?.[role], request.cast?.[role]);
  }
  return {
    cast: setup.cast && cast,
    agent: agent.kind === 'model' ? await credentialFor(owner, 'agent', agent, held.agent, request.agent) : undefined,
    judge: judge && (await credentialFor(owner, 'judge', judge, held.judge, request.judge)),
    panel:
      panel &&
      (await Promise.all(
        panel.map((one, index) =>
          credentialFor(owner, `panel.${index}`, one, held.panel?.[index], request.panel?.[index]),
        ),
      )),
  };
}

export async function completeRun(caller: Caller, id: string, input: CompleteRequest = {}): Promise<RunSummary> {
  requireUser(caller, 'run');
  const request = parseRequest(completeRequestSchema, input);
  const run = await findRun(caller, id);
  requireMaintainer(caller, run.ownerId, 'run');
  requireCompletable(run);
  const version = await loadVersion(run.versionId);
  if (version.yanked)
    throw new HubError('version_yanked', `${version.ref} was yanked. Bring the run to another version.`);
  requireSandbox(version.manifest, await liveWorkers());

  const setup = setupSchema.parse(run.setup);
  const credentials = await credentialsFor(await actingAs(caller, run.owner.name), run, setup, request);
  await requireEntrusted(caller, version, run.split, setup);
  const budgetUsd = request.budgetUsd === undefined ? run.budgetUsd : request.budgetUsd;
  if (budgetUsd !== null) requirePrices(credentials);
  if (budgetUsd !== null && setup.agent.kind === 'model' && setup.agent.sampling.maxTokens === undefined) {
    refuse(
      'budgetUsd',
      'This run does not limit the length of a reply, so its calls have no highest cost.',
      'Lift the budget.',
    );
  }
  const { tasks } = pickSplit(version, run.split);
  if (tasks * run.trials > RUN_LIMITS.rollouts) {
    throw new HubError(
      'too_large',
      `A run holds ${formatCount(RUN_LIMITS.rollouts)} rollouts at most. Start one with fewer trials.`,
    );
  }

  let added = 0;
  await changeRun(run.id, async (tx) => {
    const { taskCount } = await tx.run.findUniqueOrThrow({ where: { id: run.id }, select: { taskCount: true } });
    const rollouts = (tasks - taskCount) * run.trials;
    await admitWork(tx, { environmentId: version.environment.id, ownerId: run.ownerId, rollouts });
    added = await addMissing(tx, run, tasks);
    const { count } = await tx.rollout.updateMany({
      where: { runId: run.id, status: 'errored' },
      data: { status: 'pending', faults: 0, errorKind: null, errorMessage: null, finishedAt: null },
    });
    if (added + count === 0) throw new HubError('invalid_state', 'The run lacks no task, and has no errored rollout.');
    await tx.run.update({
      where: { id: run.id },
      data: {
        ...{ status: 'running', finishedAt: null, pauseReason: null, pauseMessage: null },
        ...{ taskCount: tasks, credentials, budgetUsd, concurrency: request.concurrency },
        epoch: { increment: 1 },
        revision: { increment: 1 },
      },
    });
    const about = { subject: version.ref, detail: 'for the tasks that it lacked', path: `/runs/${run.id}` };
    await recordActivity(tx, caller, { namespaceId: run.ownerId, action: 'run.resumed', ...about });
  });
  await noteNewRows(added, ['Rollout']);
  return getRun(caller, run.id);
}
