import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { modelHref } from '@/components/leaderboard/links';
import { StandingsTable } from '@/components/leaderboard/standings-table';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { orFirstPage, orNotFound, readQuery, readSegments, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { readStandings } from '@/lib/services/leaderboards/models';

interface Props {
  params: Promise<{ name: string[] }>;
  searchParams: SearchParams;
}

/** The reverse of `modelHref`. */
async function modelOf(path: string, searchParams: SearchParams): Promise<string> {
  return path === '-' ? ((await readQuery(searchParams)).name ?? path) : path;
}

export async function generateMetadata({ params, searchParams }: Props): Promise<Metadata> {
  // Here, unlike in the page, the segments arrive decoded.
  return { title: await modelOf((await params).name.join('/'), searchParams) };
}

export default async function ModelPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { cursor } = await readQuery(searchParams);
  const query = { model: await modelOf(readSegments((await params).name), searchParams), cursor, limit: 50 };
  const { model, standings, nextCursor } = await orFirstPage(
    orNotFound(readStandings(await currentCaller(), query)),
    modelHref(query.model),
  );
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
