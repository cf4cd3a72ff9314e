import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { config } from './config';
import { Prisma, PrismaClient } from './generated/client';
import { log } from './log';
import { shared } from './shared';

export { Prisma };
export type * as Row from './generated/client';

/** The client, or a transaction of it. */
export type Db = Prisma.TransactionClient;

/** Begins a statement that runs so often that parsing and planning it would cost more than running it. */
export const PREPARED = Prisma.raw('/* prepared */');

const statementNames = shared('statement-names', () => new Map<string, string>());

/** Each connection keeps a statement that has a name. */
export function statementNameOf(sql: string): string {
  const names = statementNames();
  const name = names.get(sql) ?? `envhub_${names.size}`;
  names.set(sql, name);
  return name;
}

function makePool(): pg.Pool {
  // The adapter reads timestamps as UTC whatever the server's own zone is.
  const options = '-c timezone=UTC -c jit=off -c random_page_cost=1.1';
  const made = new pg.Pool({
    connectionString: config().DATABASE_URL,
    max: 10,
    options,
    // Lets `readRows` send several statements at once.
    pipeline: true,
    connectionTimeoutMillis: 60_000,
    // A new connection has to sign in and prepare every statement again, which the next reader would wait for.
    idleTimeoutMillis: 120_000,
    allowExitOnIdle: true,
  });
  made.on('error', (error) => log().warn({ err: error }, 'An idle database connection failed'));
  // A connection in use tells its next query of a failure. Without a listener it would also end the process.
  made.on('connect', (connection) => connection.on('error', () => undefined));
  return made;
}

/** Made together: an adapter takes the pool of another of Next's bundles for settings, and connects to the default port. */
const connections = shared('db-connections', () => {
  // The empty name is no name.
  const nameOf = ({ sql }: { sql: string }): string => (sql.startsWith(PREPARED.sql) ? statementNameOf(sql) : '');
  const made = makePool();
  return { pool: made, adapter: new PrismaPg(made, { disposeExternalPool: true, statementNameGenerator: nameOf }) };
});

export function pool(): pg.Pool {
  return connections().pool;
}

// Next's bundles share the adapter and its pool but not the client, which would not recognise another's Prisma.sql.
let client: PrismaClient | undefined;

export function db(): PrismaClient {
  return (client ??= new PrismaClient({
    adapter: connections().adapter,
    transactionOptions: { maxWait: 60_000, timeout: 300_000 },
  }));
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'P2002';
}

export function isDeadlock(error: unknown): boolean {
  return error instanceof Error && 'code' in error && (error.code === 'P2034' || error.message.includes('40P01'));
}

const MANY_ROWS = 1000;

/**
 * Until it has counted a large batch of new rows, PostgreSQL plans joins over them as if they were a few, in quadratic
 * time. Autovacuum would get to it, but a minute after the first reader.
 */
export async function noteNewRows(count: number, tables: readonly Prisma.ModelName[]): Promise<void> {
  if (count < MANY_ROWS) return;
  const names = Prisma.raw(tables.map((table) => `"${table}"`).join(', '));
  await db().$executeRaw`ANALYZE (SKIP_LOCKED) ${names}`.catch((error: unknown) => {
    log().warn({ err: error }, 'New rows could not be counted');
  });
}
