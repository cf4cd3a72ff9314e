// Brings runs over to another version as new runs. The old ones are only read, and no evaluated model is called.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_CONCURRENCY } from '@/lib/core/api/runs';
import {
  regradeRequestSchema,
  type RegradeReply,
  type RegradeRequest,
  type RegradeRequestInput,
} from '@/lib/core/api/versions';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { newId, parseRef, type Ref } from '@/lib/core/names';
import { setupSchema, type Setup } from '@/lib/core/setup';
import { db, noteNewRows, type Db, type Row } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { deliver, type RolloutJob } from '@/lib/infra/queue';
import { maintains, requireUser } from '../access';
import { pickSplit, resolveVersion } from '../registry/resolve';
import { admitWork } from '../runs/admission';
import { credentialsSchema, type Credentials } from '../runs/credentials';
import { environmentRefOf, findRun } from '../runs/find';
import type { ChosenJudges } from '../runs/judges';
import { requirePrices } from '../runs/prepare';
import { getRun } from '../runs/read';
import { setupHash } from '../runs/setup-hash';
import { requireEntrusted } from '../runs/withheld';
import { recordActivity } from '../teams/activity';
import { spendsFor } from '../teams/owners';
import { environmentSecrets } from '../teams/secret-values';
import { refill } from '../work/dispatch';
import { liveWorkers, requireGrading } from '../work/presence';
import { addMissing, copyRollouts, mapTasks } from './copy';
import { judgesFor, payerFor } from './judges';
import { findPairWithRuns, inOneEnvironment, lastWithRuns } from './pair';
import {
  completesItself,
  mayBring,
  planRegrade,
  replaysLabels,
  rootOf,
  type Plan,
  type PlannedRun,
  type SourceRun,
} from './plan';
import { taskChangesOf } from './task-changes';

/** Publishing carries over no more than this unasked, since every copy takes as much room as its source. */
const AUTOMATIC_ROLLOUTS = 250_000;
/** After this long, publishing returns and the carrying goes on behind it. */
const PUBLISH_PATIENCE_MS = 3000;
const COPY_TIMEOUT_MS = 30 * 60_000;

type Settings = Pick<RegradeRequest, 'judge' | 'panel' | 'concurrency' | 'budgetUsd'>;

/** A copy as it will be written. */
interface Draft {
  source: SourceRun;
  ownerId: string;
  setup: Setup;
  standard: boolean;
  credentials: Credentials;
  everything: boolean;
  regraded: boolean;
}

function draftOf(
  user: UserCaller,
  plan: Plan,
  { run, graded }: PlannedRun,
  payer: UserCaller,
  judges: ChosenJudges | null,
): Draft {
  // Whoever pays for a judge owns the copy, and so does whoever takes a run to a fork. Otherwise it stays its owner's.
  const stays = judges ? false : inOneEnvironment(plan) || spendsFor(user, run.ownerId);
  const ownerId = stays ? run.ownerId : payer.namespaceId;
  const own = ownerId === run.ownerId ? credentialsSchema.parse(run.credentials) : {};
  const { scoringChanged } = plan.files;
  if (!judges && !scoringChanged) {
    return {
      source: run,
      ownerId,
      setup: run.setup,
      standard: run.standard,
      credentials: own,
      everything: false,
      regraded: graded > 0,
    };
  }
  const setup = { ...run.setup, judge: judges?.setup.judge, panel: judges?.setup.panel };
  return {
    source: run,
    ownerId,
    setup,
    standard: !setup.limits && !setup.specification && (judges?.standard ?? true) && (!setup.cast || run.standard),
    credentials: { agent: own.agent, cast: own.cast, ...judges?.credentials },
    // One run never mixes the verdicts of two judges.
    everything: scoringChanged || setupHash(setup) !== setupHash(run.setup),
    regraded: true,
  };
}

/** Holds the source still while it is copied, and its first run's visibility until the copy can follow a change of it. */
async function lockSource(tx: Db, source: SourceRun): Promise<Row.Visibility> {
  const rows = await tx.$queryRaw<Pick<Row.Run, 'id' | 'revision' | 'visibility'>[]>`
    SELECT id, revision, visibility::text FROM "Run" WHERE id IN (${source.id}, ${rootOf(source)})
    ORDER BY "createdAt" FOR SHARE`;
  const [now, root] = [source.id, rootOf(source)].map((wanted) => rows.find(({ id }) => id === wanted));
  if (root && now?.revision === source.revision && now.visibility === source.visibility) return now.visibility;
  throw new HubError('invalid_state', `The run ${source.id} changed while it was being copied. Try again.`);
}

async function writeCopy(
  tx: Db,
  { from, to }: Plan,
  draft: Draft,
  settings: Settings,
): Promise<{ id: string; rollouts: number } | null> {
  const { source, ownerId, setup, standard, credentials, everything, regraded } = draft;
  const place = { versionId: to.id, setupHash: setupHash(setup) };
  const rootRunId = rootOf(source);
  if (await tx.run.count({ where: { ...place, OR: [{ id: rootRunId }, { rootRunId }] } })) return null;

  const id = newId();
  const { split, selection, origin, model, trials, adaptive } = source;
  await tx.run.create({
    data: {
      ...{ id, ...place, ownerId, split, selection, origin, model, trials, setup, standard, credentials },
      ...{ sourceRunId: source.id, rootRunId, regraded, adaptive: adaptive ?? undefined },
      visibility: await lockSource(tx, source),
      substituted: source.substituted,
      // Only the owner's own later versions are trusted with what was passed to an earlier one.
      secrets:
        ownerId === source.ownerId && ownerId === to.environment.namespaceId && inOneEnvironment({ from, to })
          ? source.secrets
          : [],
      taskCount: 0,
      concurrency: settings.concurrency,
      budgetUsd: settings.budgetUsd,
      status: 'running',
    },
  });
  const rollouts = await copyRollouts(tx, source, id, {
    everything,
    redact: ownerId !== source.ownerId,
    sharesReviews: inOneEnvironment({ from, to }),
  });
  if (completesItself(source)) await addMissing(tx, { id, trials }, pickSplit(to, split).tasks);
  await tx.$executeRaw`
    UPDATE "Run" SET ("taskCount", trials, "expiredTranscripts") = (
      SELECT count(DISTINCT position), max(trial), count("expiredAt") FROM "Rollout" WHERE "runId" = ${id})
    WHERE id = ${id}`;
  return { id, rollouts };
}

async function draftGroup(user: UserCaller, plan: Plan, group: PlannedRun[], settings: Settings): Promise<Draft[]> {
  const { manifest, environment } = plan.to;
  const members = plan.runs.filter((one) => one.group === group[0]?.group).map(({ run }) => run);
  const payer = payerFor(user, plan, members);
  const grades = group.some(({ graded }) => graded > 0);
  if (grades) {
    requireGrading(manifest, await liveWorkers());
    await environmentSecrets(environment.id, manifest.secrets ?? []);
  }
  const judges = grades && plan.judges.length > 0 ? await judgesFor(payer, plan, members, settings) : null;
  if (judges && settings.budgetUsd) requirePrices(judges.credentials);
  for (const { split, setup } of judges ? members : []) {
    // Of the run's own agents only a baseline may act again, so no other endpoint is sent anything.
    const agent = setup.agent.kind === 'baseline' ? setup.agent : ({ kind: 'baseline', baseline: 'nothing' } as const);
    await requireEntrusted(user, plan.to, split, { agent, ...judges?.setup });
  }
  return group.map((one) => draftOf(user, plan, one, payer, one.graded > 0 ? judges : null));
}

/** One transaction, so that a group comes over whole or not at all. Gives each new run's id by its source's. */
async function bringGroup(
  user: UserCaller,
  plan: Plan,
  group: PlannedRun[],
  settings: Settings,
): Promise<Map<string, string>> {
  const drafts = await draftGroup(user, plan, group, settings);
  const { to, from, files } = plan;
  const split = drafts[0]?.source.split ?? '';
  const changes = await taskChangesOf(plan, split, files);
  const made = new Map<string, string>();
  const jobs: RolloutJob[] = [];
  let rows = 0;
  await db().$transaction(
    async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`regrade ${to.id}`}, 0))`;
      await admitWork(tx, { environmentId: to.environment.id, ownerId: user.namespaceId, rollouts: 0 });
      await mapTasks(tx, plan, split, changes);
      for (const draft of drafts) {
        const copy = await writeCopy(tx, plan, draft, settings);
        if (!copy) continue;
        made.set(draft.source.id, copy.id);
        rows += copy.rollouts;
        jobs.push(...(await refill(tx, copy.id)));
      }
      const [first] = drafts;
      if (!first?.regraded || made.size === 0) return;
      // A private run is nobody's business but its owner's.
      const namespaceId = first.source.visibility === 'private' ? first.ownerId : to.environment.namespaceId;
      const detail = `${plural(made.size, 'run')} of ${first.source.model}${inOneEnvironment(plan) ? `, from ${from.version}` : ''}`;
      const path = `/runs/${[...made.values()][0]}`;
      await recordActivity(tx, user, {
        namespaceId,
        action: 'run.regraded',
        subject: to.ref,
        detail: `(${detail})`,
        path,
      });
    },
    { timeout: COPY_TIMEOUT_MS },
  );
  await noteNewRows(rows, ['Rollout', 'Grading']);
  deliver(jobs);
  return made;
}

function readyGroups(caller: Caller, plan: Plan): PlannedRun[][] {
  const groups = new Map<string, PlannedRun[]>();
  for (const one of plan.runs) {
    if (one.reason === null && mayBring(caller, plan, one))
      groups.set(one.group, [...(groups.get(one.group) ?? []), one]);
  }
  return [...groups.values()];
}

async function planFor(user: UserCaller, ref: Ref, request: RegradeRequest): Promise<Plan> {
  const named = request.run === undefined ? undefined : await findRun(user, request.run);
  const pair = await findPairWithRuns(user, ref, {
    to: request.to,
    from: request.from ?? (named && environmentRefOf(named)),
  });
  if (named && named.versionId !== pair.from.id) {
    const message = `The run ${named.id} is of ${environmentRefOf(named)}.`;
    throw HubError.of('invalid_request', [{ field: 'from', message, fix: 'Leave it out.' }]);
  }
  const plan = await planRegrade(user, pair, { run: named?.id, again: request.judge !== undefined });
  if (named && replaysLabels(setupSchema.parse(named.setup))) {
    throw new HubError(
      'invalid_state',
      "A run of labelled replies belongs to its version. Measure the new version's judge anew.",
    );
  }
  if (named && plan.runs.length === 0) throw new HubError('forbidden', 'Only its owner can bring a private run over.');
  if (!maintains(user, pair.to.environment.namespaceId) && !plan.runs.some((one) => mayBring(user, plan, one))) {
    throw new HubError(
      'forbidden',
      `Only maintainers of ${pair.to.ref} bring over runs of setups that they have not run.`,
    );
  }
  if (plan.obstacle) throw new HubError('not_comparable', plan.obstacle);
  if (request.judge && plan.judges.length === 0) {
    const message = `${pair.to.ref} has no judge in its rubric.`;
    throw HubError.of('invalid_request', [{ field: 'judge', message, fix: 'Leave the judge out.' }]);
  }
  return plan;
}

export async function regradeRuns(caller: Caller, ref: Ref, input: RegradeRequestInput = {}): Promise<RegradeReply> {
  const user = requireUser(caller, 'run');
  const request = parseRequest(regradeRequestSchema, input);
  const plan = await planFor(user, ref, request);
  const made = new Map<string, string>();
  const refusals = new Map<string, HubError>();
  for (const group of readyGroups(user, plan)) {
    try {
      for (const [source, id] of await bringGroup(user, plan, group, request)) made.set(source, id);
    } catch (error) {
      if (!(error instanceof HubError)) throw error;
      for (const { run } of group) refusals.set(run.id, error);
    }
  }
  const [refusal] = refusals.values();
  if (refusal && made.size === 0) throw refusal;

  const reasonOf = (one: PlannedRun): string =>
    one.reason ??
    refusals.get(one.run.id)?.message ??
    (mayBring(user, plan, one)
      ? 'Its rollouts are already there.'
      : "Only its owner or the version's can bring it over.");
  return {
    from: plan.from.ref,
    to: plan.to.ref,
    runs: await Promise.all([...made.values()].map((id) => getRun(user, id))),
    skipped: plan.runs
      .filter(({ run }) => !made.has(run.id))
      .map((one) => ({ runId: one.run.id, model: one.run.model, reason: reasonOf(one) })),
  };
}

async function carryFreeResults(user: UserCaller, published: string): Promise<void> {
  const to = await resolveVersion(user, parseRef(published));
  const from = await lastWithRuns(user, to);
  if (!from || !inOneEnvironment({ from, to })) return;
  const plan = await planRegrade(user, { from, to });
  if (plan.files.scoringChanged) return;
  let room = AUTOMATIC_ROLLOUTS;
  for (const group of readyGroups(user, plan)) {
    const size = group.reduce((sum, { kept, graded }) => sum + kept + graded, 0);
    if (size > room || (plan.judges.length > 0 && group.some(({ graded }) => graded > 0))) continue;
    room -= size;
    await bringGroup(user, plan, group, { concurrency: DEFAULT_CONCURRENCY });
  }
}

/**
 * For a version that was just published. It carries over what costs nobody money, and never fails the publishing:
 * whatever it leaves is still on offer beside the diff.
 */
export async function carryOnPublish(caller: Caller, published: { ref: string; created: boolean }): Promise<void> {
  if (caller.kind !== 'user' || !published.created) return;
  const carrying = carryFreeResults(caller, published.ref).catch((error: unknown) => {
    log().warn({ err: error, ref: published.ref }, 'Results could not be carried over');
  });
  await Promise.race([carrying, sleep(PUBLISH_PATIENCE_MS, undefined, { ref: false })]);
}
