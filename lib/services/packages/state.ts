// A package's version has no tasks until a worker has prepared it. Nothing here checks access.
import { HubError } from '@/lib/core/errors';
import { withholdsDockerfile } from '@/lib/core/image';
import { imagePath } from '@/lib/core/image-text';
import { awaitsPreparing, ownsLoop } from '@/lib/core/package';
import { db } from '@/lib/infra/db';
import { imageKey, queueBuild } from '../images/queueing';
import type { ResolvedVersion } from '../registry/resolve';

const RETRY_SECONDS = 5;

export type PackageState = { state: 'ready' | 'preparing' } | { state: 'failed'; error: string };

/** Queues the preparation where none is under way and none has failed. Any other environment is ready. */
export async function packageState({ id, manifest }: Pick<ResolvedVersion, 'id' | 'manifest'>): Promise<PackageState> {
  const key = awaitsPreparing(manifest) && (await imageKey(id));
  if (!key) return { state: 'ready' };
  const build = await db().imageBuild.findUnique({ where: { key }, omit: { log: true } });
  // The same files may have been published before, under an environment that is gone.
  if (!build || (build.versionId !== id && build.status !== 'queued' && build.status !== 'building')) {
    await queueBuild({ key, versionId: id, after: build?.number });
    return { state: 'preparing' };
  }
  if (build.status === 'failed')
    return { state: 'failed', error: withholdsDockerfile(manifest) ? '' : (build.error ?? '') };
  return { state: 'preparing' };
}

/** No request waits for a preparation, which can take longer than any client or proxy would. */
export async function requirePrepared(version: ResolvedVersion): Promise<ResolvedVersion> {
  const found = await packageState(version);
  if (found.state === 'ready') return version;
  const { ref } = version;
  const log = `Its log is at ${imagePath(version)}`;
  if (found.state === 'failed') {
    const message = `${ref} could not be prepared. ${found.error} ${log}, and \`envhub image ${ref} --build\` tries again.`;
    throw new HubError('image_failed', message);
  }
  const lack = ownsLoop(version.manifest) ? 'has no tasks' : 'cannot be played';
  const message = `${ref} is being prepared, and ${lack} yet. ${log}, or run \`envhub image ${ref} --follow\`.`;
  throw new HubError('preparing', message).after(RETRY_SECONDS);
}
