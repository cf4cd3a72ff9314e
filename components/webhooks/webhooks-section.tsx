import { Webhook as WebhookIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { WEBHOOK_EVENTS, type Webhook, type WebhookDelivery } from '@/lib/core/api/webhooks';
import { deliveryState, type DeliveryState } from '@/lib/core/webhook-text';
import { Badge, type BadgeTone } from '../ui/badge';
import { Card } from '../ui/card';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { Section } from '../ui/page';
import { Time } from '../ui/time';
import { NewWebhook } from './actions';

const STATES: Record<DeliveryState, { label: string; tone: BadgeTone }> = {
  delivered: { label: 'Delivered', tone: 'pass' },
  failed: { label: 'Failed', tone: 'fail' },
  retrying: { label: 'Retrying', tone: 'error' },
  sending: { label: 'Sending', tone: 'neutral' },
};

export function DeliveryBadge({ delivery }: { delivery: WebhookDelivery }): ReactNode {
  const { label, tone } = STATES[deliveryState(delivery)];
  return <Badge tone={tone}>{label}</Badge>;
}

export function WebhookFacts({ webhook: { events, createdAt, createdBy } }: { webhook: Webhook }): ReactNode {
  return (
    <p className="text-muted text-xs">
      {events.length === WEBHOOK_EVENTS.length ? 'All events' : events.join(', ')} · Added <Time value={createdAt} /> by{' '}
      <bdi>{createdBy}</bdi>
    </p>
  );
}

interface WebhooksSectionProps {
  owner: string;
  webhooks: Webhook[];
  /** Of this list. Each webhook's page is below it. */
  href: string;
}

export function WebhooksSection({ owner, webhooks, href }: WebhooksSectionProps): ReactNode {
  const description = (
    <>
      Called when a run of {owner} ends, or an audit of one of its environments.{' '}
      <Link href="/docs/webhooks" className="link">
        How webhooks work
      </Link>
    </>
  );
  return (
    <Section title="Webhooks" description={description} actions={<NewWebhook owner={owner} />}>
      {webhooks.length === 0 ? (
        <EmptyState icon={<WebhookIcon />} title="No webhooks yet">
          Add one to start the next job, or to tell your team, without polling.
        </EmptyState>
      ) : (
        <Card>
          <ul aria-label="Webhooks" className="divide-y">
            {webhooks.map((webhook) => (
              <li key={webhook.id} className="flex items-center gap-4 px-4 py-3">
                <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
                  <Link href={`${href}/${webhook.id}`} className="line-clamp-2 font-medium hover:underline">
                    {webhook.url}
                  </Link>
                  <WebhookFacts webhook={webhook} />
                </div>
                {webhook.active ? (
                  webhook.lastDelivery && <DeliveryBadge delivery={webhook.lastDelivery} />
                ) : (
                  <Badge tone="outline">Off</Badge>
                )}
              </li>
            ))}
          </ul>
        </Card>
      )}
    </Section>
  );
}
