import { ChevronRight, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EnvironmentSummary } from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { Button } from '../../ui/button';
import { Card } from '../../ui/card';
import { EmptyState } from '../../ui/empty-state';
import { SearchInput } from '../../ui/filters';
import { Link } from '../../ui/link';
import { Pagination } from '../../ui/pagination';
import { hrefWith } from '../../ui/query';

interface EnvironmentPickerProps {
  environments: EnvironmentSummary[];
  nextCursor: string | null;
}

export function EnvironmentPicker({ environments, nextCursor }: EnvironmentPickerProps): ReactNode {
  const runnable = environments.filter(({ resultsOnly, yanked, takedown }) => !resultsOnly && !yanked && !takedown);
  return (
    <div className="space-y-3">
      <SearchInput label="Search environments" className="h-10" />
      {runnable.length === 0 ? (
        <EmptyState
          icon={<SearchX />}
          title="No environment here can be run"
          action={
            <Button asChild>
              <Link href="/publish">Publish one</Link>
            </Button>
          }
        />
      ) : (
        <Card>
          <ul className="divide-y">
            {runnable.map(({ ref, owner, name, description, taskCount }) => (
              <li key={ref}>
                <Link
                  href={hrefWith('/runs/new', { env: ref })}
                  className="hover:bg-subtle flex items-center gap-3 px-4 py-2.5 -outline-offset-2"
                >
                  <span className="min-w-0 flex-1">
                    <span className="block wrap-anywhere">
                      <span className="text-muted">{owner}/</span>
                      <span className="font-medium">{name}</span>
                    </span>
                    <span className="text-muted block truncate text-xs">{description}</span>
                  </span>
                  <span className="text-muted text-xs whitespace-nowrap">{plural(taskCount, 'task')}</span>
                  <ChevronRight className="text-muted" />
                </Link>
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Pagination nextCursor={nextCursor} />
    </div>
  );
}
