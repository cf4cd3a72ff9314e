import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, type Command } from 'commander';
import * as api from '@/lib/core/api/webhooks';
import { deliveryState, describeAttempt } from '@/lib/core/webhook-text';
import { call } from '../client';
import { integerOption } from '../options';
import { minute, print, remark, table } from '../output';
import { ownName } from './teams-owned';

const POLL_MS = 300;
const PATIENCE_MS = 30_000;
const EVENTS_HELP = `with commas between: ${api.WEBHOOK_EVENTS.join(', ')}`;

interface Options {
  owner?: string;
  events?: api.WebhookEvent[];
}

type Place = Record<'owner' | 'id', string>;

function eventsOption(text: string): api.WebhookEvent[] {
  const events = api.webhookEventSchema.array().safeParse(text.split(',').map((name) => name.trim())).data;
  if (!events) throw new InvalidArgumentError(`Name events ${EVENTS_HELP}.`);
  return events;
}

const ownerOf = async (options: Options): Promise<string> => options.owner ?? ownName();
const placeOf = async (id: string, options: Options): Promise<Place> => ({ owner: await ownerOf(options), id });

function describeWebhooks(webhooks: api.Webhook[]): string {
  if (webhooks.length === 0) return 'No webhooks. Add one with: envhub webhooks add URL';
  const rows = webhooks.map(({ id, url, events, active, lastDelivery }) => [
    id,
    url,
    events.length === api.WEBHOOK_EVENTS.length ? '(all)' : events.join(','),
    active ? 'on' : 'off',
    lastDelivery ? deliveryState(lastDelivery) : '',
  ]);
  return table(['ID', 'URL', 'EVENTS', 'STATE', 'LAST DELIVERY'], rows);
}

function describeDeliveries(deliveries: api.WebhookDelivery[]): string {
  const rows = deliveries.map((one) => [
    one.id,
    minute(one.createdAt),
    one.event,
    deliveryState(one),
    String(one.attempts),
    describeAttempt(one),
  ]);
  return table(['ID', 'WHEN (UTC)', 'EVENT', 'STATE', 'ATTEMPTS', 'RESULT'], rows);
}

function printSecret(command: Command, webhook: api.Webhook & { secret: string }): void {
  remark(command, `This is the signing secret of the webhook ${webhook.id}. It is shown only now.`);
  print(command, webhook, ({ secret }) => secret);
}

/** Waits for a worker's attempt, and exits with 1 unless it succeeded. */
async function printAttempt(command: Command, params: Place, queued: api.WebhookDelivery): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  let delivery = queued;
  while (deliveryState(delivery) === 'sending' && Date.now() < deadline) {
    await sleep(POLL_MS);
    delivery = await call(api.getWebhookDelivery, { params: { ...params, delivery: queued.id } });
  }
  print(command, delivery, describeAttempt);
  if (delivery.status !== 'delivered') process.exitCode = 1;
}

export function addWebhookCommands(program: Command): void {
  const group = program.command('webhooks').description('be told when runs and audits end');
  const add = (name: string, description: string): Command =>
    group
      .command(name, { isDefault: name === 'list' })
      .description(description)
      .option('--owner <team>', "a team's webhooks, instead of your own");
  const ofWebhook = (name: string, description: string): Command =>
    add(name, description).argument('<webhook>', 'its id');

  add('list', 'list webhooks').action(async (options: Options, command: Command) => {
    const reply = await call(api.listWebhooks, { params: { owner: await ownerOf(options) } });
    print(command, reply, ({ webhooks }) => describeWebhooks(webhooks));
  });

  add('add', 'add a webhook, and print its signing secret')
    .argument('<url>', 'where events are sent')
    .option('--events <names>', `${EVENTS_HELP} (default: all)`, eventsOption)
    .action(async (url: string, options: Options, command: Command) => {
      const params = { owner: await ownerOf(options) };
      printSecret(command, await call(api.createWebhook, { params, body: { url, events: options.events } }));
    });

  ofWebhook('edit', "change a webhook's address or events, or switch it off or on")
    .option('--url <url>', 'the new address')
    .option('--events <names>', EVENTS_HELP, eventsOption)
    .option('--active', 'switch it on')
    .option('--no-active', 'switch it off')
    .action(async (id: string, options: Options & { url?: string; active?: boolean }, command: Command) => {
      const body = { url: options.url, events: options.events, active: options.active };
      const webhook = await call(api.changeWebhook, { params: await placeOf(id, options), body });
      print(command, webhook, () => describeWebhooks([webhook]));
    });

  ofWebhook('secret', 'replace the signing secret, and print the new one').action(
    async (id: string, options: Options, command: Command) => {
      printSecret(command, await call(api.replaceWebhookSecret, { params: await placeOf(id, options) }));
    },
  );

  ofWebhook('delete', 'delete a webhook').action(async (id: string, options: Options, command: Command) => {
    print(command, await call(api.deleteWebhook, { params: await placeOf(id, options) }), () => `Deleted ${id}.`);
  });

  ofWebhook('ping', 'send a test event, and report the answer').action(
    async (id: string, options: Options, command: Command) => {
      const params = await placeOf(id, options);
      await printAttempt(command, params, await call(api.pingWebhook, { params }));
    },
  );

  ofWebhook('deliveries', 'list recent deliveries, newest first')
    .option('--limit <n>', 'how many to show (default: 100)', integerOption)
    .action(async (id: string, options: Options & { limit?: number }, command: Command) => {
      const params = await placeOf(id, options);
      const reply = await call(api.listWebhookDeliveries, { params, query: { limit: options.limit } });
      print(command, reply, ({ deliveries }) => describeDeliveries(deliveries));
    });

  ofWebhook('redeliver', 'send a delivery again, and report the answer')
    .argument('<delivery>', 'from "envhub webhooks deliveries"')
    .action(async (id: string, delivery: string, options: Options, command: Command) => {
      const params = await placeOf(id, options);
      await printAttempt(command, params, await call(api.redeliverWebhook, { params: { ...params, delivery } }));
    });
}
