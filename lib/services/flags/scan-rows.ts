// What the web process and the worker both know of a scan's row.
import { z } from 'zod';
import { endpointSchema } from '@/lib/core/model';
import type { Db, Prisma, Row } from '@/lib/infra/db';
import { credentialsSchema } from '../runs/credentials';

export const readerSchema = z.object({
  endpoint: endpointSchema,
  credential: credentialsSchema.shape.judge.unwrap(),
  allowLoopback: z.boolean(),
});
export type Reader = z.infer<typeof readerSchema>;

export function scannedRollouts({
  runId,
  onlyPassed,
}: Pick<Row.Scan, 'runId' | 'onlyPassed'>): Prisma.RolloutWhereInput {
  return { runId, status: 'scored', eventCount: { gt: 0 }, ...(onlyPassed && { passed: true }) };
}

/** How many transcripts expiry has kept from a scan that reads `read`. Those that it read first are not among them. */
export async function countMissed(
  client: Db,
  scan: Pick<Row.Scan, 'runId' | 'onlyPassed'>,
  read: number,
): Promise<number> {
  const kept = scannedRollouts(scan);
  const expired = await client.rollout.count({ where: { ...kept, eventCount: 0, expiredAt: { not: null } } });
  if (expired === 0) return 0;
  return Math.max(0, Math.min(expired, expired + (await client.rollout.count({ where: kept })) - read));
}

/** The scan, for as long as it is still this job's. */
export function stillHeld({ id, number }: Pick<Row.Scan, 'id' | 'number'>): Prisma.ScanWhereInput {
  return { id, number, status: 'running' };
}
