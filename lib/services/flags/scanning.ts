// A worker's part: claim a scan, keep its lease, and record how it ended. The row says what is to be done, and the
// queue only delivers, as with rollouts.
import { RolloutError, RunPause } from '@/lib/core/outcome';
import { excerpt } from '@/lib/core/text';
import { db, type Prisma, type Row } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { deliverScans, type ScanJob } from '@/lib/infra/queue';
import { MAX_LOSSES, silence, whileLeased } from '../work/row-lease';
import { scanWithModel } from './scan-model';
import { countMissed, readerSchema, stillHeld } from './scan-rows';
import { scanWithRules } from './scan-rules';

const REQUEUED = { status: 'queued', number: { increment: 1 } } as const;

function pauseAfter(error: unknown, { id }: Row.Scan): Prisma.ScanUpdateManyMutationInput {
  const known = error instanceof RunPause || error instanceof RolloutError;
  if (!known) log().error({ err: error, scanId: id }, 'A scan failed');
  const message = known ? excerpt(error.message, 2000) : "The hub failed. The cause is in the worker's log.";
  return { status: 'paused', message };
}

/** When `stopping` aborts, the scan goes back to the queue. */
export async function runScan({ id, number }: ScanJob, stopping: AbortSignal): Promise<void> {
  const [scan] = await db().scan.updateManyAndReturn({
    where: { id, number, status: 'queued' },
    data: { status: 'running', heardAt: new Date() },
  });
  if (!scan) return;
  const renew = async (): Promise<boolean> =>
    (await db().scan.updateMany({ where: stillHeld(scan), data: { heardAt: new Date() } })).count > 0;
  await whileLeased(stopping, renew, async (signal) => {
    try {
      signal.throwIfAborted();
      if (scan.question === null) await scanWithRules(scan, signal);
      else await scanWithModel(scan, scan.question, readerSchema.parse(scan.reader), signal);
      // A run that was still going has gained rollouts since they were counted, and a paused scan's may have lost some.
      const { done } = await db().scan.findUniqueOrThrow({ where: { id }, select: { done: true } });
      const counts = { total: done, expired: await countMissed(db(), scan, done) };
      await db().scan.updateMany({
        where: stillHeld(scan),
        data: { status: 'completed', finishedAt: new Date(), ...counts },
      });
    } catch (error) {
      await db().scan.updateMany({ where: stillHeld(scan), data: signal.aborted ? REQUEUED : pauseAfter(error, scan) });
    }
  });
}

/** Queues the scans of silent workers again, and offers the queue whatever it may have lost. */
export async function sweepScans(): Promise<void> {
  const open = { status: { in: ['queued', 'running'] } } satisfies Prisma.ScanWhereInput;
  if ((await db().scan.count({ where: open })) === 0) return;
  await db().scan.updateMany({
    where: { ...open, run: { version: { environment: { takenDownAt: { not: null } } } } },
    data: { status: 'cancelled', finishedAt: new Date() },
  });
  const heardAt = silence();
  await db().scan.updateMany({
    where: { status: 'running', heardAt, losses: { gte: MAX_LOSSES } },
    data: { status: 'paused', message: `${MAX_LOSSES + 1} workers in a row stopped on it. Check their memory.` },
  });
  await db().scan.updateMany({
    where: { status: 'running', heardAt },
    data: { ...REQUEUED, losses: { increment: 1 } },
  });
  const select = { id: true, number: true };
  deliverScans(
    await db().scan.findMany({ where: { status: 'queued' }, orderBy: { createdAt: 'asc' }, select, take: 100 }),
  );
}
