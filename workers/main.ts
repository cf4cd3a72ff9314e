// The worker process: wiring only.
import { createSandboxes } from '@/lib/adapters/sandboxes';
import type { Definition } from '@/lib/core/definition';
import { config } from '@/lib/infra/config';
import { log } from '@/lib/infra/log';
import { startReporting } from '@/lib/infra/process-reports';
import { workerHost } from '@/lib/infra/worker-address';
import { startLiveServer } from '@/lib/live/server';
import { ensureAdminFromToken } from '@/lib/services/accounts/bootstrap';
import { startAuditor } from '@/lib/services/audits/auditor';
import { buildingOnDemand } from '@/lib/services/images/on-demand';
import { requireImage } from '@/lib/services/images/waiting';
import { startVenues } from '@/lib/services/live/venues';
import { keepSeedKey } from '@/lib/services/registry/seed-key';
import { refreshCatalogue } from '@/lib/services/search/entries';
import { seedStarters } from '@/lib/services/starters';
import { startCourier } from '@/lib/services/webhooks/courier';
import { cachedDefinition } from '@/lib/services/work/plan';
import { playersOf } from '@/lib/services/work/players';
import { QUICK_STOP_MS, startWorker } from '@/lib/services/work/worker';

/** This long after its drain, a stop has hung, most likely on the database. The sweeper sees to whatever is left. */
const HUNG_MS = 7000;

async function main(): Promise<void> {
  const sandboxes = buildingOnDemand(createSandboxes());
  const worker = await startWorker(sandboxes);
  const auditor = await startAuditor(sandboxes);
  async function definitionOf(versionId: string): Promise<Definition> {
    const definition = await cachedDefinition(versionId);
    await requireImage(definition, sandboxes.images, versionId);
    return definition;
  }
  const venues = startVenues({ sandboxes, definitionOf });
  const episodes = { venueOf: venues.venueOf, most: config().ENVHUB_LIVE_EPISODES };
  const live = await startLiveServer({
    episodes,
    host: await workerHost(config()),
    port: config().ENVHUB_WORKER_PORT,
    health: () => worker.health(),
    sandboxes,
    definitionOf,
    playersOf,
  });

  const stopReporting = startReporting('worker', live.measure);
  const stopCourier = startCourier();

  let stopping: Promise<unknown> | undefined;
  const over = new AbortController();
  /** A second call can only bring the end nearer. */
  function stop(drainSeconds?: number): void {
    const ms = drainSeconds === undefined ? QUICK_STOP_MS : drainSeconds * 1000;
    setTimeout(() => over.abort(), ms);
    setTimeout(() => process.exit(1), ms + HUNG_MS);
    if (stopping) return;
    if (drainSeconds) log().info({ seconds: drainSeconds }, 'The worker drains');
    const drain = drainSeconds === undefined ? undefined : { until: over.signal, rest: live.drain(over.signal) };
    stopping = Promise.all([worker.stop(drain), auditor.stop(), stopCourier()]).finally(() => {
      void live
        .close()
        .then(venues.stop)
        .then(stopReporting)
        .finally(() => process.exit(0));
    });
  }
  process.on('SIGTERM', () => stop(config().ENVHUB_DRAIN_SECONDS)).on('SIGINT', () => stop());

  await ensureAdminFromToken();
  // During a rotation it waits for `envhub rotate-key`, which can tell a mistyped previous secret.
  if (!config().ENVHUB_PREVIOUS_SECRET) await keepSeedKey();
  await refreshCatalogue().catch((error: unknown) =>
    log().error({ err: error }, 'The search index could not be built'),
  );
  await seedStarters().catch((error: unknown) => log().error({ err: error }, 'The starters could not be published'));
  await worker.ready(live.url);
}

main().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
