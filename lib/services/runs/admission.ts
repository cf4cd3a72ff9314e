import type { Db } from '@/lib/infra/db';
import { requireStanding } from '../access';
import { requireQuota } from '../teams/quotas';

interface Work {
  environmentId: string;
  ownerId: string;
  rollouts: number;
}

/** In the transaction that starts or resumes a run. `holdOffWork` waits for its lock. */
export async function admitWork(tx: Db, { environmentId, ownerId, rollouts }: Work): Promise<void> {
  await requireQuota(tx, ownerId, { rollouts });
  const rows = await tx.$queryRaw<{ takenDownAt: Date | null; takedownReason: string | null }[]>`
    SELECT "takenDownAt", "takedownReason" FROM "Environment" WHERE id = ${environmentId} FOR KEY SHARE`;
  rows.forEach(requireStanding);
}

/** Before a change of who sees the environment, which then finds all the work that was admitted. */
export async function holdOffWork(tx: Db, environmentId: string): Promise<void> {
  await tx.$queryRaw`SELECT id FROM "Environment" WHERE id = ${environmentId} FOR UPDATE`;
}
