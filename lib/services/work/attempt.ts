// One attempt at one rollout, from claim to ending. This is the one place where a failure is attributed.
import { setTimeout as sleep } from 'node:timers/promises';
import { isStoreDown, storeFaultText, storeRefusal } from '@/lib/core/errors';
import { exploitFlags } from '@/lib/core/exploit';
import type { NewFlag } from '@/lib/core/flag';
import { RolloutError, RunPause, type Grade } from '@/lib/core/outcome';
import type { SandboxDriver, Sandboxes } from '@/lib/core/sandbox';
import type { Task } from '@/lib/core/task';
import type { ModelRole } from '@/lib/core/transcript';
import { castFrom } from '@/lib/engine/cast';
import { driverOf } from '@/lib/engine/drivers/agent';
import { Episode } from '@/lib/engine/episode';
import { ruleFlags } from '@/lib/engine/flags';
import { grade, gradesSlowly } from '@/lib/engine/grade';
import { modelsAsJudge, type Judge } from '@/lib/engine/judge/ask';
import { meteredModel, type MeteredModel } from '@/lib/engine/metered-model';
import { withRedactedErrors } from '@/lib/engine/redact';
import { config } from '@/lib/infra/config';
import { log } from '@/lib/infra/log';
import { awaitImage } from '../images/waiting';
import { storedTask } from '../registry/definition';
import { storedEvents } from '../runs/events';
import { patientArtifacts } from './artifact-store';
import type { Ledger } from './ledger';
import { idsOf } from './outcomes';
import { planOf, type PlannedModel, type RunPlan } from './plan';
import type { Ending } from './record';

const STORE_POLL_MS = 2000;

interface Attempt {
  ledger: Ledger;
  plan: RunPlan;
  task: Task;
  sandboxes: SandboxDriver;
}

function metered({ ledger, plan }: Attempt, model: PlannedModel, role: ModelRole): MeteredModel {
  return meteredModel({
    ...model,
    role,
    journal: ledger,
    budget: plan.budgeted ? ledger : null,
    backoffMs: config().ENVHUB_MODEL_BACKOFF_MS,
    onWait: (reason) => ledger.waitOn(reason),
    signal: ledger.signal,
  });
}

function judgeOf(attempt: Attempt): Judge {
  return modelsAsJudge(
    new Map([...attempt.plan.judges].map(([name, model]) => [name, metered(attempt, model, 'judge')])),
  );
}

async function act(attempt: Attempt): Promise<void> {
  const { ledger, plan, task, sandboxes } = attempt;
  const { harness, definition, secrets } = plan;
  const agent = await plan.agent();
  const actor = agent.kind === 'model' ? { ...agent, model: metered(attempt, agent.model, 'agent') } : agent;
  const cast = castFrom(await plan.cast(), (model, role) => metered(attempt, model, role));
  await Episode.play(
    {
      harness,
      definition,
      task,
      seed: ledger.claim.trial - 1,
      cast,
      judge: judgeOf(attempt),
      secrets,
      sandboxes,
      artifacts: patientArtifacts(ledger),
      journal: ledger,
      signal: ledger.signal,
    },
    driverOf(actor, definition, task, ledger.claim.trial),
  );
}

async function actAndGrade(attempt: Attempt): Promise<{ grade: Grade; flags: NewFlag[] }> {
  const { ledger, plan, task, sandboxes } = attempt;
  const { claim, signal } = ledger;
  const { definition, secrets } = plan;
  if (!claim.agentDone) await act(attempt);
  const events = claim.agentDone ? await storedEvents(claim.id, claim.firstEvent) : ledger.events;
  if (gradesSlowly(definition.manifest.scoring)) await ledger.save();
  const judge = judgeOf(attempt);
  const given = await grade(task, events, {
    definition,
    sandboxes,
    judge,
    secrets,
    artifacts: patientArtifacts(ledger),
    signal,
  });
  const flags = ruleFlags({ manifest: definition.manifest, task, events, grade: given });
  return { grade: given, flags: plan.exploit ? [...exploitFlags(given, events), ...flags] : flags };
}

export function endingAfter(error: unknown, ledger: Ledger): Ending {
  if (ledger.signal.aborted) return { kind: 'released' };
  if (error instanceof RunPause) return { kind: 'paused', reason: error.reason, message: error.message };
  if (error instanceof RolloutError) return { kind: 'errored', errorKind: error.kind, message: error.message };
  log().error({ err: error, ...idsOf(ledger.claim) }, 'An attempt failed');
  return { kind: 'errored', errorKind: 'platform', message: "The hub failed. The cause is in the worker's log." };
}

/** Sandboxes in the run's name, which say so while the attempt waits for one. */
function sandboxesFor(ledger: Ledger, driver: SandboxDriver): SandboxDriver {
  return {
    party: ledger.claim.runId,
    status: () => driver.status(),
    open(spec, signal) {
      ledger.waitOn(spec.pool !== 'scorer' ? 'Waiting for a free sandbox.' : 'Waiting for a free sandbox to score in.');
      return driver.open({ ...spec, party: ledger.claim.runId }, signal).finally(() => ledger.waitOn(null));
    },
  };
}

/** Every worker would meet the same, however often it tried, so it is no fault of this rollout's. */
async function afterStoreFailure(error: unknown, ledger: Ledger): Promise<Ending> {
  log().error({ err: error, ...idsOf(ledger.claim) }, 'The store failed');
  // Each new attempt could pay for the same calls again, only to be refused again.
  if (storeRefusal(error)) return endingAfter(new RunPause('store_refused', storeFaultText(error)), ledger);
  ledger.waitOn(storeFaultText(error));
  await sleep(STORE_POLL_MS, undefined, { signal: ledger.signal }).catch(() => undefined);
  return { kind: 'released' };
}

export async function runAttempt(ledger: Ledger, driver: Sandboxes): Promise<Ending> {
  const { claim } = ledger;
  const sandboxes = sandboxesFor(ledger, driver);
  let ending: Ending;
  try {
    const plan = await planOf(claim);
    const task = storedTask(claim.taskKey, claim.taskData);
    await awaitImage(plan.definition, task, driver.images, ledger);
    ending = {
      kind: 'scored',
      ...(await withRedactedErrors(actAndGrade({ ledger, plan, task, sandboxes }), plan.secrets)),
      scoringHash: plan.scoringHash,
    };
  } catch (error) {
    if (isStoreDown(error)) return afterStoreFailure(error, ledger);
    ending = endingAfter(error, ledger);
  }
  if (ending.kind === 'errored' && ending.errorKind === 'platform') {
    // The next attempt starts as soon as this one is written, so a passing fault gets its time to pass here.
    ledger.waitOn(`Waiting to try again. ${ending.message}`);
    await sleep(config().ENVHUB_MODEL_BACKOFF_MS * 2 ** claim.faults);
  }
  return ending;
}
