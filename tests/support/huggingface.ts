// A stand-in for the dataset viewer API of Hugging Face on loopback, built from its documentation and OpenAPI file.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { stringifyJson } from '@/lib/core/json';
import { listenOnLoopback } from './loopback';

export interface Served {
  url: string;
  requests: { url: URL; authorization: string | undefined }[];
  close(): Promise<void>;
}

export type Handler = (url: URL, response: ServerResponse, request: IncomingMessage) => unknown;

export async function serve(handle: Handler): Promise<Served> {
  const requests: Served['requests'] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '', `http://${request.headers.host}`);
    requests.push({ url, authorization: request.headers.authorization });
    handle(url, response, request);
  });
  return {
    url: await listenOnLoopback(server),
    requests,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

export interface StandInDataset {
  /** Rows by config and split. */
  configs: Record<string, Record<string, Record<string, unknown>[]>>;
  /** The types of columns that are not strings. */
  features?: Record<string, unknown>;
  /** Makes it gated. */
  token?: string;
  partial?: boolean;
  pending?: string[];
  /** Whether a cell comes shortened, given its row's index and the count of rows that were asked for. */
  truncates?(index: number, length: number): boolean;
  /** Answers in the viewer's place by giving true. */
  intercept?: Handler;
}

export function viewerHandler(datasets: Record<string, StandInDataset>): Handler {
  return (url, response, request) => {
    const send = (status: number, body: object, code?: string): unknown =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...(code && { 'x-error-code': code }) })
        .end(stringifyJson(body));
    const {
      dataset = '',
      config = '',
      split = '',
      offset = '0',
      length = '100',
    } = Object.fromEntries(url.searchParams);
    const found = datasets[dataset];
    const { authorization } = request.headers;
    if (!found || (found.token && authorization !== `Bearer ${found.token}`)) {
      return authorization
        ? send(404, { error: 'Not found with these credentials.' }, 'ExternalAuthenticatedError')
        : send(401, { error: 'Not found, or private or gated.' }, 'ExternalUnauthenticatedError');
    }
    if (found.intercept?.(url, response, request) === true) return;
    const { partial = false, pending = [], features = {} } = found;
    const splits = Object.entries(found.configs).flatMap(([name, own]) =>
      Object.entries(own).map(([splitName, rows]) => ({ item: { dataset, config: name, split: splitName }, rows })),
    );
    const waiting = { pending: pending.map((name) => ({ dataset, config: name })), failed: [] };
    if (url.pathname === '/splits') return send(200, { splits: splits.map(({ item }) => item), ...waiting });
    if (url.pathname === '/size') {
      return send(200, {
        size: { splits: splits.map(({ item, rows }) => ({ ...item, num_rows: rows.length })) },
        ...waiting,
        partial,
      });
    }
    const rows = found.configs[config]?.[split];
    if (url.pathname !== '/rows' || !rows) return send(404, { error: 'Not found.' }, 'ResponseNotFound');
    if (Number(length) > 100) return send(422, { error: 'The length may be 100 at most.' }, 'InvalidParameter');
    const names = Object.keys(rows[0] ?? {});
    return send(200, {
      features: names.map((name, index) => ({
        feature_idx: index,
        name,
        type: features[name] ?? { dtype: 'string', _type: 'Value' },
      })),
      rows: rows.slice(Number(offset), Number(offset) + Number(length)).map((row, at) => {
        const index = Number(offset) + at;
        const cut = found.truncates?.(index, Number(length)) ? names.slice(0, 1) : [];
        return {
          row_idx: index,
          row: { ...row, ...Object.fromEntries(cut.map((name) => [name, 'cut'])) },
          truncated_cells: cut,
        };
      }),
      num_rows_total: rows.length,
      num_rows_per_page: 100,
      partial,
    });
  };
}
