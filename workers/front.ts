// Loaded into the web process ahead of Next, whose routes cannot take WebSockets. On the server that Next makes for PORT,
// it puts the log and the gate before every request and claims /live/…, so pages pay no extra hop. Its parts load when first needed.
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { livePath } from '@/lib/live/addresses';
import type { Front } from '@/lib/live/front';
import type { Gate } from '@/lib/live/gate';
import type * as RequestLog from '@/lib/live/request-log';
import { sendPageWhole } from '@/lib/live/whole-pages';

const RATE_LIMITED = 429;

let loading: Promise<Front> | undefined;

async function load(): Promise<Front> {
  const [{ createFront }, { workerUrls }, { workerAuthorization }] = await Promise.all([
    import('@/lib/live/front'),
    import('@/lib/infra/worker-urls'),
    import('@/lib/infra/worker-calls'),
  ]);
  return createFront({ workerUrls, authorization: workerAuthorization() });
}

async function loadGate(): Promise<Gate> {
  const [{ createGate }, { config }] = await Promise.all([import('@/lib/live/gate'), import('@/lib/infra/config')]);
  return createGate(config());
}

async function loadWatch(): Promise<typeof RequestLog> {
  const [watch, reports] = await Promise.all([import('@/lib/live/request-log'), import('@/lib/infra/process-reports')]);
  reports.startReporting('web');
  return watch;
}

/** Next lets a process outlive a rejection, and this one would then leave every request unanswered. */
function giveUp(error: unknown): never {
  process.stderr.write(`The web server's front cannot start. ${String(error)}\n`);
  return process.exit(1);
}

function standInFront(server: http.Server): void {
  const [gate, watch] = [loadGate(), loadWatch()];
  Promise.all([gate, watch]).then(([{ unreadable }]) => server.on('clientError', unreadable), giveUp);
  const front = (): Promise<Front> => (loading ??= load());
  const [pages, upgrades] = [server.listeners('request'), server.listeners('upgrade')];

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!(await (await gate).request(request, response))) return;
    if (livePath(request.url)) return (await front()).request(request, response);
    sendPageWhole(request, response);
    for (const listener of pages) listener.call(server, request, response);
  }
  async function upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    await (
      await watch
    ).upgradeWatched(request, socket, async (end) => {
      if (!(await (await gate).upgrade(request, socket))) end(RATE_LIMITED);
      else if (livePath(request.url)) end(await (await front()).upgrade(request, socket, head));
      else for (const listener of upgrades) listener.call(server, request, socket, head);
    });
  }

  server.removeAllListeners('request').on('request', (request, response) => {
    void watch.then(({ serveWatched }) => serveWatched(request, response, () => serve(request, response)));
  });
  server.removeAllListeners('upgrade').on('upgrade', (request, socket, head) => void upgrade(request, socket, head));
}

http.createServer = new Proxy(http.createServer, {
  apply(create, self, options) {
    const server = Reflect.apply(create, self, options) as http.Server;
    return server.once('listening', () => {
      const address = server.address();
      // oxlint-disable-next-line no-restricted-properties -- Next has set it to its own port, and config() loads zod.
      if (typeof address === 'object' && address?.port === Number(process.env.PORT)) standInFront(server);
    });
  },
});
