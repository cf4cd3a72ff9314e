import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DeleteTeam, EditTeam } from '@/components/teams/team-actions';
import { UsageSection } from '@/components/teams/usage-section';
import { Card } from '@/components/ui/card';
import { Section } from '@/components/ui/page';
import { Setting } from '@/components/ui/setting';
import { getQuotas } from '@/lib/services/admin/quotas';
import { loadSection, type TeamProps } from '../load';

export const metadata: Metadata = { title: 'Team settings' };

export default async function TeamSettingsPage(props: TeamProps): Promise<ReactNode> {
  const { caller, team, may } = await loadSection(props, '/settings');
  return (
    <>
      <UsageSection {...await getQuotas(caller, team.name)} />
      {may.own && (
        <Section
          title="Settings"
          description="The name is part of every ref that the team publishes, so it cannot change."
        >
          <Card className="divide-y">
            <Setting title="Description" action={<EditTeam team={team.name} description={team.description} />}>
              {team.description || 'None yet.'}
            </Setting>
            <Setting title="Deletion" action={<DeleteTeam team={team.name} />}>
              A team can be deleted until it has published or run something.
            </Setting>
          </Card>
        </Section>
      )}
    </>
  );
}
