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

const pool = shared('db-pool', () => {
  // Prisma's adapter reads timestamps as UTC whatever the server's own zone is.
  const options = '-c timezone=UTC -c jit=off -c random_page_cost=1.1';
  return new pg.Pool({ connectionString: config().DATABASE_URL, max: 10, options, connectionTimeoutMillis: 60_000 }).on(
    'error',
    (error) => log().warn({ err: error }, 'An idle database connection failed'),
  );
});

// Only the pool is shared between Next's bundles: a client does not recognise another bundle's Prisma.sql.
let client: PrismaClient | undefined;

export function db(): PrismaClient {
  return (client ??= new PrismaClient({
    adapter: new PrismaPg(pool(), { disposeExternalPool: true }),
    transactionOptions: { maxWait: 60_000, timeout: 300_000 },
  }));
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'P2002';
}
