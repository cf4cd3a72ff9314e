import { Boxes, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  environmentSortSchema,
  type EnvironmentList,
  type EnvironmentSort,
  type FacetName,
} from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { CatalogueBandFilter } from '../bands/catalogue-filter';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { SearchInput } from '../ui/filters';
import { Link } from '../ui/link';
import { pack } from '../ui/packed';
import { Pagination } from '../ui/pagination';
import { hrefWith, type QueryValues } from '../ui/query';
import { Catalogue } from './catalogue';
import { FacetFilters } from './facet-filters';
import { TagFilter } from './tags';

export const ENVIRONMENTS_PER_PAGE = 30;

export type BrowserQuery = Partial<Record<FacetName | 'q' | 'model' | 'band', string>> & { sort?: EnvironmentSort };

/** What a page's URL asks of the list. A sort that is not known is the default one. */
export function browserQuery({
  q,
  tag,
  harness,
  license,
  owner,
  sort,
}: Record<string, string | undefined>): BrowserQuery {
  return { q, tag, harness, license, owner, sort: environmentSortSchema.safeParse(sort).data };
}

interface BrowserProps {
  path: string;
  /** The part of the URL's query that belongs to the page, and is no filter. */
  kept?: QueryValues;
  query: BrowserQuery;
  /** Those that the list can be filtered by. */
  models?: string[];
  list: EnvironmentList;
  /** The list is of one owner. */
  owned?: boolean;
  /** Shown in place of a list that is empty with no filter. */
  empty: ReactNode;
}

/** A list of environments with its search, filters, order and paging. */
export function EnvironmentBrowser({
  path,
  kept = {},
  query,
  models = [],
  list,
  owned,
  empty,
}: BrowserProps): ReactNode {
  const { environments, total, facets, nextCursor } = list;
  const { sort: _sort, ...filters } = query;
  if (total === 0 && !Object.values(filters).some(Boolean)) return empty;
  return (
    <div className="space-y-3">
      <SearchInput label="Search environments" className="h-10" />
      <FacetFilters
        facets={pack(facets)}
        names={['tag', 'harness', 'license', ...(owned ? [] : ['owner' as const])]}
        query={query}
      />
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3 *:first:min-w-0 empty:hidden">
        <TagFilter tags={facets.tag} path={path} query={{ ...kept, ...query }} />
        <CatalogueBandFilter models={models} query={query} />
      </div>
      {environments.length > 0 ? (
        <>
          <Catalogue list={pack(environments)} />
          <Pagination nextCursor={nextCursor} summary={plural(total, 'environment')} />
        </>
      ) : (
        <EmptyState
          icon={<SearchX />}
          title="No environment matches"
          action={
            <Button asChild>
              <Link href={hrefWith(path, kept)}>Clear filters</Link>
            </Button>
          }
        >
          Search looks in names, descriptions, tags and READMEs. It forgives typos, but every word must be found.
          {query.model && ' A band needs runs of that model on the latest version, with several trials a task.'}
        </EmptyState>
      )}
    </div>
  );
}

export function NoEnvironments({ publishHref }: { publishHref: string | null }): ReactNode {
  const publish = publishHref && (
    <Button asChild variant="primary">
      <Link href={publishHref}>Publish an environment</Link>
    </Button>
  );
  return (
    <EmptyState icon={<Boxes />} title="No environments yet" action={publish}>
      {publish ? 'A spreadsheet of questions is enough for a first one.' : 'Public environments will be listed here.'}
    </EmptyState>
  );
}
