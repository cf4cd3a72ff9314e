// An image's files are read from the store, which may be a bucket that is down for a while.
import { afterEach, expect, it, vi } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { imageFor } from '@/lib/core/task-image';
import * as blobs from '@/lib/infra/blobs';
import { db } from '@/lib/infra/db';
import { StoreError } from '@/lib/infra/store/store';
import { runBuild } from '@/lib/services/images/building';
import { queueImageOf } from '@/lib/services/images/queueing';
import { loadDefinition } from '@/lib/services/registry/definition';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, sums } from '@/tests/support/environments';
import { createUser } from '@/tests/support/users';

useDatabase({ ENVHUB_LOG_LEVEL: 'silent' });
afterEach(() => void vi.restoreAllMocks());

const task = { id: 't1', prompt: '', metadata: {} };
const outage = (refusal?: string) =>
  vi.spyOn(blobs, 'readBlob').mockRejectedValue(Object.assign(new StoreError('The bucket is down.'), { refusal }));

async function published(): Promise<string> {
  const user = await createUser();
  const manifest = { harness: { tools: [{ type: 'shell' }] }, image: { dockerfile: 't1/Dockerfile' } };
  await publishEnvironment(user, sums(manifest, { 't1/Dockerfile': 'FROM debian\n' }));
  return (await db().version.findFirstOrThrow({ where: { environment: { namespaceId: user.namespaceId } } })).id;
}

it.each(['t1/Dockerfile', '{id}/Dockerfile'])(
  'the image of %s has its key once the store is back',
  async (dockerfile) => {
    const stored = await loadDefinition(await published());
    const definition = { ...stored, manifest: { ...stored.manifest, image: { dockerfile } } };
    const down = outage();
    await expect(imageFor(definition, task)!.key()).rejects.toThrow('The bucket is down.');
    down.mockRestore();
    expect(await imageFor(definition, task)!.key()).toBe(await imageFor({ ...definition }, task)!.key());
  },
);

it.each([
  ['goes back to the queue while the store is down', undefined, { status: 'queued', number: 2, error: null }],
  [
    'fails, and says why, if the store refuses',
    'full',
    { status: 'failed', hubsFault: true, error: expect.stringContaining('is full') },
  ],
])('a build %s', async (_, refusal, ending) => {
  const where = { versionId: await published() };
  await queueImageOf(where.versionId);
  const { key, number } = await db().imageBuild.findFirstOrThrow({ where });
  outage(refusal);
  await runBuild({ key, number }, createSandboxes(), new AbortController().signal);
  expect(await db().imageBuild.findFirstOrThrow({ where })).toMatchObject({ ...ending, losses: 0 });
});
