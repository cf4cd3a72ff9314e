// A worker's part: claim a build, write its log as it goes, record how it ended, and collect unused images.
import { stripVTControlCharacters } from 'node:util';
import { isStoreDown, storeFaultText, storeRefusal } from '@/lib/core/errors';
import { imageOf } from '@/lib/core/image';
import type { ImageStore } from '@/lib/core/image-schema';
import { parseJson } from '@/lib/core/json';
import { taskSchema } from '@/lib/core/task';
import { imageFor } from '@/lib/core/task-image';
import { RolloutError } from '@/lib/core/outcome';
import type { Sandboxes } from '@/lib/core/sandbox';
import { excerpt, storableText } from '@/lib/core/text';
import { config } from '@/lib/infra/config';
import { db, type Prisma } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import type { BuildJob } from '@/lib/infra/queue';
import { adoptTasks, afterPreparing } from '../packages/tasks';
import { loadDefinition } from '../registry/definition';
import { whileLeased } from '../work/row-lease';

const HEAD_CHARACTERS = 500_000;
const TAIL_CHARACTERS = 50_000;
const DAY_MS = 86_400_000;

/** The stored log only grows, so that a reader can follow it. Of a long one, the end is added once it is known. */
class BuildLog {
  private unsaved = '';
  private tail = '';
  private total = 0;

  add(text: string): void {
    const clean = storableText(stripVTControlCharacters(text));
    const room = Math.max(0, HEAD_CHARACTERS - this.total);
    this.unsaved += clean.slice(0, room);
    this.tail = (this.tail + clean.slice(room)).slice(-TAIL_CHARACTERS);
    this.total += clean.length;
  }

  end(): void {
    const omitted = this.total - HEAD_CHARACTERS - this.tail.length;
    this.unsaved += (omitted > 0 ? `\n[${omitted} characters left out]\n` : '') + this.tail;
  }

  /** Also the heartbeat. False when the build is no longer this worker's. */
  async save({ key, number }: BuildJob): Promise<boolean> {
    const text = this.unsaved;
    const changed = await db().$executeRaw`
      UPDATE "ImageBuild" SET "heardAt" = ${new Date()}, log = CASE WHEN ${text} = '' THEN log ELSE log || ${text} END
      WHERE key = ${key} AND number = ${number} AND status = 'building'`;
    this.unsaved = this.unsaved.slice(text.length);
    return changed > 0;
  }
}

function failure(error: unknown, key: string): Prisma.ImageBuildUpdateManyMutationInput {
  if (storeRefusal(error))
    return { status: 'failed', error: storeFaultText(error), hubsFault: true, finishedAt: new Date() };
  const known = error instanceof RolloutError;
  if (!known) log().error({ err: error, key }, 'An image build failed');
  const message = known
    ? storableText(excerpt(error.message, 2000))
    : "The hub failed. The cause is in the worker's log.";
  return { status: 'failed', error: message, hubsFault: !known || error.kind === 'platform', finishedAt: new Date() };
}

/**
 * When `stopping` aborts or the store is down, the build goes back to the queue, since a failed one would fail its runs.
 * One that the store refuses would be built again without end, so it does fail.
 */
export async function runBuild(job: BuildJob, sandboxes: Sandboxes, stopping: AbortSignal): Promise<void> {
  const { key, number } = job;
  const [claimed] = await db().imageBuild.updateManyAndReturn({
    where: { key, number, status: 'queued' },
    data: { status: 'building', startedAt: new Date(), heardAt: new Date() },
  });
  if (!claimed) return;
  const written = new BuildLog();
  const data = await whileLeased(
    stopping,
    () => written.save(job),
    async (signal): Promise<Prisma.ImageBuildUpdateManyMutationInput> => {
      try {
        signal.throwIfAborted();
        const definition = await loadDefinition(claimed.versionId);
        const image = claimed.task
          ? imageFor(definition, taskSchema.parse(parseJson(claimed.task)))
          : imageOf(definition);
        if (!image) throw new Error('The version declares no image.');
        const built = await sandboxes.images.build(image, {
          log: (text) => written.add(text),
          signal,
          fresh: claimed.fresh,
        });
        await adoptTasks(claimed.versionId, definition, { sandboxes, signal });
        return { status: 'ready', digest: built.digest, bytes: built.bytes, finishedAt: new Date() };
      } catch (error) {
        if (isStoreDown(error)) log().error({ err: error, key }, 'The store failed');
        const released = signal.aborted || (isStoreDown(error) && !storeRefusal(error));
        return released ? { status: 'queued', number: number + 1, log: '', startedAt: null } : failure(error, key);
      }
    },
  );
  written.end();
  await written.save(job);
  await db().imageBuild.updateMany({ where: { key, number, status: 'building' }, data });
  await afterPreparing(claimed.versionId);
}

export async function collectImages(images: ImageStore): Promise<void> {
  const unusedMs = config().ENVHUB_IMAGE_DAYS * DAY_MS;
  const removed = await images.collect(unusedMs);
  const stale = { status: 'failed', digest: null, finishedAt: { lt: new Date(Date.now() - unusedMs) } } as const;
  await db().imageBuild.deleteMany({
    where: { OR: [{ key: { in: removed }, status: { in: ['ready', 'failed'] } }, stale] },
  });
}
