// A call is made only once its worst-case cost is held against the run's budget, so no number of workers can overspend.
import { batched } from '@/lib/infra/batch';
import { db } from '@/lib/infra/db';
import { lockRun } from './dispatch';
import type { Claim } from './lease';

/** Sums of doubles drift, and a call that fits exactly should be let through. */
const SLACK_USD = 1e-9;

export type Reservation =
  | { kind: 'held' }
  /** Calls in flight hold the rest of the budget, and will probably give some back. */
  | { kind: 'wait' }
  | { kind: 'exhausted'; budgetUsd: number; spentUsd: number; unconfirmedUsd: number };

interface Ask {
  claim: Claim;
  usd: number;
}

const reserveInBatch = batched<Ask, Reservation>((runId, asks) =>
  db().$transaction(async (tx) => {
    await lockRun(tx, runId);
    const select = { budgetUsd: true, spentUsd: true, unconfirmedUsd: true };
    const run = await tx.run.findUniqueOrThrow({ where: { id: runId }, select });
    const others = await tx.rollout.aggregate({
      where: { runId, status: 'running', id: { notIn: asks.map(({ claim }) => claim.id) } },
      _sum: { reservedUsd: true },
    });

    const budgetUsd = run.budgetUsd ?? Infinity;
    const left = budgetUsd - run.spentUsd - run.unconfirmedUsd + SLACK_USD;
    let held = others._sum.reservedUsd ?? 0;
    const granted = new Set<Ask>();
    for (const ask of asks) {
      if (held + ask.usd > left) continue;
      held += ask.usd;
      granted.add(ask);
    }

    const holds = [...granted].map(({ claim, usd }) => ({ id: claim.id, attempt: claim.attempt, usd }));
    await tx.$executeRaw`
      UPDATE "Rollout" r SET "reservedUsd" = hold.usd
      FROM json_to_recordset(${JSON.stringify(holds)}::json) AS hold(id text, attempt int, usd float8)
      WHERE r."runId" = ${runId} AND r.status = 'running' AND r.id = hold.id AND r.attempt = hold.attempt`;

    return (ask: Ask): Reservation => {
      if (granted.has(ask)) return { kind: 'held' };
      return ask.usd <= left ? { kind: 'wait' } : { kind: 'exhausted', ...run, budgetUsd };
    };
  }),
);

/** The rollout's earlier calls must have been recorded, since this replaces its hold. Its next write lets go of it. */
export function reserve(claim: Claim, usd: number): Promise<Reservation> {
  return reserveInBatch(claim.runId, { claim, usd });
}
