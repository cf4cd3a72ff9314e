import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { RestoreEnvironment, TakeDown } from '@/components/admin/takedown-actions';
import { VisibilityButton } from '@/components/environment/visibility-button';
import { SecretsSection } from '@/components/teams/secrets-section';
import { Card } from '@/components/ui/card';
import { Section } from '@/components/ui/page';
import { Setting } from '@/components/ui/setting';
import { listSecrets } from '@/lib/services/teams/secrets';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Settings' };

const SEEN_BY = {
  public: 'Anyone who reaches this hub can read, pull and run it. Hidden splits stay with its maintainers.',
  private: "Only its owner, the members if that is a team, and this hub's admins can see it and its runs.",
};

export default async function EnvironmentSettingsPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment } = await loadTab(props);
  if (!environment.maintainer || caller.kind !== 'user') notFound();
  const { owner, name, visibility, takedown, manifest, resultsOnly } = environment;
  const Takedown = takedown ? RestoreEnvironment : TakeDown;
  const { secrets } = await listSecrets(caller, { owner, environment: name });
  return (
    <div className="max-w-4xl space-y-8">
      <Section title="Access">
        <Card className="divide-y">
          <Setting
            title={visibility === 'public' ? 'Public' : 'Private'}
            action={<VisibilityButton owner={owner} name={name} visibility={visibility} />}
          >
            {SEEN_BY[visibility]}
          </Setting>
          {caller.admin && (
            <Setting
              title={takedown ? 'Taken down' : 'Takedown'}
              action={<Takedown environment={`${owner}/${name}`} />}
            >
              {takedown
                ? 'As an admin, you can restore it.'
                : 'As an admin, you can hide it from all but its owner, and stop its runs.'}
            </Setting>
          )}
        </Card>
      </Section>
      {!resultsOnly && (
        <SecretsSection owner={owner} secrets={secrets} environment={{ name, needs: manifest.secrets ?? [] }} />
      )}
    </div>
  );
}
