// A build's row says what is to be done, and the queue only delivers, as with rollouts. Nothing here checks access.
import { LRUCache } from 'lru-cache';
import { imageOf } from '@/lib/core/image';
import type { ImageTask } from '@/lib/core/image-schema';
import { stringifyJson } from '@/lib/core/json';
import { db } from '@/lib/infra/db';
import { deliverBuilds, type BuildJob } from '@/lib/infra/queue';
import { loadDefinition } from '../registry/definition';
import { MAX_LOSSES, silence } from '../work/row-lease';

const keys = new LRUCache<string, string>({
  max: 1000,
  fetchMethod: async (versionId) => imageOf(await loadDefinition(versionId))?.key(),
});

/** Undefined where the version declares no image. */
export function imageKey(versionId: string): Promise<string | undefined> {
  return keys.fetch(versionId);
}

interface Wanted {
  key: string;
  versionId: string;
  /** Whose own image it is. */
  task?: ImageTask | undefined;
  /** Queues it again if its latest build has ended and has this number. Whoever asks second then changes nothing. */
  after?: number | undefined;
  fresh?: boolean;
  /** The image is not on disk, whatever the row says. */
  gone?: boolean;
}

/** Whether this call queued it. */
export async function queueBuild({
  key,
  versionId,
  task,
  after = 0,
  fresh = false,
  gone = false,
}: Wanted): Promise<boolean> {
  const row = task ? stringifyJson({ id: task.id, prompt: '', answer: null, metadata: task.metadata }) : null;
  const jobs = await db().$queryRaw<BuildJob[]>`
    INSERT INTO "ImageBuild" AS b (key, "versionId", task, fresh) VALUES (${key}, ${versionId}, ${row}, ${fresh})
    ON CONFLICT (key) DO UPDATE SET
      "versionId" = excluded."versionId", task = excluded.task, fresh = excluded.fresh, status = 'queued', number = b.number + 1, losses = 0,
      log = '', error = NULL, "queuedAt" = now(), "startedAt" = NULL, "finishedAt" = NULL,
      digest = CASE WHEN ${gone} THEN NULL ELSE b.digest END
    WHERE b.number = ${after} AND b.status IN ('ready', 'failed')
    RETURNING key, number`;
  deliverBuilds(jobs);
  return jobs.length > 0;
}

/** Gives a new version's image a head start on its first run. */
export async function queueImageOf(versionId: string): Promise<void> {
  const key = await imageKey(versionId);
  if (key) await queueBuild({ key, versionId });
}

/** Queues the builds of silent workers again, and offers the queue whatever it may have lost. */
export async function sweepBuilds(): Promise<void> {
  const silent = {
    status: 'building',
    heardAt: silence(),
  } as const;
  const open = await db().imageBuild.count({ where: { status: { in: ['queued', 'building'] } } });
  if (open === 0) return;
  const error = `${MAX_LOSSES + 1} workers in a row stopped while they built it. Check their memory and disk.`;
  await db().imageBuild.updateMany({
    where: { ...silent, losses: { gte: MAX_LOSSES } },
    data: { status: 'failed', error, hubsFault: true, finishedAt: new Date() },
  });
  await db().imageBuild.updateMany({
    where: silent,
    data: { status: 'queued', number: { increment: 1 }, losses: { increment: 1 }, log: '', startedAt: null },
  });
  const select = { key: true, number: true };
  deliverBuilds(
    await db().imageBuild.findMany({ where: { status: 'queued' }, orderBy: { queuedAt: 'asc' }, select, take: 100 }),
  );
}
