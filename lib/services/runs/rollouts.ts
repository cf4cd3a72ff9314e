// Reading a run's results one by one.
import type { Rollout, RolloutFilter, RolloutSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { errorKindSchema, gradeSchema, markSchema, scoreSchema } from '@/lib/core/outcome';
import { excerpt, storableText } from '@/lib/core/text';
import { stopReasonSchema, type TranscriptEvent } from '@/lib/core/transcript';
import { db, type Prisma, type Row } from '@/lib/infra/db';
import { badCursor } from '../paging';
import { storedTask } from '../registry/definition';
import { storedEvents } from './events';
import { findRunWithTasks } from './find';
import { storedDetails } from './rollout-columns';
import { sourceOfRollout } from './source';
import { ERROR_WITHHELD, requireTranscripts, sightOf, withoutWords, type Sight } from './withheld';

/** A provider's own words can name the owner's account, so only the owner reads them. */
export const PROVIDER_FAILED = "A model call failed. The run's owner can see the provider's message.";

const OUTCOMES: Record<NonNullable<RolloutFilter['outcome']>, Prisma.RolloutWhereInput> = {
  passed: { passed: true },
  failed: { passed: false },
  errored: { status: 'errored' },
  unfinished: { status: { in: ['pending', 'queued', 'running'] } },
};

function presentError({ errorKind, errorMessage }: Row.Rollout, { owned, withheld }: Sight): RolloutSummary['error'] {
  const kind = errorKind === null ? null : errorKindSchema.parse(errorKind);
  const quotesProvider = kind === 'provider' || errorMessage?.startsWith('The judge failed.');
  if (withheld && kind === 'environment' && !quotesProvider) return { kind, message: ERROR_WITHHELD };
  return kind && { kind, message: quotesProvider && !owned ? PROVIDER_FAILED : (errorMessage ?? '') };
}

export function presentRollout(row: Row.Rollout, taskId: string, sight: Sight): RolloutSummary {
  return {
    id: row.id,
    runId: row.runId,
    taskId,
    position: row.position,
    trial: row.trial,
    status: row.status,
    attempts: row.attempt,
    reward: row.reward,
    passed: row.passed,
    stopReason: row.stopReason === null ? null : stopReasonSchema.parse(row.stopReason),
    mark: row.mark === null ? null : markSchema.parse(row.mark),
    error: presentError(row, sight),
    turns: row.turns,
    badToolCalls: row.badToolCalls,
    seconds: row.agentMs / 1000,
    tokens: { input: row.inputTokens, output: row.outputTokens },
    costUsd: row.unpricedCalls > 0 ? null : row.costUsd,
    ...(row.expiredAt && { transcriptExpiredAt: row.expiredAt.toISOString() }),
  };
}

function after(cursor: string): Prisma.RolloutWhereInput {
  const [position, trial] = (/^(\d{1,9})-(\d{1,9})$/.exec(cursor) ?? []).slice(1).map(Number);
  if (trial === undefined) throw badCursor();
  return { OR: [{ position: { gt: position } }, { position, trial: { gt: trial } }] };
}

export async function listRollouts(
  caller: Caller,
  runId: string,
  { outcome, task, stopReason, mark, errorKind, badToolCalls, cursor, limit = 100 }: RolloutFilter = {},
): Promise<{ rollouts: RolloutSummary[]; nextCursor: string | null }> {
  const run = await findRunWithTasks(caller, runId);
  const { versionId, split } = run;
  const named = task && (await db().versionTask.findFirst({ where: { versionId, split, key: storableText(task) } }));
  if (named === null) throw new HubError('not_found', `The run has no task "${excerpt(task ?? '', 200)}".`);

  const rows = await db().rollout.findMany({
    where: {
      AND: [
        { runId, stopReason, mark, errorKind },
        named ? { position: named.position } : {},
        outcome ? OUTCOMES[outcome] : {},
        badToolCalls === undefined ? {} : { badToolCalls: badToolCalls ? { gt: 0 } : 0 },
        cursor ? after(cursor) : {},
      ],
    },
    orderBy: [{ position: 'asc' }, { trial: 'asc' }],
    take: limit + 1,
  });
  const page = rows.slice(0, limit);
  const tasks = await db().versionTask.findMany({
    where: { versionId, split, position: { in: [...new Set(page.map(({ position }) => position))] } },
    select: { position: true, key: true },
  });
  const keys = new Map(tasks.map(({ position, key }) => [position, key]));
  const sight = await sightOf(caller, run);
  const last = rows.length > limit ? page.at(-1) : undefined;
  return {
    rollouts: page.map((row) => presentRollout(row, keys.get(row.position) ?? '', sight)),
    nextCursor: last ? `${last.position}-${last.trial}` : null,
  };
}

export function withoutProviderWords(event: TranscriptEvent): TranscriptEvent {
  return event.type === 'retry' ? { ...event, cause: PROVIDER_FAILED } : event;
}

/** An outside agent can read its own rollout, and must not find there another seat's view or a silent event. */
function seenByAgent(event: TranscriptEvent): TranscriptEvent[] {
  if (event.type === 'message') return [{ ...event, screenshot: undefined }];
  return event.type === 'reward' ? [event] : [];
}

export async function getRollout(caller: Caller, id: string): Promise<Rollout> {
  const asked = excerpt(id, 80);
  const missing = new HubError(
    'not_found',
    `There is no rollout ${asked}. Check the id, and sign in if it is private.`,
  );
  const row = await db().rollout.findUnique({
    where: { id: asked },
    include: {
      gradings: { orderBy: { createdAt: 'asc' }, take: 1, include: { scores: { orderBy: { index: 'asc' } } } },
    },
  });
  if (!row) throw missing;
  const run = await findRunWithTasks(caller, row.runId).catch((error: unknown) => {
    throw error instanceof HubError && error.code === 'not_found' ? missing : error;
  });
  const sight = await sightOf(caller, run);
  requireTranscripts(run, sight);

  const { versionId, split } = run;
  const [{ key, task }, stored, source] = await Promise.all([
    db().versionTask.findUniqueOrThrow({
      where: { versionId_split_position: { versionId, split, position: row.position } },
      include: { task: { select: { data: true } } },
    }),
    storedEvents(id),
    sourceOfRollout(caller, row),
  ]);
  const events = sight.owned ? stored : stored.map(withoutProviderWords);
  const playing = run.origin === 'outside' && row.stopReason === null && row.status !== 'errored';
  const shown = (some: TranscriptEvent[]): TranscriptEvent[] => (playing ? some.flatMap(seenByAgent) : some);
  const [grading] = row.gradings;
  const scores = grading?.scores.map((columns) => {
    const score = scoreSchema.parse({ ...columns, ...storedDetails(columns.details) });
    return sight.closedScorers.has(columns.index) ? withoutWords(score) : score;
  });
  return {
    ...presentRollout(row, key, sight),
    task: storedTask(key, task.data),
    grade: gradeSchema.nullable().parse(grading ? { ...grading, scores } : null),
    source,
    events: shown(events.slice(row.firstEvent)),
    abandonedEvents: shown(events.slice(0, row.firstEvent)),
  };
}

export interface Neighbours {
  /** Every trial of the same task. */
  trials: RolloutSummary[];
  /** The first trial of the run's tasks on either side. */
  previous: string | null;
  next: string | null;
}

export async function neighboursOf(caller: Caller, { runId, taskId, position }: RolloutSummary): Promise<Neighbours> {
  const { rollouts: trials } = await listRollouts(caller, runId, { task: taskId, limit: 1000 });
  const nearest = async (side: 'lt' | 'gt'): Promise<string | null> => {
    const row = await db().rollout.findFirst({
      where: { runId, trial: 1, position: { [side]: position } },
      orderBy: { position: side === 'lt' ? 'desc' : 'asc' },
      select: { id: true },
    });
    return row?.id ?? null;
  };
  const [previous, next] = await Promise.all([nearest('lt'), nearest('gt')]);
  return { trials, previous, next };
}
