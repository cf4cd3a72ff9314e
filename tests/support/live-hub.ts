// What serves live episodes on a hub, in the test's own process: workers' ports behind a front.
import { createServer } from 'node:http';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { workerAuthorization } from '@/lib/infra/worker-calls';
import { createFront } from '@/lib/live/front';
import { startLiveServer } from '@/lib/live/server';
import { startVenues } from '@/lib/services/live/venues';
import { cachedDefinition } from '@/lib/services/work/plan';
import { listenOnLoopback } from './loopback';

/** `room` is the episodes that each worker holds. */
export async function startLiveHub({ room = 4, workers = 1, sandboxes = createSandboxes() } = {}) {
  const shared = { sandboxes, definitionOf: cachedDefinition };
  const venues = startVenues(shared);
  const options = { ...shared, host: '127.0.0.1', episodes: { venueOf: venues.venueOf, most: room } };
  const ports = await Promise.all(Array.from({ length: workers }, () => startLiveServer(options)));
  const workerUrls = ports.map(({ url }) => url);
  const passer = createFront({ workerUrls: async () => workerUrls, authorization: workerAuthorization() });
  const front = createServer((...given) => passer.request(...given)).on('upgrade', (...given) =>
    passer.upgrade(...given),
  );
  async function stop() {
    await Promise.all(ports.map((port) => port.close()));
    await venues.stop();
    front.close().closeAllConnections();
  }
  return { origin: await listenOnLoopback(front), workerUrls, stop };
}
