import { MessageSquarePlus, MessagesSquare, X } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ThreadList } from '@/components/community/thread-list';
import { environmentHref } from '@/components/environment/links';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Pagination } from '@/components/ui/pagination';
import { SegmentedLinks } from '@/components/ui/segmented';
import { threadStateSchema } from '@/lib/core/api/community';
import { excerpt } from '@/lib/core/text';
import { orFirstPage } from '@/lib/http/page';
import { listThreads } from '@/lib/services/community/threads';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Discussions' };

const THREADS_PER_PAGE = 30;
const STATE_NAMES = { open: 'Open', closed: 'Closed', all: 'All' };

export default async function DiscussionsPage(props: TabProps): Promise<ReactNode> {
  const { caller, ref, place, query } = await loadTab(props);
  const about = { task: query.task, split: query.split };
  const state = threadStateSchema.safeParse(query.state).data ?? 'open';
  const { threads, open, closed, nextCursor } = await orFirstPage(
    listThreads(caller, ref, { ...about, state, cursor: query.cursor, limit: THREADS_PER_PAGE }),
    environmentHref(place, 'discussions', { ...about, state }),
  );
  const counts = { open, closed, all: open + closed };
  const states = threadStateSchema.options.map((one) => ({
    href: environmentHref(place, 'discussions', { ...about, state: one === 'open' ? null : one }),
    current: one === state,
    label: STATE_NAMES[one],
    count: counts[one],
  }));
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center gap-2">
        <SegmentedLinks label="State" items={states} />
        {about.task && (
          <Button asChild variant="ghost" title="Show every thread">
            <Link href={environmentHref(place, 'discussions', { state: query.state })}>
              On task <bdi className="font-mono text-xs">{excerpt(about.task, 24)}</bdi> <X />
            </Link>
          </Button>
        )}
        <Button asChild className="ml-auto">
          <Link href={environmentHref(place, 'discussions/new', about)}>
            <MessageSquarePlus /> New thread
          </Link>
        </Button>
      </div>
      {threads.length > 0 ? (
        <ThreadList place={place} threads={threads} />
      ) : (
        <EmptyState icon={<MessagesSquare />} title={counts.all > 0 ? `No ${state} threads` : 'No threads yet'}>
          Ask a question or report a flaw with New thread. To discuss one task, start from its page.
        </EmptyState>
      )}
      <Pagination nextCursor={nextCursor} />
    </div>
  );
}
