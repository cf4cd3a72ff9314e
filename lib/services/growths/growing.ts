// A worker's part: claim a growth, keep its lease, and record how it ended. The row says what is to be done.
import { HubError } from '@/lib/core/errors';
import { RolloutError, RunPause } from '@/lib/core/outcome';
import { forParty, type Sandboxes } from '@/lib/core/sandbox';
import { excerpt, storableText } from '@/lib/core/text';
import { db, type Prisma, type Row } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { deliverGrowths, type GrowthJob } from '@/lib/infra/queue';
import { readinessOf } from '../audits/obstacles';
import { loadVersion } from '../registry/resolve';
import { cachedDefinition } from '../work/plan';
import { MAX_LOSSES, silence, whileLeased } from '../work/row-lease';
import { Grower, LeaseLost } from './grower';
import { ACTIVE, endGrowths, stillHeld } from './rows';

const REQUEUED = { status: 'queued', number: { increment: 1 } } as const;

type Change = Prisma.GrowthUpdateManyMutationInput;

function pauseAfter(error: unknown, { id }: Row.Growth): Change {
  const known = error instanceof RunPause || error instanceof RolloutError || error instanceof HubError;
  if (!known) log().error({ err: error, growthId: id }, 'A growth failed');
  const message = known ? excerpt(error.message, 2000) : "The hub failed. The cause is in the worker's log.";
  return { status: 'paused', message: storableText(message) };
}

/** Null once every variant is decided. */
async function work(growth: Row.Growth, host: Sandboxes, signal: AbortSignal): Promise<Change | null> {
  const [version, definition] = await Promise.all([loadVersion(growth.versionId), cachedDefinition(growth.versionId)]);
  const readiness = await readinessOf(version, definition, host);
  if (readiness.type !== 'ready')
    return { ...(readiness.type === 'waiting' ? REQUEUED : { status: 'paused' }), message: readiness.message };
  // As a party of its own, it takes no more than an even share of the sandboxes from any run.
  const sandboxes = forParty(host, `growth-${growth.id}`);
  await new Grower(growth, { version, definition, sandboxes, secrets: readiness.secrets, signal }).grow();
  return null;
}

/** When `stopping` aborts, the growth goes back to the queue. */
export async function runGrowth({ id, number }: GrowthJob, sandboxes: Sandboxes, stopping: AbortSignal): Promise<void> {
  const [growth] = await db().growth.updateManyAndReturn({
    where: { id, number, status: 'queued' },
    data: { status: 'running', heardAt: new Date(), message: null },
  });
  if (!growth) return;
  const where = stillHeld(growth);
  const renew = async (): Promise<boolean> =>
    (await db().growth.updateMany({ where, data: { heardAt: new Date() } })).count > 0;
  await whileLeased(stopping, renew, async (signal) => {
    try {
      signal.throwIfAborted();
      const data = await work(growth, sandboxes, signal);
      await (data ? db().growth.updateMany({ where, data }) : endGrowths(where, 'completed'));
    } catch (error) {
      const released = signal.aborted || error instanceof LeaseLost;
      await db().growth.updateMany({ where, data: released ? REQUEUED : pauseAfter(error, growth) });
    }
  });
}

/** Queues the growths of silent workers again, and offers the queue whatever it may have lost. */
export async function sweepGrowths(): Promise<void> {
  if ((await db().growth.count({ where: ACTIVE })) === 0) return;
  await endGrowths({ version: { environment: { takenDownAt: { not: null } } } }, 'cancelled');
  const heardAt = silence();
  await db().growth.updateMany({
    where: { status: 'running', heardAt, losses: { gte: MAX_LOSSES } },
    data: { status: 'paused', message: `${MAX_LOSSES + 1} workers in a row stopped on it. Check their memory.` },
  });
  await db().growth.updateMany({
    where: { status: 'running', heardAt },
    data: { ...REQUEUED, losses: { increment: 1 } },
  });
  const select = { id: true, number: true };
  deliverGrowths(
    await db().growth.findMany({ where: { status: 'queued' }, orderBy: { createdAt: 'asc' }, select, take: 100 }),
  );
}
