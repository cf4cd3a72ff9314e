import { EyeOff, Search } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { HitList } from '@/components/flags/hit-list';
import { runCrumbs } from '@/components/runs/crumbs';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect, SearchInput } from '@/components/ui/filters';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { MAX_SEARCH, placeSchema } from '@/lib/core/api/flags';
import { unsearchedText } from '@/lib/core/run-text';
import { orFirstPage, orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { reviewRights } from '@/lib/services/flags/scans';
import { searchTranscripts } from '@/lib/services/flags/search';
import { getRun } from '@/lib/services/runs/read';

export const metadata: Metadata = { title: 'Search transcripts' };

const PLACES = [
  { value: '', label: 'Everywhere' },
  { value: 'agent', label: "The agent's words" },
  { value: 'call', label: 'Tool calls' },
  { value: 'result', label: 'Tool results' },
  { value: 'prompt', label: 'Prompts' },
];

export default async function SearchPage(props: {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const [{ id }, query, caller] = await Promise.all([props.params, readQuery(props.searchParams), currentCaller()]);
  const run = await orNotFound(getRun(caller, id));
  const header = <PageHeader title="Search transcripts" breadcrumbs={runCrumbs(run)} />;
  if (!(await reviewRights(caller, id)).searches) {
    return (
      <Page width="medium">
        {header}
        <EmptyState icon={<EyeOff />} title="These transcripts are withheld">
          Only the environment&apos;s maintainers search them.
        </EmptyState>
      </Page>
    );
  }
  const q = query.q?.trim().slice(0, MAX_SEARCH);
  const asked = { in: placeSchema.safeParse(query.in).data, cursor: query.cursor?.slice(0, 100) };
  const found = q
    ? await orFirstPage(searchTranscripts(caller, id, { ...asked, q }), hrefWith(`/runs/${run.id}/search`, query, {}))
    : null;
  const nothing = found?.nextCursor
    ? 'Nothing so far'
    : query.cursor
      ? 'No more messages hold that'
      : 'No message holds that';
  return (
    <Page width="medium">
      {header}
      <div className="flex flex-wrap gap-2">
        <SearchInput label="Text to find" className="flex-1 basis-60" />
        <FilterSelect name="in" label="Where" options={PLACES} />
      </div>
      {found?.expired && <Notice tone="warning">{unsearchedText(found.expired)}</Notice>}
      {found?.hits.length ? (
        <HitList hits={found.hits} />
      ) : (
        <EmptyState icon={<Search />} title={found ? nothing : 'Search every message and tool call'}>
          {found?.nextCursor
            ? 'The run is large, and a page covers only a part of it. Next searches on.'
            : 'Text is found as it is written, in upper or lower case. There are no patterns or operators.'}
        </EmptyState>
      )}
      <Pagination nextCursor={found?.nextCursor ?? null} />
    </Page>
  );
}
