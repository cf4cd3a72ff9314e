// A webhook's deliveries as its maintainers see and repeat them. Workers do the sending.
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type * as api from '@/lib/core/api/webhooks';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { KEEP_DELIVERIES_DAYS } from '@/lib/core/webhook-text';
import { db, type Row } from '@/lib/infra/db';
import { olderThan } from '../paging';
import { NEW_DELIVERY_ID } from './outbox';
import { describeDelivery, findWebhook, type WebhookPlace } from './webhooks';

const PINGS_A_MINUTE = 10;

export async function listDeliveries(
  caller: Caller,
  place: WebhookPlace,
  { cursor, limit }: QueryOf<typeof api.listWebhookDeliveries>,
): Promise<ReplyOf<typeof api.listWebhookDeliveries>> {
  const { id: webhookId } = await findWebhook(caller, place);
  const rows = await db().webhookDelivery.findMany({
    where: { webhookId, ...(cursor && olderThan(cursor)) },
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    take: limit + 1,
  });
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    deliveries: rows.slice(0, limit).map(describeDelivery),
    nextCursor: last ? `${last.createdAt.getTime()}-${last.id}` : null,
  };
}

function described(row: Row.WebhookDelivery | null | undefined): api.WebhookDelivery {
  if (row) return describeDelivery(row);
  throw new HubError('not_found', `The webhook has no such delivery. They are kept for ${KEEP_DELIVERIES_DAYS} days.`);
}

export async function getDelivery(caller: Caller, place: WebhookPlace, id: string): Promise<api.WebhookDelivery> {
  const { id: webhookId } = await findWebhook(caller, place);
  return described(await db().webhookDelivery.findFirst({ where: { id: excerpt(id, 80), webhookId } }));
}

async function findActive(caller: Caller, place: WebhookPlace): Promise<string> {
  const { id, active } = await findWebhook(caller, place);
  if (!active) throw new HubError('invalid_state', 'The webhook is off. Switch it on first.');
  return id;
}

export async function pingWebhook(caller: Caller, place: WebhookPlace): Promise<api.WebhookDelivery> {
  const webhookId = await findActive(caller, place);
  const [row] = await db().$queryRaw<Row.WebhookDelivery[]>`
    INSERT INTO "WebhookDelivery" (id, "webhookId", event, "dueAt")
    SELECT ${NEW_DELIVERY_ID}, id, 'ping', now() FROM "Webhook" WHERE id = ${webhookId} AND ${PINGS_A_MINUTE} > (
      SELECT count(*) FROM "WebhookDelivery"
      WHERE "webhookId" = ${webhookId} AND event = 'ping' AND "createdAt" > now() - interval '1 minute')
    FOR KEY SHARE RETURNING *`;
  if (row) return describeDelivery(row);
  throw new HubError('rate_limited', `A webhook can be pinged ${PINGS_A_MINUTE} times a minute.`).after(60);
}

export async function redeliver(caller: Caller, place: WebhookPlace, id: string): Promise<api.WebhookDelivery> {
  const webhookId = await findActive(caller, place);
  const [row] = await db().$queryRaw<Row.WebhookDelivery[]>`
    UPDATE "WebhookDelivery" SET status = 'pending', attempts = 0, "dueAt" = now(), error = NULL, "responseStatus" = NULL
    WHERE id = ${excerpt(id, 80)} AND "webhookId" = ${webhookId} RETURNING *`;
  return described(row);
}
