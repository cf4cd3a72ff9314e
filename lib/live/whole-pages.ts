// Next compresses and sends a page in pieces of a few kilobytes, which takes a fifth of the page's time. No page shows
// anything before it is whole, so each is gathered, and compressed once.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';

const NO_PAGE = /^\/(api|compat\/prime|_next|metrics)([/?]|$)/;
const TAKES_GZIP = /(^|,)\s*gzip\s*(,|$|;\s*q=(1|0\.0*[1-9]))/i;
const PAGE_TYPE = /^text\/(html|x-component)/;
/** Higher levels take three times as long, to save a fifth of the bytes. */
const LEVEL = 2;

export function sendPageWhole({ method, url = '', headers }: IncomingMessage, response: ServerResponse): void {
  if (method !== 'GET' || NO_PAGE.test(url) || !TAKES_GZIP.test(headers['accept-encoding'] ?? '')) return;
  delete headers['accept-encoding'];
  let pieces: Uint8Array[] | undefined;
  /** A piece may be followed by its encoding, and Next's is always UTF-8. */
  const gather = (piece: unknown): void => {
    if (typeof piece === 'string') pieces?.push(Buffer.from(piece));
    else if (piece instanceof Uint8Array) pieces?.push(piece);
  };

  // Next's own wrapper of this method has set the headers that it was given.
  response.writeHead = new Proxy(response.writeHead.bind(response), {
    apply(writeHead, _, given: unknown[]) {
      if (PAGE_TYPE.test(String(response.getHeader('content-type'))) && given[0] !== 304) {
        pieces = [];
        response.setHeader('content-encoding', 'gzip').removeHeader('content-length');
      }
      return Reflect.apply(writeHead, response, given) as ServerResponse;
    },
  });
  const begin = (): void => void (response.headersSent || response.writeHead(response.statusCode));
  response.flushHeaders = begin;
  response.write = new Proxy(response.write.bind(response), {
    apply(write, _, given: unknown[]) {
      begin();
      if (!pieces) return Reflect.apply(write, response, given) as boolean;
      gather(given[0]);
      return true;
    },
  });
  response.end = new Proxy(response.end.bind(response), {
    apply(end, _, given: unknown[]) {
      begin();
      if (!pieces || response.writableEnded) return Reflect.apply(end, response, given) as ServerResponse;
      gather(given[0]);
      return end(gzipSync(Buffer.concat(pieces), { level: LEVEL }));
    },
  });
}
