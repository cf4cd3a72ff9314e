// The hub keeps what agents leave in its blob store, so that any worker can grade it, now or under later rules.
import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOutOfSpace, isStoreDown, storeFaultText, storeRefusal } from '@/lib/core/errors';
import type { ArtifactStore } from '@/lib/engine/artifacts';
import { batched } from '@/lib/infra/batch';
import { keepBlob, readBlob, withStaging } from '@/lib/infra/blobs';
import { db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { spareBlobs } from '../expiry/blobs';
import type { Ledger } from './ledger';
import { idsOf } from './outcomes';

const ROOM_POLL_MS = 1000;
const SLOWEST_STORE_POLL_MS = 15_000;
const REFUSAL_PATIENCE_MS = 10 * 60_000;
const WAITING_FOR_ROOM = "The hub's storage is full. What the agent left waits until its operator makes room.";

const spare = batched<string, void>(async (_, hashes) => {
  await spareBlobs(db(), hashes);
  return () => undefined;
});

async function put(content: Uint8Array): Promise<string> {
  const hash = createHash('sha256').update(content).digest('hex');
  await spare('blobs', hash);
  await withStaging(async (dir) => {
    await writeFile(join(dir, hash), content);
    await keepBlob(hash, join(dir, hash));
  });
  return hash;
}

export const storedArtifacts: ArtifactStore = { put, get: readBlob };

/**
 * The agent's work is paid for, and a new attempt would meet the same full disk or silent bucket, so this one waits. It
 * gives up only on a bucket that still refuses after `patienceMs`.
 */
export function patientArtifacts(ledger: Ledger, patienceMs = REFUSAL_PATIENCE_MS): ArtifactStore {
  async function withRoom<Result>(work: () => Promise<Result>): Promise<Result> {
    let [pauseMs, waitedMs] = [ROOM_POLL_MS, 0];
    for (;;) {
      try {
        return await work();
      } catch (error) {
        const down = isStoreDown(error);
        if (!down && !isOutOfSpace(error)) throw error;
        if (storeRefusal(error) && waitedMs >= patienceMs) throw error;
        const reason = down ? storeFaultText(error) : WAITING_FOR_ROOM;
        if (down && ledger.waitingOn !== reason)
          log().error({ err: error, ...idsOf(ledger.claim) }, 'The store failed');
        ledger.waitOn(reason);
        await sleep(pauseMs, undefined, { signal: ledger.signal });
        waitedMs += pauseMs;
        // A bucket that says SlowDown gets over it only if it is asked less.
        if (down) pauseMs = Math.min(2 * pauseMs, SLOWEST_STORE_POLL_MS);
      }
    }
  }
  const stopWaiting = (): void => ledger.waitOn(null);
  return {
    put: (content) => withRoom(() => put(content)).finally(stopWaiting),
    // A bucket's blobs are read through a cache on the same disk.
    get: (hash) => withRoom(() => readBlob(hash)).finally(stopWaiting),
  };
}
