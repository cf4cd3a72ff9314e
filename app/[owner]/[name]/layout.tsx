import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EnvironmentHeader } from '@/components/environment/header';
import { Page } from '@/components/ui/page';
import { currentCaller } from '@/lib/http/session';
import { listVersions } from '@/lib/services/registry/versions';
import { loadEnvironment, type TabProps } from './load';

type Props = Pick<TabProps, 'params'> & { children: ReactNode };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const asked = await params;
  const { owner, name, description } = await loadEnvironment(asked.owner, asked.name, undefined);
  return { title: { default: `${owner}/${name}`, template: `%s · ${owner}/${name} · Envhub` }, description };
}

export default async function EnvironmentLayout({ params, children }: Props): Promise<ReactNode> {
  const asked = await params;
  const environment = await loadEnvironment(asked.owner, asked.name, undefined);
  const { owner, name, version, description, visibility, resultsOnly } = environment;
  const { versions } = await listVersions(await currentCaller(), { owner, name }, { limit: Infinity });
  return (
    <Page>
      <EnvironmentHeader
        environment={{ owner, name, version, description, visibility, resultsOnly }}
        versions={versions.map(({ version, digest, taskCount, latest, yanked, yankReason }) => ({
          version,
          digest,
          taskCount,
          latest,
          yanked,
          yankReason,
        }))}
      />
      {children}
    </Page>
  );
}
