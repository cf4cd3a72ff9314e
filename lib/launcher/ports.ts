import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { codeOf, messageOf } from '@/lib/core/errors';

export const LOOPBACK = '127.0.0.1';

/** Below those that systems give to outgoing connections, one of which could take a port before its server listens. */
const FREE_PORTS = { from: 12_000, to: 32_000 };
const ATTEMPTS = 100;

/** Listens for a moment. */
async function tryPort(host: string, port: number): Promise<void> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, 'listening');
  await new Promise((done) => server.close(done));
}

export async function freePort(): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(FREE_PORTS.from, FREE_PORTS.to);
    try {
      await tryPort(LOOPBACK, port);
      return port;
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

export async function checkPort(host: string, port: number): Promise<void> {
  try {
    await tryPort(host, port);
  } catch (cause) {
    const explanations: Record<string, string> = {
      EADDRINUSE: `Port ${port} is in use on ${host}. Stop what uses it, or set PORT to another, such as PORT=${port + 1}.`,
      EACCES: `This user may not listen on port ${port}. Set PORT to 1024 or above.`,
      ERR_SOCKET_BAD_PORT: `${port} is not a port. Set PORT to a number from 1 to 65535.`,
    };
    const other = `Cannot listen on ${host} (${messageOf(cause)}). Set ENVHUB_HOST to an address of this machine, or to 0.0.0.0 for all.`;
    throw new Error(explanations[codeOf(cause) ?? ''] ?? other, { cause });
  }
}

/** How this machine reaches a server that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const address = host === '0.0.0.0' ? LOOPBACK : host === '::' ? '::1' : host;
  return `http://${address.includes(':') ? `[${address}]` : address}:${port}`;
}
