// A worker's internal port. The web process has already decided access, and runs no scorer itself.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { text } from 'node:stream/consumers';
import { ERROR_STATUS, HubError, hubFailure, isStoreDown, underRequest } from '@/lib/core/errors';
import { parseJson, stringifyJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import { config } from '@/lib/infra/config';
import { log } from '@/lib/infra/log';
import { metrics } from '@/lib/infra/metrics';
import { httpUrl } from '@/lib/infra/worker-address';
import { isFromHub } from '@/lib/infra/worker-calls';
import { livePath, workerTag } from './addresses';
import type { CallContext } from './call-context';
import { CALLS } from './calls';
import { frameCounter } from './gate/limits';
import { refuseUpgrade, requestIdOf } from './http';
import { createProtocols, type ProtocolOptions } from './protocols';
import { Stage } from './stage';

/** Longer than the front keeps an idle connection, so that it never reuses one that was just closed. */
const KEEP_ALIVE_MS = 125_000;
const DRAIN_POLL_MS = 100;

export interface LiveOptions extends Omit<CallContext, 'signal'> {
  host: string;
  /** Default: any that is free. */
  port?: number | undefined;
  /** What `GET /health` answers, to anyone. */
  health?(): { ready: boolean };
  /** Without it there are no live episodes. */
  episodes?: Pick<ProtocolOptions, 'venueOf'> & { most: number };
}

export interface LiveServer {
  url: string;
  /** Brings its gauges up to date. */
  measure(): void;
  /** Begins no more episodes, and resolves once those that are open and all calls have ended, or the signal aborts. */
  drain(until: AbortSignal): Promise<void>;
  /** Resolves once its live episodes have let go of what they held. */
  close(): Promise<void>;
}

function asHubError(error: unknown, requestId: string | undefined): HubError {
  if (error instanceof HubError) return error;
  if (error instanceof RolloutError && !isStoreDown(error)) {
    return new HubError(error.kind === 'environment' ? 'scoring_failed' : 'sandbox_unavailable', error.message);
  }
  log().error({ err: error, requestId }, 'Scoring failed');
  if (isStoreDown(error)) return hubFailure(error);
  return new HubError(
    'internal',
    `The hub failed to score this. The cause is in the worker's log${underRequest(requestId)}.`,
  );
}

async function answer(request: IncomingMessage, signal: AbortSignal, options: LiveOptions): Promise<unknown> {
  if (!isFromHub(request.headers.authorization)) throw new HubError('forbidden', 'This port serves the hub alone.');
  const handler = CALLS[request.url ?? ''];
  if (!handler) throw new HubError('not_found', 'The worker has no such route.');
  return handler(parseJson(await text(request)), { ...options, signal });
}

async function serve(request: IncomingMessage, response: ServerResponse, options: LiveOptions): Promise<void> {
  const gone = new AbortController();
  response.once('close', () => gone.abort());
  response.setHeader('content-type', 'application/json');
  try {
    response.end(stringifyJson(await answer(request, gone.signal, options)));
  } catch (error) {
    if (gone.signal.aborted) return;
    const refusal = asHubError(error, requestIdOf(request));
    response.writeHead(ERROR_STATUS[refusal.code]).end(JSON.stringify(refusal.toReply()));
  }
}

export async function startLiveServer(options: LiveOptions): Promise<LiveServer> {
  const { host, port = 0, episodes } = options;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(server.listen({ port, host, backlog: 2048 }), 'listening');
  const url = httpUrl(host, (server.address() as AddressInfo).port);
  const stage = new Stage(workerTag(url), episodes?.most ?? 0);
  const report = (err: unknown, requestId: string | undefined): void =>
    log().error({ err, requestId }, 'A live episode failed');
  const protocols =
    episodes && createProtocols({ ...episodes, stage, report, frameCounter: (key) => frameCounter(config(), key) });
  const isLive = (request: IncomingMessage): boolean =>
    !!livePath(request.url) && isFromHub(request.headers.authorization);

  let calls = 0;
  server.on('request', (request, response) => {
    log().debug({ requestId: requestIdOf(request) }, 'A worker took a request');
    if (protocols && isLive(request)) return protocols.request(request, response);
    const health = request.url === '/health' && options.health?.();
    if (health)
      return void response
        .writeHead(health.ready ? 200 : 503, { 'content-type': 'application/json' })
        .end(JSON.stringify(health));
    calls += 1;
    response.once('close', () => (calls -= 1));
    void serve(request, response, options);
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (protocols && isLive(request)) protocols.upgrade(request, socket, head);
    else refuseUpgrade(socket, new HubError('forbidden', 'This port serves the hub alone.'));
  });
  return {
    url,
    measure() {
      metrics().liveEpisodes.set({ state: 'open' }, stage.open);
      metrics().liveEpisodes.set({ state: 'free' }, stage.most - stage.open);
    },
    async drain(until) {
      stage.drain();
      // The pause also lets the reply to an episode's last step go out.
      do await sleep(DRAIN_POLL_MS);
      while (calls + stage.open > 0 && !until.aborted);
    },
    async close() {
      await stage.stop();
      server.close().closeAllConnections();
    },
  };
}
