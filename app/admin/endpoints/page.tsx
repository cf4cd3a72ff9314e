import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { AddEndpointForm, RemoveEndpoint } from '@/components/models/endpoint-controls';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/page';
import { Time } from '@/components/ui/time';
import { PRESETS } from '@/lib/core/presets';
import { adminCaller } from '@/lib/http/session';
import { listEndpoints } from '@/lib/services/models/endpoints';

export const metadata: Metadata = { title: 'Verified endpoints' };

export default async function EndpointsPage(): Promise<ReactNode> {
  const { endpoints } = await listEndpoints(await adminCaller('/admin/endpoints'));
  const verified = new Set(endpoints.map(({ baseUrl }) => baseUrl));
  return (
    <Section
      title="Verified endpoints"
      description="You trust these to serve the models they name. Their runs are labelled as verified, and anyone may run a hidden split on them, which sends them its prompts."
    >
      {endpoints.length === 0 ? (
        <Notice title="No verified endpoints">
          Until you add one, every model run is labelled as from a custom endpoint.
        </Notice>
      ) : (
        <Card>
          <ul aria-label="Verified endpoints" className="divide-y">
            {endpoints.map(({ baseUrl, createdAt }) => (
              <li key={baseUrl} className="flex items-center gap-4 px-4 py-3">
                <div className="min-w-0 flex-1 space-y-0.5">
                  <p className="font-mono text-[13px] wrap-anywhere">{baseUrl}</p>
                  <p className="text-muted text-xs">
                    Verified <Time value={createdAt} />
                  </p>
                </div>
                <RemoveEndpoint baseUrl={baseUrl} />
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Card className="mt-6">
        <CardHeader
          title="Verify an endpoint"
          description="A provider may show a key's owner the prompts that were sent with it. Weigh that against your hidden splits."
        />
        <CardBody>
          <AddEndpointForm suggestions={PRESETS.filter(({ hosted, baseUrl }) => hosted && !verified.has(baseUrl))} />
        </CardBody>
      </Card>
    </Section>
  );
}
