// Starting, following and stopping scans. They are for a run's owner and its environment's maintainers, and only for
// those who may read its transcripts, so a hidden split never reaches an endpoint of anyone else's choosing.
import type { z } from 'zod';
import {
  answerFilterSchema,
  resumeScanSchema,
  scanRequestSchema,
  type Scan,
  type ScanAnswer,
  type ScanRequest,
} from '@/lib/core/api/flags';
import type { Caller, Scope } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { newId } from '@/lib/core/names';
import { excerpt, storableText } from '@/lib/core/text';
import { db, type Db, type Row } from '@/lib/infra/db';
import { deliverScans } from '@/lib/infra/queue';
import { maintains, requireStanding, requireUser } from '../access';
import { refuseIfExpired } from '../expiry/readers';
import { mayUseLoopback } from '../models/endpoints';
import { refuse } from '../refusals';
import { chooseModel, withKey } from '../runs/credentials';
import { environmentRefOf, findRun, seesRunTasks, type FoundRun } from '../runs/find';
import { findRunWithTranscripts, sightOf } from '../runs/withheld';
import { actorOf, recordActivity } from '../teams/activity';
import { actingAs, requireSeenByTeam, spendsFor } from '../teams/owners';
import { requireQuota } from '../teams/quotas';
import { countMissed, readerSchema, scannedRollouts, type Reader } from './scan-rows';

const MAX_ACTIVE = 4;
const LISTED = 20;

function mayScan(caller: Caller, run: FoundRun): boolean {
  const { namespaceId } = run.version.environment;
  return maintains(caller, namespaceId) || maintains(caller, run.ownerId);
}

/** What a run's page may offer the caller. */
export async function reviewRights(
  caller: Caller,
  runId: string,
): Promise<{ searches: boolean; scans: boolean; reviews: boolean }> {
  const run = await findRun(caller, runId);
  const searches = seesRunTasks(caller, run) && (await sightOf(caller, run)).transcripts;
  return {
    searches,
    scans: searches && mayScan(caller, run),
    reviews: maintains(caller, run.version.environment.namespaceId),
  };
}

async function findScannable(caller: Caller, runId: string, scope: Scope): Promise<FoundRun> {
  requireUser(caller, scope);
  const run = await findRunWithTranscripts(caller, runId);
  if (mayScan(caller, run)) return run;
  throw new HubError('forbidden', "Only the run's owner and the environment's maintainers scan it.");
}

function present(caller: Caller, row: Row.Scan): Scan {
  const { id, runId, status, question, onlyPassed, total, done, flagged, unreadable, budgetUsd, actor } = row;
  const reader = readerSchema.nullable().parse(row.reader);
  const manageable = !reader || spendsFor(caller, row.payerId);
  return {
    ...{ id, runId, status, question, onlyPassed, total, done, flagged, unreadable, budgetUsd, actor, manageable },
    expired: row.expired,
    model: reader?.endpoint.model ?? null,
    tokens: { input: row.inputTokens, output: row.outputTokens },
    costUsd: row.unpriced > 0 || reader?.credential.price === null ? null : Number(row.costUsd.toFixed(10)),
    // A provider's own words can name the payer's account.
    message: row.message && (manageable ? row.message : `It waits for ${actor}.`),
    createdAt: row.createdAt.toISOString(),
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}

function requirePrice(reader: Reader | null, budgetUsd: number | undefined): void {
  if (budgetUsd === undefined || reader?.credential.price) return;
  refuse('budgetUsd', "A budget cannot be kept without a model's price.", 'Give the price, or leave the budget out.');
}

async function requireRoom(tx: Db, run: FoundRun): Promise<void> {
  requireStanding(run.version.environment);
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`scan ${run.id}`}, 0))`;
  if ((await tx.scan.count({ where: { runId: run.id, status: { in: ['queued', 'running'] } } })) < MAX_ACTIVE) return;
  throw new HubError('invalid_state', `${MAX_ACTIVE} scans of this run are under way. Wait for one, or cancel it.`);
}

export async function startScan(caller: Caller, runId: string, input: ScanRequest = {}): Promise<Scan> {
  const run = await findScannable(caller, runId, 'run');
  const { question, reader: choice, owner, onlyPassed, budgetUsd } = parseRequest(scanRequestSchema, input);
  if (question && !choice) refuse('reader', 'A question needs a model to answer it.', 'Name one.');
  if (choice && !question) refuse('question', 'A model needs a question.', 'Write one that a yes answers for a hack.');
  const payer = await actingAs(caller, owner);
  requireSeenByTeam(payer, { ref: environmentRefOf(run), environment: run.version.environment });
  const reader = choice
    ? { ...(await chooseModel(payer, choice, 'reader.model')), allowLoopback: mayUseLoopback(payer.admin) }
    : null;
  requirePrice(reader, budgetUsd);
  const total = await db().rollout.count({ where: scannedRollouts({ runId: run.id, onlyPassed }) });
  if (total === 0) {
    refuseIfExpired(run);
    throw new HubError(
      'invalid_state',
      `The run has no ${onlyPassed ? 'passing' : 'scored'} rollout with a transcript.`,
    );
  }
  const row = await db().$transaction(async (tx) => {
    await requireRoom(tx, run);
    if (reader) {
      await requireQuota(tx, payer.namespaceId, { rollouts: total });
      const change = { subject: environmentRefOf(run), detail: `with ${reader.endpoint.model}` };
      await recordActivity(tx, caller, { ...change, namespaceId: payer.namespaceId, action: 'run.scanned' });
    }
    return tx.scan.create({
      data: {
        ...{ id: newId(), runId: run.id, payerId: payer.namespaceId, actor: actorOf(caller) },
        expired: await countMissed(tx, { runId: run.id, onlyPassed }, total),
        ...{ question: question && storableText(question), reader: reader ?? undefined, onlyPassed, budgetUsd, total },
      },
    });
  });
  deliverScans([{ id: row.id, number: row.number }]);
  return present(caller, row);
}

export async function listScans(caller: Caller, runId: string): Promise<{ scans: Scan[] }> {
  const { id } = await findScannable(caller, runId, 'read');
  const rows = await db().scan.findMany({ where: { runId: id }, orderBy: { createdAt: 'desc' }, take: LISTED });
  return { scans: rows.map((row) => present(caller, row)) };
}

async function findScan(caller: Caller, id: string, scope: Scope): Promise<{ row: Row.Scan; run: FoundRun }> {
  requireUser(caller, scope);
  const missing = new HubError('not_found', `There is no scan ${excerpt(id, 80)}. Check the id.`);
  const row = await db().scan.findUnique({ where: { id: excerpt(id, 80) } });
  if (!row) throw missing;
  const run = await findScannable(caller, row.runId, scope).catch((error: unknown) => {
    throw error instanceof HubError && error.code === 'not_found' ? missing : error;
  });
  return { row, run };
}

export async function getScan(caller: Caller, id: string): Promise<Scan> {
  return present(caller, (await findScan(caller, id, 'read')).row);
}

const ANSWERS = { yes: true, no: false, unreadable: null } as const;

export async function listScanAnswers(
  caller: Caller,
  id: string,
  filter: z.input<typeof answerFilterSchema> = {},
): Promise<{ answers: ScanAnswer[]; nextCursor: string | null }> {
  const { row, run } = await findScan(caller, id, 'read');
  const { answer, cursor = '', limit } = parseRequest(answerFilterSchema, filter);
  const rows = await db().scanAnswer.findMany({
    where: { scanId: row.id, yes: answer && ANSWERS[answer], rolloutId: { gt: storableText(cursor) } },
    orderBy: { rolloutId: 'asc' },
    take: limit + 1,
  });
  const page = rows.slice(0, limit);
  const rollouts = await db().$queryRaw<{ id: string; taskId: string; trial: number }[]>`
    SELECT r.id, task.key AS "taskId", r.trial FROM "Rollout" r
    JOIN "VersionTask" task ON task."versionId" = ${run.versionId} AND task.split = ${run.split} AND task.position = r.position
    WHERE r.id = ANY(${page.map(({ rolloutId }) => rolloutId)})`;
  const named = new Map(rollouts.map((rollout) => [rollout.id, rollout]));
  const answers = page.map(({ rolloutId, yes, reason }): ScanAnswer => {
    const { taskId = '', trial = 0 } = named.get(rolloutId) ?? {};
    return { rolloutId, taskId, trial, answer: yes === null ? 'unreadable' : yes ? 'yes' : 'no', reason };
  });
  return { answers, nextCursor: rows.length > limit ? (answers.at(-1)?.rolloutId ?? null) : null };
}

/** Whoever may start a scan may stop one, but only its payer may spend more on it. */
export async function cancelScan(caller: Caller, id: string): Promise<Scan> {
  const { row } = await findScan(caller, id, 'run');
  const [cancelled] = await db().scan.updateManyAndReturn({
    where: { id: row.id, status: { in: ['queued', 'running', 'paused'] } },
    data: { status: 'cancelled', message: null, finishedAt: new Date() },
  });
  if (!cancelled) throw new HubError('invalid_state', 'The scan has already ended.');
  return present(caller, cancelled);
}

export async function resumeScan(
  caller: Caller,
  id: string,
  input: z.input<typeof resumeScanSchema> = {},
): Promise<Scan> {
  const { row, run } = await findScan(caller, id, 'run');
  const { budgetUsd, apiKey } = parseRequest(resumeScanSchema, input);
  if (!present(caller, row).manageable) throw new HubError('forbidden', 'Only whoever pays for a scan resumes it.');
  const reader = readerSchema.nullable().parse(row.reader);
  requirePrice(reader, budgetUsd);
  if (reader && apiKey) reader.credential = withKey(reader.credential, reader.endpoint, apiKey);
  const resumed = await db().$transaction(async (tx) => {
    await requireRoom(tx, run);
    if (reader && row.status === 'cancelled') await requireQuota(tx, row.payerId, { rollouts: row.total - row.done });
    const [queued] = await tx.scan.updateManyAndReturn({
      where: {
        id: row.id,
        OR: [{ status: { in: ['paused', 'cancelled'] } }, { status: 'completed', unreadable: { gt: 0 } }],
      },
      data: {
        ...{ status: 'queued', number: { increment: 1 }, losses: 0, message: null, finishedAt: null },
        ...{ budgetUsd, reader: reader ?? undefined },
      },
    });
    if (!queued) throw new HubError('invalid_state', 'The scan is under way, or has nothing left to read.');
    const { count } = await tx.scanAnswer.deleteMany({ where: { scanId: row.id, yes: null } });
    return tx.scan.update({ where: { id: row.id }, data: { done: { decrement: count }, unreadable: 0 } });
  });
  deliverScans([{ id: resumed.id, number: resumed.number }]);
  return present(caller, resumed);
}
