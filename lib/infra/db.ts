import { PrismaPg } from '@prisma/adapter-pg';
import { config } from './config';
import { Prisma, PrismaClient } from './generated/client';
import { log } from './log';
import { shared } from './shared';

export { Prisma };
export type * as Row from './generated/client';

/** The client, or a transaction of it. */
export type Db = Prisma.TransactionClient;

export const db: () => PrismaClient = shared('db', () => {
  const adapter = new PrismaPg(
    // The adapter reads timestamps as UTC whatever the server's own zone is.
    { connectionString: config().DATABASE_URL, max: 10, options: '-c timezone=UTC -c jit=off' },
    { onPoolError: (error) => log().warn({ err: error }, 'An idle database connection failed') },
  );
  return new PrismaClient({ adapter, transactionOptions: { maxWait: 30_000, timeout: 300_000 } });
});

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'P2002';
}
