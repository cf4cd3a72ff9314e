// A live episode of a run holds its rollout as a worker's attempt does: under a lease, with the same ledger.
import { HubError } from '@/lib/core/errors';
import type { Choice } from '@/lib/core/live';
import { excerpt, storableText } from '@/lib/core/text';
import { ruleFlags } from '@/lib/engine/flags';
import type { Booking } from '@/lib/engine/venue';
import { db, Prisma } from '@/lib/infra/db';
import { storedTask } from '../registry/definition';
import type { ResolvedVersion } from '../registry/resolve';
import type { FoundRun } from '../runs/find';
import { storedArtifacts } from '../work/artifact-store';
import { endingAfter } from '../work/attempt';
import { claimAll, type Claim } from '../work/lease';
import { Ledger } from '../work/ledger';
import type { Ending } from '../work/record';
import { requireOpen } from './outside-runs';

/** Trial 1 of every task first. One whose agent has stopped only waits for its grade, which is the queue's to give. */
async function claimNext(run: FoundRun, position: number | null): Promise<Claim | undefined> {
  const next = Prisma.sql`ARRAY(
    SELECT id FROM "Rollout"
    WHERE "runId" = ${run.id} AND status = 'pending' AND "stopReason" IS NULL
      ${position === null ? Prisma.empty : Prisma.sql`AND position = ${position}`}
      AND EXISTS (SELECT FROM "Run" WHERE id = ${run.id} AND status = 'running')
    ORDER BY trial, position LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)`;
  const [claim] = await claimAll(db(), next);
  return claim;
}

async function positionOf({ versionId, split }: FoundRun, id: string): Promise<number> {
  const where = { versionId_split_key: { versionId, split, key: storableText(id) } };
  const row = await db().versionTask.findUnique({ where, select: { position: true } });
  if (!row) throw new HubError('not_found', `The run's split "${split}" has no task "${excerpt(id, 200)}".`);
  return row.position;
}

function requireRunsOwn({ split, seed, level }: Choice, run: FoundRun): void {
  const chosen = { split: split === run.split ? undefined : split, seed, level };
  const field = Object.entries(chosen).find(([, value]) => value !== undefined)?.[0];
  if (!field) return;
  const message = `This connection records a run of the split "${run.split}", whose trial N has the seed N - 1.`;
  throw HubError.of('invalid_request', [{ field, message, fix: 'Give a task, or nothing.' }]);
}

/** `held` has the ledgers whose leases the worker renews. */
export async function book(
  run: FoundRun,
  version: ResolvedVersion,
  choice: Choice,
  held: Set<Ledger>,
): Promise<Booking> {
  requireRunsOwn(choice, run);
  const { taskId } = choice;
  const claim = await claimNext(run, taskId === undefined ? null : await positionOf(run, taskId));
  if (!claim) {
    const { id, status } = await db().run.findUniqueOrThrow({
      where: { id: run.id },
      select: { id: true, status: true },
    });
    requireOpen({ id, status });
    if (taskId === undefined) throw new HubError('run_over', 'The run has no task left to play.');
    throw new HubError('invalid_state', `The run has had every trial of the task "${excerpt(taskId, 200)}".`);
  }
  const task = storedTask(claim.taskKey, claim.taskData);
  const ledger = new Ledger(claim);
  held.add(ledger);

  function endingOf(outcome: Parameters<Booking['settle']>[0]): Ending {
    if (!outcome) return { kind: 'released' };
    if ('error' in outcome) return endingAfter(outcome.error, ledger);
    const { manifest, scoringHash } = version;
    const flags = ruleFlags({ manifest, task, events: ledger.events, grade: outcome.grade });
    return { kind: 'scored', grade: outcome.grade, scoringHash, flags };
  }

  return {
    task,
    split: run.split,
    seed: claim.trial - 1,
    rolloutId: claim.id,
    journal: ledger,
    artifacts: storedArtifacts,
    signal: ledger.signal,
    async settle(outcome) {
      try {
        await ledger.end(endingOf(outcome), false);
      } finally {
        held.delete(ledger);
      }
    },
  };
}
