import { expect, test } from 'vitest';
import { Prisma } from '@/lib/infra/db';
import { readRows } from '@/lib/infra/reads';
import { useDatabase } from '../support/database';

useDatabase({ ENVHUB_LOG_LEVEL: 'silent' });

const divided = async (by: number) =>
  (await readRows<{ n: number; pid: number }>(Prisma.sql`SELECT 720 / ${by}::int AS n, pg_backend_pid() AS pid`))[0]!;

test('reads that are made together share a connection, and each gets its own rows or its own error', async () => {
  const results = await Promise.allSettled([0, 2, 3, 0, 4].map(divided));
  expect(results.map((one) => (one.status === 'fulfilled' ? one.value.n : one.reason.message))).toEqual([
    'division by zero',
    360,
    240,
    'division by zero',
    180,
  ]);
  expect(new Set(results.flatMap((one) => (one.status === 'fulfilled' ? one.value.pid : []))).size).toBe(1);

  const many = Array.from({ length: 300 }, (_, index) => index + 1);
  expect((await Promise.all(many.map(divided))).map(({ n }) => n)).toEqual(many.map((by) => Math.floor(720 / by)));
});

test('a connection that ends fails the reads on it, and no later one', async () => {
  const end = readRows(Prisma.sql`SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(5)`);
  const results = await Promise.allSettled([end, divided(2)]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect((await divided(2)).n).toBe(360);
});
