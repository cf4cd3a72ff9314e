import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { StandingsTable } from '@/components/leaderboard/standings-table';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { readStandings } from '@/lib/services/leaderboards/models';

interface Props {
  params: Promise<{ name: string[] }>;
  searchParams: SearchParams;
}

/** The reverse of `modelHref`. Next hands a page its segments still encoded. */
async function modelOf({ params, searchParams }: Props): Promise<string> {
  const path = (await params).name.join('/');
  const { name } = await readQuery(searchParams);
  if (path === '-' && name) return name;
  try {
    return decodeURIComponent(path);
  } catch {
    notFound();
  }
}

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: await modelOf(props) };
}

export default async function ModelPage(props: Props): Promise<ReactNode> {
  const { cursor } = await readQuery(props.searchParams);
  const query = { model: await modelOf(props), cursor, limit: 50 };
  const { model, standings, nextCursor } = await orNotFound(readStandings(await currentCaller(), query));
  return (
    <Page>
      <PageHeader
        breadcrumbs={[{ href: '/models', label: 'Models' }]}
        title={<bdi>{model}</bdi>}
        description="Each setup with this name, on each leaderboard. Only a verified endpoint vouches for which model answered."
      />
      <StandingsTable standings={standings} />
      <Pagination nextCursor={nextCursor} />
    </Page>
  );
}
