// A worker's part in webhooks. The outbox is polled, so deliveries need no queue and outlive the loss of one.
import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { KEEP_DELIVERIES_DAYS } from '@/lib/core/webhook-text';
import { db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { daysFromNow } from '../accounts/codes';
import { every } from '../work/chores';
import { claimDelivery, sendDelivery, type ClaimedDelivery } from './send';

const POLL_MS = 1000;
const FORGET_MS = 600_000;
const AT_ONCE = 32;
/** So that one owner's receivers, if they hang, hold up nobody else's. */
const AT_ONCE_FOR_OWNER = 4;

export async function forgetOldDeliveries(): Promise<void> {
  const createdAt = { lt: daysFromNow(-KEEP_DELIVERIES_DAYS) };
  await db().webhookDelivery.deleteMany({ where: { createdAt, status: { not: 'pending' } } });
}

/** Gives a function that stops it, and gives back the deliveries in hand. */
export function startCourier(): () => Promise<void> {
  const stopping = new AbortController();
  setMaxListeners(AT_ONCE, stopping.signal);
  const held = new Map<ClaimedDelivery, Promise<void>>();
  const inTurn = pLimit(1);
  const failed = (err: unknown): void =>
    log().warn({ err }, 'The database failed a webhook, which will be tried again');

  function busyOwners(): string[] {
    const owners = [...held.keys()].map(({ namespaceId }) => namespaceId);
    return owners.filter((owner) => owners.filter((other) => other === owner).length >= AT_ONCE_FOR_OWNER);
  }

  function fill(): Promise<void> {
    return inTurn(async () => {
      while (!stopping.signal.aborted && held.size < AT_ONCE) {
        const delivery = await claimDelivery(busyOwners());
        if (!delivery) return;
        const sending = sendDelivery(delivery, stopping.signal).catch(failed);
        held.set(delivery, sending);
        void sending.then(() => held.delete(delivery)).then(fill);
      }
    }).catch(failed);
  }

  const chores = [every(POLL_MS, 'webhooks', fill), every(FORGET_MS, 'tidying of webhooks', forgetOldDeliveries)];
  return async () => {
    stopping.abort();
    await Promise.all([...chores.map((end) => end()), fill()]);
    await Promise.all(held.values());
  };
}
