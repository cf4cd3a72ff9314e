// A worker's life: take jobs, keep their leases, sweep up after dead workers, and give back what is unfinished.
import pLimit from 'p-limit';
import { newId } from '@/lib/core/names';
import type { Sandboxes } from '@/lib/core/sandbox';
import { config } from '@/lib/infra/config';
import { endAbandonedHolds } from '@/lib/infra/held-files';
import { log } from '@/lib/infra/log';
import {
  consume,
  consumeBuilds,
  consumeGrowths,
  consumeScans,
  tidyQueue,
  type LeftJob,
  type RolloutJob,
} from '@/lib/infra/queue';
import { collectBlobs } from '../expiry/blobs';
import { expireTranscripts } from '../expiry/transcripts';
import { runScan, sweepScans } from '../flags/scanning';
import { runGrowth, sweepGrowths } from '../growths/growing';
import { collectImages, runBuild } from '../images/building';
import { sweepBuilds } from '../images/queueing';
import { forgetIdleLimits } from '../models/pace';
import { runAttempt } from './attempt';
import { every } from './chores';
import { Fleet } from './fleet';
import { claim, heartbeat, sweep, type Claim } from './lease';
import { Ledger } from './ledger';
import { idsOf } from './outcomes';
import { announceWorker, liveWorkers, retireWorker } from './presence';
import { onThaw, patiently } from './silence';

/** Also the longest that a cancelled run's calls and sandboxes live on. */
const HEARTBEAT_MS = 500;
/**
 * A trip through the queue costs more than a quick rollout does, so a job goes on with its run's next rollouts. After
 * this long it gives its place up, if another run may be waiting for it or another worker could take a share.
 */
const CHAIN_MS = 1000;
/** For the sake of other workers alone, a worker gives up no more places than this. */
const SHARED_A_SECOND = 50;
const SCANS_AT_ONCE = 8;
const GROWTHS_AT_ONCE = 8;
const TIDY_MS = 10_000;
const EXPIRE_MS = 60_000;
const COLLECT_MS = 3_600_000;
/** How long a stopping worker lets calls in flight finish, since they are already paid for. */
export const QUICK_STOP_MS = 3000;

export interface Drain {
  /** When this aborts, what is unfinished is handed back. */
  until: AbortSignal;
  /** The process's other work. The worker stays known to the hub until that has ended too. */
  rest: Promise<unknown>;
}

export interface RunningWorker {
  /** Tells the hub that this worker is ready, and where it serves scoring. */
  ready(scoringUrl: string): Promise<void>;
  health(): { ready: boolean; database: boolean; draining: boolean };
  /** Takes nothing new. Without a drain, builds are handed back at once and rollouts within seconds. */
  stop(drain?: Drain): Promise<void>;
}

export async function startWorker(sandboxes: Sandboxes): Promise<RunningWorker> {
  const id = newId();
  const choreMs = (config().ENVHUB_LEASE_SECONDS * 1000) / 5;
  const held = new Set<Ledger>();
  let stopping = false;
  let url: string | null = null;
  let jobs = 0;
  let heardAt = 0;
  const [building, growing] = [new AbortController(), new AbortController()];
  // Jobs come from two queues, each of which would fill the worker.
  const places = { rollouts: pLimit(config().ENVHUB_WORKER_CONCURRENCY), builds: pLimit(config().ENVHUB_BUILD_SLOTS) };
  const fleet = new Fleet(await sandboxes.status(), take);

  function chainMs(): number {
    if (jobs >= config().ENVHUB_WORKER_CONCURRENCY) return CHAIN_MS;
    return fleet.alone ? Infinity : Math.max(CHAIN_MS, (1000 * jobs) / SHARED_A_SECOND);
  }

  async function work(claimed: Claim, takenAt: number): Promise<Claim | undefined> {
    const ledger = new Ledger(claimed);
    held.add(ledger);
    if (stopping) ledger.abandon();
    try {
      const ending = await runAttempt(ledger, sandboxes);
      const goesOn = performance.now() - takenAt < chainMs();
      return await ledger.end(ending, ending.kind === 'scored' && !stopping && goesOn);
    } finally {
      held.delete(ledger);
    }
  }

  async function handle(job: RolloutJob): Promise<void> {
    const takenAt = performance.now();
    let claimed: Claim | null | undefined;
    jobs += 1;
    try {
      claimed = stopping ? null : await claim(job);
      while (claimed) claimed = await work(claimed, takenAt);
    } catch (error) {
      log().error(
        { err: error, ...(claimed ? idsOf(claimed) : job) },
        'The database failed a rollout, which the sweeper will find',
      );
    } finally {
      jobs -= 1;
    }
  }

  async function take(left: LeftJob): Promise<void> {
    if (!(await fleet.takes(left))) return;
    if (left.queue === 'rollouts') return places.rollouts(handle, left.job);
    await (
      left.queue === 'builds'
        ? places.builds(() => (stopping ? undefined : runBuild(left.job, sandboxes, building.signal)))
        : runGrowth(left.job, sandboxes, growing.signal)
    ).catch((error: unknown) =>
      log().error(
        { err: error, ...left.job },
        `The database failed one of the ${left.queue}, which the sweeper will find`,
      ),
    );
  }

  async function renewLeases(): Promise<void> {
    if (held.size > 0) for (const lost of await heartbeat([...held])) lost.abandon();
  }

  async function announce(): Promise<void> {
    const sandbox = await sandboxes.status();
    await announceWorker({ id, url, sandbox, load: held.size, draining: stopping });
    heardAt = performance.now();
    await fleet.update(
      sandbox,
      (await liveWorkers()).filter((worker) => worker.id !== id),
    );
  }

  await announce();
  const stopConsuming = await consume((job) => take({ queue: 'rollouts', job }));
  const stopBuilding = await consumeBuilds((job) => take({ queue: 'builds', job }));
  const scanning = new AbortController();
  const stopScanning = await consumeScans(SCANS_AT_ONCE, (job) =>
    runScan(job, scanning.signal).catch((error: unknown) =>
      log().error({ err: error, ...job }, 'The database failed a scan, which the sweeper will find'),
    ),
  );
  const stopGrowing = await consumeGrowths(GROWTHS_AT_ONCE, (job) => take({ queue: 'growths', job }));
  const expiring = new AbortController();
  const stopWatching = onThaw(() => held.forEach((ledger) => ledger.abandon()));
  const chores = [
    every(choreMs, 'sweep of growths', patiently(sweepGrowths)),
    every(choreMs, 'sweep of scans', patiently(sweepScans)),
    every(choreMs, 'sweep of builds', patiently(sweepBuilds)),
    every(COLLECT_MS, 'collection of images', () => collectImages(sandboxes.images)),
    every(EXPIRE_MS, 'expiry of transcripts', () => expireTranscripts(expiring.signal)),
    every(COLLECT_MS, 'collection of blobs', () => collectBlobs(expiring.signal)),
    every(COLLECT_MS, 'collection of abandoned uploads', endAbandonedHolds),
    every(COLLECT_MS, "collection of providers' limits", forgetIdleLimits),
    every(HEARTBEAT_MS, 'heartbeat', renewLeases),
    every(
      choreMs,
      'sweep',
      patiently(() => renewLeases().then(sweep)),
    ),
    every(choreMs, 'announcement', announce),
    every(TIDY_MS, 'tidying of the queue', tidyQueue),
  ];

  return {
    ready(scoringUrl) {
      url = scoringUrl;
      return announce();
    },
    health() {
      const database = performance.now() - heardAt < config().ENVHUB_LEASE_SECONDS * 1000;
      return { ready: database && url !== null && !stopping, database, draining: stopping };
    },
    async stop(drain) {
      stopping = true;
      const handBack = (): void => {
        held.forEach((ledger) => ledger.abandon());
        building.abort();
      };
      const deadline = drain ? undefined : setTimeout(handBack, QUICK_STOP_MS);
      drain?.until.addEventListener('abort', handBack);
      if (!drain) building.abort();
      // These keep what they have done, and go on from there on another worker.
      scanning.abort();
      growing.abort();
      expiring.abort();
      const announced = announce().catch((err: unknown) => log().warn({ err }, 'The drain could not be announced'));
      await Promise.all([
        stopConsuming(),
        stopBuilding(),
        stopScanning(),
        stopGrowing(),
        fleet.close(),
        announced,
        drain?.rest,
      ]);
      clearTimeout(deadline);
      stopWatching();
      await Promise.all(chores.map((end) => end()));
      await retireWorker(id);
    },
  };
}
