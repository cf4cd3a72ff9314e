import { adaptiveSchema, runFilterSchema, type RunFilter, type RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { mapCast } from '@/lib/core/cast';
import { parseRequest } from '@/lib/core/errors';
import { withoutQuote, type Endpoint } from '@/lib/core/model';
import { parseRef } from '@/lib/core/names';
import { pauseReasonSchema } from '@/lib/core/outcome';
import { originOf, setupSchema, type Setup } from '@/lib/core/setup';
import { db, type Prisma } from '@/lib/infra/db';
import { maintains, visibleRuns } from '../access';
import { shownEndpoint, verifiedEndpoints } from '../models/endpoints';
import { olderThan } from '../paging';
import { findEnvironment, findVersion } from '../registry/resolve';
import { activityOf } from './activity';
import { credentialsSchema } from './credentials';
import { progressOf } from './figures';
import { environmentRefOf, findRun, RUN_RELATIONS, seesRunTasks, type FoundRun } from './find';
import { sourceOfRun } from './source';

/** A copy may hold endpoints that another gave. */
function shownSetup(setup: Setup, run: FoundRun, manageable: boolean, verified: ReadonlySet<string>): Setup {
  const { agent, judge, panel } = setup;
  const credentials = credentialsSchema.parse(run.credentials);
  function shown<Used extends Endpoint>(used: Used, role: 'agent' | 'judge' | 'cast'): Used {
    const own = manageable && (run.sourceRunId === null || credentials[role] !== undefined);
    return shownEndpoint(used, own, verified);
  }
  return {
    ...setup,
    agent: agent.kind === 'model' ? shown(agent, 'agent') : agent,
    judge: judge && shown(judge, 'judge'),
    panel: panel?.map((one) => shown(one, 'judge')),
    cast: mapCast(setup.cast, (one) => shown(one, 'cast')),
  };
}

async function summarize(caller: Caller, run: FoundRun, verified: ReadonlySet<string>): Promise<RunSummary> {
  const setup = setupSchema.parse(run.setup);
  const manageable = maintains(caller, run.ownerId);
  const tasksVisible = seesRunTasks(caller, run);
  // A provider's own words can name the owner's account, and can repeat a hidden task.
  const [figures, { running, waiting }, source] = await Promise.all([
    progressOf(run),
    activityOf(run, manageable && tasksVisible),
    sourceOfRun(caller, run),
  ]);
  const pauseMessage =
    manageable && run.pauseMessage && (tasksVisible ? run.pauseMessage : withoutQuote(run.pauseMessage));
  const reason = run.pauseReason === null ? null : pauseReasonSchema.parse(run.pauseReason);
  return {
    id: run.id,
    status: run.status,
    model: run.model,
    environment: environmentRefOf(run),
    split: run.split,
    ...figures,
    owner: run.owner.name,
    visibility: run.visibility,
    origin: setup.exploit ? 'exploit' : originOf(setup, verified),
    setup: shownSetup(setup, run, manageable, verified),
    setupHash: run.setupHash,
    standard: run.standard,
    substituted: run.substituted,
    selection: run.selection,
    subsetId: run.subsetId,
    adaptive: run.adaptive === null ? null : adaptiveSchema.parse(run.adaptive),
    tasks: run.taskCount,
    trials: run.trials,
    concurrency: run.concurrency,
    budgetUsd: run.budgetUsd,
    running,
    pause: reason && { reason, message: pauseMessage || 'It waits for its owner.' },
    waiting,
    tasksVisible,
    manageable,
    source,
    upload: run.upload,
    ...(run.expiredTranscripts > 0 && { expiredTranscripts: run.expiredTranscripts }),
    createdAt: run.createdAt.toISOString(),
    finishedAt: run.finishedAt?.toISOString() ?? null,
  };
}

export async function getRun(caller: Caller, id: string): Promise<RunSummary> {
  return summarize(caller, await findRun(caller, id), await verifiedEndpoints());
}

async function ofEnvironment(caller: Caller, text: string): Promise<Prisma.RunWhereInput> {
  const ref = parseRef(text);
  const environment = await findEnvironment(caller, ref);
  if (!ref.version) return { version: { environmentId: environment.id } };
  return { versionId: (await findVersion(environment, ref.version)).id };
}

export async function listRuns(
  caller: Caller,
  filter: RunFilter = {},
): Promise<{ runs: RunSummary[]; nextCursor: string | null }> {
  const { environment, owner, model, setup, status, cursor, limit } = parseRequest(runFilterSchema, filter);
  const rows = await db().run.findMany({
    where: {
      AND: [
        visibleRuns(caller),
        { model, setupHash: setup, status, ...(owner && { owner: { name: owner.toLowerCase() } }) },
        environment ? await ofEnvironment(caller, environment) : {},
        cursor ? olderThan(cursor) : {},
      ],
    },
    include: RUN_RELATIONS,
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    take: limit + 1,
  });
  const verified = await verifiedEndpoints();
  const runs = await Promise.all(rows.slice(0, limit).map((run) => summarize(caller, run, verified)));
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { runs, nextCursor: last ? `${last.createdAt.getTime()}-${last.id}` : null };
}
