'use client';

import { Activity, SearchX, X } from 'lucide-react';
import Form from 'next/form';
import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { listRuns, runStatusSchema, type RunFilter, type RunSummary } from '@/lib/core/api/runs';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Input } from '../ui/input';
import { Link } from '../ui/link';
import { Pagination } from '../ui/pagination';
import { hrefWith } from '../ui/query';
import { SegmentedLinks } from '../ui/segmented';
import { RunTable } from './run-table';
import { STATUSES } from './status-badge';
import { useLive } from './use-live';

const REST_MS = 3000;

export interface RunListing {
  runs: RunSummary[];
  nextCursor: string | null;
  /** What was wrong with the filter. */
  refusal: string | null;
  filter: RunFilter & { limit: number };
}

interface RunListProps {
  listing: RunListing;
  /** On an environment's own tab. */
  oneEnvironment?: boolean;
  /** Who is signed in. */
  user: string | null;
  /** The button that starts a first run. */
  action?: ReactNode;
}

const FIELDS = [
  { name: 'environment', label: 'Environment', of: (run: RunSummary) => run.environment.replace(/@.*/, '') },
  { name: 'model', label: 'Model', of: (run: RunSummary) => run.model },
  { name: 'owner', label: 'Owner', of: (run: RunSummary) => run.owner },
];

export function RunList({ listing, oneEnvironment = false, user, action }: RunListProps): ReactNode {
  const path = usePathname();
  const query = Object.fromEntries(useSearchParams());
  const { runs, nextCursor } = useLive<Pick<RunListing, 'runs' | 'nextCursor'>>({
    served: { value: listing, stamp: '' },
    key: listing,
    stamp: '',
    outdated: ({ value }) => value.runs.some(({ status }) => status === 'running'),
    read: (signal) => callApi(listRuns, { query: listing.filter, signal }),
    restMs: REST_MS,
  }).value;

  const fields = FIELDS.slice(oneEnvironment ? 1 : 0);
  const filtered = ['status', 'setup', ...fields.map(({ name }) => name)].some((name) => query[name]);
  const unfiltered = hrefWith(path, { version: query.version });
  if (runs.length === 0 && !filtered && !listing.refusal) {
    return (
      <EmptyState icon={<Activity />} title="No runs yet" action={action}>
        A run tries an agent on an environment&apos;s tasks and keeps every transcript. A baseline needs no key.
      </EmptyState>
    );
  }

  const statuses = [undefined, ...runStatusSchema.options].map((status) => ({
    href: hrefWith(path, query, { status }),
    label: status ? STATUSES[status].label : 'All',
    current: status === listing.filter.status,
  }));
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-2">
        <SegmentedLinks label="Status" items={statuses} />
        {user && (
          <SegmentedLinks
            label="Whose"
            items={[
              { href: hrefWith(path, query, { owner: null }), label: 'Everyone', current: !query.owner },
              { href: hrefWith(path, query, { owner: user }), label: 'Mine', current: query.owner === user },
            ]}
          />
        )}
        {query.setup && (
          <Button asChild>
            <Link href={hrefWith(path, query, { setup: null })} title="Remove this filter">
              Setup <span className="font-mono text-xs">{query.setup.slice(0, 8)}</span> <X />
            </Link>
          </Button>
        )}
        <Form
          key={hrefWith('', query)}
          action={path}
          scroll={false}
          className="flex gap-2 max-lg:w-full max-sm:flex-wrap lg:ml-auto"
        >
          {fields.map(({ name, label, of }) => (
            <div key={name} className="min-w-0 flex-1 max-sm:basis-30 lg:w-40">
              <Input name={name} aria-label={label} placeholder={label} defaultValue={query[name]} list={`${name}s`} />
              <datalist id={`${name}s`}>
                {[...new Set(runs.map(of))].map((value) => (
                  <option key={value} value={value} />
                ))}
              </datalist>
            </div>
          ))}
          {['status', 'setup', 'version'].map(
            (name) => query[name] && <input key={name} type="hidden" name={name} value={query[name]} />,
          )}
          <Button type="submit">Filter</Button>
        </Form>
      </div>
      {runs.length > 0 ? (
        <RunTable runs={runs} named={!oneEnvironment} />
      ) : (
        <EmptyState
          icon={<SearchX />}
          title="No run matches"
          action={
            <Button asChild>
              <Link href={unfiltered}>Clear the filters</Link>
            </Button>
          }
        >
          {listing.refusal ?? 'Names are matched whole.'}
        </EmptyState>
      )}
      <Pagination nextCursor={nextCursor} />
    </div>
  );
}
