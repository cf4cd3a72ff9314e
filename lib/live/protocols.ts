// Everything under /live/KEY, the same on a worker and under `envhub serve`.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { HubError, underRequest } from '@/lib/core/errors';
import type { Venue } from '@/lib/engine/venue';
import { livePath, OTHERS_HEADER } from './addresses';
import { refuseUpgrade, requestIdOf, sendError, sendJson } from './http';
import { answerOpenEnv } from './openenv/routes';
import { acceptSocket, type CountFrame } from './openenv/socket';
import { answerRest } from './rest';
import type { Stage } from './stage';
import type { Visit } from './visit';

export interface ProtocolOptions {
  stage: Stage;
  /** Asked at every request and frame. Rejects with a HubError for a key that opens nothing. */
  venueOf(key: string): Promise<Venue>;
  /** Where frames have a rate limit. */
  frameCounter?: (key: string) => CountFrame;
  /** For a failure that nobody expected. */
  report(error: unknown, requestId: string | undefined): void;
}

export interface Protocols {
  request(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

export function createProtocols({ stage, venueOf, frameCounter, report }: ProtocolOptions): Protocols {
  function refusal(error: unknown, request: IncomingMessage): HubError {
    if (error instanceof HubError) return error;
    const requestId = requestIdOf(request);
    report(error, requestId);
    return new HubError('internal', `The server failed. The cause is in its log${underRequest(requestId)}.`);
  }

  async function visitOf(request: IncomingMessage): Promise<Visit> {
    const { url, headers } = request;
    const place = livePath(url);
    if (!place) throw new HubError('not_found', "Use one of a connection's URLs.");
    const again = (): Promise<Venue> => venueOf(place.key);
    return {
      ...place,
      stage,
      venue: await again(),
      others: OTHERS_HEADER in headers,
      again,
      refusal: (error) => refusal(error, request),
    };
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const visit = await visitOf(request);
    const { venue, path } = visit;
    // The SDK is large, and trainers never need it.
    if (path === '/mcp') return (await import('./mcp')).serveMcp(visit, request, response);
    const [, pictured] = /^\/episodes\/([^/]+)\/screenshot$/.exec(path) ?? [];
    if (pictured) {
      const { mediaType, bytes } = await stage.episode(venue, pictured).screenshot();
      const headers = { 'content-type': mediaType, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
      return void response.writeHead(200, headers).end(bytes);
    }
    const openenv = /^\/openenv(\/|$)/.test(path);
    sendJson(response, await (openenv ? answerOpenEnv(visit, request) : answerRest(stage, venue, request, path)));
  }

  async function accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const visit = await visitOf(request);
    if (visit.path !== '/openenv/ws') throw new HubError('not_found', "The WebSocket is at the OpenEnv URL's /ws.");
    if (!socket.destroyed) acceptSocket({ ...visit, count: frameCounter?.(visit.key) }, request, socket, head);
  }

  return {
    request(request, response) {
      serve(request, response).catch(
        (error: unknown) => request.errored ?? sendError(response, refusal(error, request)),
      );
    },
    upgrade(request, socket, head) {
      accept(request, socket, head).catch((error: unknown) => refuseUpgrade(socket, refusal(error, request)));
    },
  };
}
