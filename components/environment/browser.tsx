import { Boxes, SearchX } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { EnvironmentSummary } from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { CatalogueBandFilter } from '../bands/catalogue-filter';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { SearchInput } from '../ui/filters';
import { Pagination } from '../ui/pagination';
import { Catalogue } from './catalogue';
import { TagFilter } from './tags';

export const ENVIRONMENTS_PER_PAGE = 30;

interface BrowserProps {
  path: string;
  query: Partial<Record<'q' | 'tag' | 'owner' | 'model' | 'band', string>>;
  /** Those that the list can be filtered by. */
  models?: string[];
  list: { environments: EnvironmentSummary[]; total: number; nextCursor: string | null };
  /** False where an empty list is someone else's to fill. */
  offerPublish: boolean;
}

/** A list of environments with its search, tag filter and paging. */
export function EnvironmentBrowser({ path, query, models = [], list, offerPublish }: BrowserProps): ReactNode {
  const { environments, total, nextCursor } = list;
  if (total === 0 && !query.q && !query.tag && !query.owner && !query.model) {
    const publish = (
      <Button asChild variant="primary">
        <Link href="/publish">Publish an environment</Link>
      </Button>
    );
    return (
      <EmptyState icon={<Boxes />} title="No environments yet" action={offerPublish && publish}>
        {offerPublish
          ? 'A dataset and a short manifest are enough for a first one.'
          : 'Public environments will be listed here.'}
      </EmptyState>
    );
  }
  return (
    <div className="space-y-4">
      <SearchInput label="Search environments" className="h-10" />
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3 *:first:min-w-0 empty:hidden">
        <TagFilter tags={environments.flatMap(({ tags }) => tags)} path={path} query={query} />
        <CatalogueBandFilter models={models} query={query} />
      </div>
      {environments.length > 0 ? (
        <>
          <Catalogue environments={environments} />
          <Pagination nextCursor={nextCursor} summary={plural(total, 'environment')} />
        </>
      ) : (
        <EmptyState
          icon={<SearchX />}
          title="No environment matches"
          action={
            <Button asChild>
              <Link href={path}>Clear filters</Link>
            </Button>
          }
        >
          Search looks in names, descriptions, tags and READMEs, and every word must be found.
          {query.model && ' A band needs runs of that model on the latest version, with several trials a task.'}
        </EmptyState>
      )}
    </div>
  );
}
