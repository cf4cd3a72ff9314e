import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

/** Has the server listen on a free port of loopback, and gives its origin as http. */
export async function listenOnLoopback(server: Server, host = '127.0.0.1'): Promise<string> {
  await once(server.listen({ host, port: 0, backlog: 4096 }), 'listening');
  return `http://${host}:${(server.address() as AddressInfo).port}`;
}
