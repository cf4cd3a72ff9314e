import { Cpu, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SavedModel } from '@/lib/core/api/models';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { Section } from '../ui/page';
import { ModelDialog } from './model-dialog';
import { SavedModelRow } from './saved-model-row';

export function ModelsSection({ models, team }: { models: SavedModel[]; team?: string }): ReactNode {
  const description = team
    ? "Maintainers can choose these for the team's runs. Nobody can read a key back."
    : 'The models that you can choose for a run. Only you can see or use them.';
  const add = (
    <ModelDialog
      owner={team}
      trigger={
        <Button variant="primary">
          <Plus /> Add a model
        </Button>
      }
    />
  );
  return (
    <Section title="Models" description={description} actions={add}>
      {models.length === 0 ? (
        <EmptyState icon={<Cpu />} title="No models yet">
          Add an endpoint and its key. With no key, you can{' '}
          <Link href="/docs/models#run-a-model-with-no-key" className="link">
            serve a small model yourself
          </Link>
          .
        </EmptyState>
      ) : (
        <Card>
          <ul aria-label="Models" className="divide-y">
            {models.map((model) => (
              <SavedModelRow key={model.id} model={model} />
            ))}
          </ul>
        </Card>
      )}
    </Section>
  );
}
