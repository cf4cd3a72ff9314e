import { Activity, Boxes, Cpu, History, KeyRound, LockKeyhole, Settings, Users, Webhook } from 'lucide-react';
import type { ReactNode } from 'react';
import { Sections } from '@/components/account/sections';
import { RoleBadge } from '@/components/teams/role-badge';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { hrefWith } from '@/components/ui/query';
import { plural } from '@/lib/core/format';
import { ownerPath } from '@/lib/core/owner-path';
import { currentCaller } from '@/lib/http/session';
import { loadTeam, type Right, type TeamProps } from './load';

const SECTIONS: { path: string; label: string; icon: ReactNode; needs?: Right }[] = [
  { path: '', label: 'Members', icon: <Users /> },
  { path: '/activity', label: 'Activity', icon: <History /> },
  { path: '/models', label: 'Models', icon: <Cpu />, needs: 'spend' },
  { path: '/secrets', label: 'Secrets', icon: <LockKeyhole />, needs: 'maintain' },
  { path: '/webhooks', label: 'Webhooks', icon: <Webhook />, needs: 'maintain' },
  { path: '/tokens', label: 'Tokens', icon: <KeyRound />, needs: 'own' },
  { path: '/settings', label: 'Usage and settings', icon: <Settings /> },
];

type Props = Pick<TeamProps, 'params'> & { children: ReactNode };

export default async function TeamLayout({ params, children }: Props): Promise<ReactNode> {
  // Each page sends a visitor to sign in itself, since only it knows where they should come back to.
  if ((await currentCaller()).kind !== 'user') return children;
  const { team, may } = await loadTeam((await params).team);
  const items = SECTIONS.filter(({ needs }) => !needs || may[needs]).map(({ path, label, icon }) => ({
    href: `/teams/${team.name}${path}`,
    label,
    icon,
  }));
  const actions = (
    <>
      <Button asChild>
        <Link href={ownerPath(team.name)}>
          <Boxes /> {plural(team.environments, 'environment')}
        </Link>
      </Button>
      <Button asChild>
        <Link href={hrefWith('/runs', { owner: team.name })}>
          <Activity /> Runs
        </Link>
      </Button>
    </>
  );
  return (
    <Sections
      title={team.name}
      description={team.description}
      breadcrumbs={[{ href: '/teams', label: 'Teams' }]}
      badges={team.role && <RoleBadge role={team.role} />}
      actions={actions}
      items={items}
    >
      {children}
    </Sections>
  );
}
