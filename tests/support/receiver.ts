// A webhook's receiver on loopback.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { listenOnLoopback } from './loopback';

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** Null never answers. */
type Answer = { status: number; headers?: Record<string, string> } | null;

export async function startReceiver(host?: string) {
  const server = createServer(async (request, response) => {
    const [path, headers] = [request.url!, request.headers as Record<string, string>];
    receiver.received.push({ path, headers, body: await text(request) });
    if (receiver.answer) response.writeHead(receiver.answer.status, receiver.answer.headers).end('an inner page');
  });
  const receiver = {
    url: await listenOnLoopback(server, host),
    received: [] as Received[],
    answer: { status: 200 } as Answer,
    /** Throws unless every one of them is signed with this secret. */
    // oxlint-disable-next-line typescript/no-explicit-any -- JSON, for a test to look into.
    events: (secret: string): any[] =>
      receiver.received.map(({ body, headers }) => new Webhook(secret).verify(body, headers)),
    stop: () => void server.close().closeAllConnections(),
  };
  return receiver;
}
