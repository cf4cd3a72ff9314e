import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Webhook, WebhookDelivery } from '@/lib/core/api/webhooks';
import { plural } from '@/lib/core/format';
import { deliveryState, describeAttempt, KEEP_DELIVERIES_DAYS } from '@/lib/core/webhook-text';
import { KeepFresh } from '../keep-fresh';
import { Card } from '../ui/card';
import { EmptyState } from '../ui/empty-state';
import { Notice } from '../ui/notice';
import { Breadcrumbs, Section } from '../ui/page';
import { Pagination } from '../ui/pagination';
import { Summary } from '../ui/summary';
import { Time } from '../ui/time';
import { SendButton, WebhookActions } from './actions';
import { DeliveryBadge, WebhookFacts } from './webhooks-section';

function DeliveryRow({ webhook, delivery }: { webhook: Webhook; delivery: WebhookDelivery }): ReactNode {
  const { id, event, attempts, body, createdAt, nextAttemptAt } = delivery;
  const line = (
    <span className="min-w-0 space-y-1 wrap-anywhere">
      <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <code className="text-fg text-[13px] font-medium">{event}</code>
        <DeliveryBadge delivery={delivery} />
        <code className="text-muted text-xs max-sm:hidden">{id}</code>
      </span>
      <span className="text-muted block text-xs">
        <Time value={createdAt} /> · {attempts > 1 && `${plural(attempts, 'attempt')} · `}
        {describeAttempt(delivery)}
        {nextAttemptAt && deliveryState(delivery) === 'retrying' && (
          <>
            {' '}
            Next attempt <Time upcoming value={nextAttemptAt} />.
          </>
        )}
      </span>
    </span>
  );
  return (
    <li className="flex items-start gap-4 px-4 py-2.5">
      {body ? (
        <details className="min-w-0 flex-1">
          <Summary className="w-auto items-start gap-2 [&>svg]:mt-0.75">{line}</Summary>
          <pre className="bg-subtle mt-2 rounded-md border p-3 text-xs wrap-anywhere whitespace-pre-wrap">
            {JSON.stringify(JSON.parse(body), null, 2)}
          </pre>
        </details>
      ) : (
        <div className="flex min-w-0 flex-1 pl-5.5">{line}</div>
      )}
      <div className="max-w-2/5 pt-1.5">
        <SendButton webhook={webhook} delivery={id} />
      </div>
    </li>
  );
}

interface DeliveriesSectionProps {
  webhook: Webhook;
  deliveries: WebhookDelivery[];
  nextCursor: string | null;
  listHref: string;
}

export function DeliveriesSection({ webhook, deliveries, nextCursor, listHref }: DeliveriesSectionProps): ReactNode {
  return (
    <>
      <div className="space-y-2">
        <Breadcrumbs items={[{ href: listHref, label: 'Webhooks' }]} />
        <Card className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
          <div className="min-w-0 flex-1 basis-64 space-y-1 wrap-anywhere">
            <h2 className="font-semibold">{webhook.url}</h2>
            <WebhookFacts webhook={webhook} />
          </div>
          <div className="flex flex-wrap gap-2">
            <WebhookActions webhook={webhook} listHref={listHref} />
          </div>
        </Card>
        {!webhook.active && <Notice tone="warning">This webhook is off. Edit it to switch it on.</Notice>}
      </div>
      <Section
        title="Deliveries"
        description={`Those of the last ${KEEP_DELIVERIES_DAYS} days.`}
        actions={<SendButton webhook={webhook} />}
      >
        {deliveries.some(({ status }) => status === 'pending') && <KeepFresh />}
        {deliveries.length === 0 ? (
          <EmptyState icon={<Send />} title="Nothing sent yet">
            Send a ping to try your receiver.
          </EmptyState>
        ) : (
          <Card>
            <ul aria-label="Deliveries" className="divide-y">
              {deliveries.map((delivery) => (
                <DeliveryRow key={delivery.id} webhook={webhook} delivery={delivery} />
              ))}
            </ul>
          </Card>
        )}
        <Pagination nextCursor={nextCursor} />
      </Section>
    </>
  );
}
