import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ModelForm } from '@/components/models/model-form';
import { SavedModelRow } from '@/components/models/saved-model-row';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/page';
import { signedInCaller } from '@/lib/http/session';
import { listModels } from '@/lib/services/models/saved';

export const metadata: Metadata = { title: 'Your models' };

export default async function ModelsPage(): Promise<ReactNode> {
  const { models } = await listModels(await signedInCaller('/settings/models'));
  return (
    <Section title="Models" description="The models that you can choose for a run. Only you can see or use them.">
      {models.length === 0 ? (
        <Notice title="No models yet">
          Add one below. With no key, you can{' '}
          <Link href="/docs/models#run-a-model-with-no-key" className="text-accent underline">
            serve a small model yourself
          </Link>
          .
        </Notice>
      ) : (
        <Card>
          <ul className="divide-y">
            {models.map((model) => (
              <SavedModelRow key={model.id} model={model} />
            ))}
          </ul>
        </Card>
      )}
      <Card className="mt-6">
        <CardHeader title="Add a model" />
        <CardBody>
          <ModelForm />
        </CardBody>
      </Card>
    </Section>
  );
}
