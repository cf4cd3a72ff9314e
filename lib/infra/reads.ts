// The reads that nearly every request makes. Planning a small query costs more than running it, and Prisma's own work
// more than both, so these are prepared statements on the same pool.
import type { PoolClient, QueryConfig, QueryResult } from 'pg';
import { cache } from 'react';
import { pool, Prisma, statementNameOf } from './db';
import { shared } from './shared';

/** A slow read holds up those that were sent behind it. */
const READS_AT_ONCE = 16;

type Fields = Record<string, unknown>;

/** Empty on each call, except while a page is rendered, whose layout, title and body then share their reads. */
const readsOfPage = cache(() => new Map<string, Promise<unknown[]>>());

function nest(flat: Fields): Fields {
  const row: Fields = {};
  for (const [name, value] of Object.entries(flat)) {
    const path = name.split('.');
    const last = path.pop() ?? name;
    path.reduce((holder, step) => (holder[step] ??= {}) as Fields, row)[last] = value;
  }
  return row;
}

interface Read {
  query: QueryConfig;
  resolve: (result: QueryResult<Fields>) => void;
  reject: (error: unknown) => void;
}

const waiting = shared('waiting-reads', (): Read[] => []);

/** In one write on one connection: waking PostgreSQL costs more than a small read does. Each still fails alone. */
async function sendWaiting(): Promise<void> {
  const reads = waiting().splice(0, READS_AT_ONCE);
  if (waiting().length > 0) void sendWaiting();
  let client: PoolClient;
  try {
    client = await pool().connect();
  } catch (error) {
    for (const { reject } of reads) reject(error);
    return;
  }
  let failed = false;
  client.connection.stream.cork();
  const answers = reads.map(({ query, resolve, reject }) =>
    client.query<Fields>(query).then(resolve, (error: unknown) => {
      failed = true;
      reject(error);
    }),
  );
  client.connection.stream.uncork();
  await Promise.all(answers);
  // As the pool's own query() does, since the connection may be the cause.
  client.release(failed);
}

function sendSoon(query: QueryConfig): Promise<QueryResult<Fields>> {
  return new Promise((resolve, reject) => {
    if (waiting().push({ query, resolve, reject }) === 1) setImmediate(() => void sendWaiting());
  });
}

async function rowsOf(result: Promise<QueryResult<Fields>>): Promise<unknown[]> {
  const { rows, fields } = await result;
  return fields.some((field) => field.name.includes('.')) ? rows.map(nest) : rows;
}

/**
 * For a query whose text has few forms and whose best plan does not depend on its values. A column "a.b" becomes the
 * field `b` of an object `a`. The rows may be shared, so never change them.
 */
export function readRows<Row>({ text, values }: Prisma.Sql): Promise<readonly Row[]> {
  const name = statementNameOf(text);
  const [reads, key] = [readsOfPage(), name + JSON.stringify(values)];
  const rows = reads.get(key) ?? rowsOf(sendSoon({ name, text, values }));
  reads.set(key, rows);
  return rows as Promise<Row[]>;
}

/** As `readRows`, but planned for these very values. */
export function readRowsOnce<Row>({ text, values }: Prisma.Sql): Promise<readonly Row[]> {
  return rowsOf(pool().query<Fields>(text, values)) as Promise<Row[]>;
}

/** Every column of a model, as in `selectAll('r', Prisma.RunScalarFieldEnum)`. `under` nests them. */
export function selectAll(
  alias: string,
  fields: Record<string, string>,
  { under = '', omit = [] }: { under?: string; omit?: string[] } = {},
): Prisma.Sql {
  const kept = Object.values(fields).filter((field) => !omit.includes(field));
  return Prisma.raw(kept.map((field) => `${alias}."${field}"${under && ` AS "${under}.${field}"`}`).join(', '));
}

/** A short list of texts, for `unnest` or `= ANY`. Its length is hidden from the planner, which would plan anew for each. */
export function listOf(texts: readonly string[]): Prisma.Sql {
  return Prisma.sql`(SELECT ${texts}::text[])::text[]`;
}
