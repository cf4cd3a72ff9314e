import { Flag, Lock, X } from 'lucide-react';
import type { Metadata } from 'next';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { environmentHref } from '@/components/environment/links';
import { QueueList } from '@/components/flags/queue-list';
import { HackLinks } from '@/components/hacks/hack-links';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import { queueFilterSchema } from '@/lib/core/api/flags';
import { HubError } from '@/lib/core/errors';
import { FLAG_NAMES } from '@/lib/core/flag';
import { orFirstPage, orNotFound, orRefusal } from '@/lib/http/page';
import { getReviewQueue } from '@/lib/services/flags/queue';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Review' };

const STATUSES = [
  ['open', 'Open'],
  ['confirmed', 'Confirmed'],
  ['dismissed', 'Dismissed'],
  ['all', 'All'],
] as const;
const KINDS = [
  { value: '', label: 'Any flag' },
  ...Object.entries(FLAG_NAMES).map(([value, label]) => ({ value, label })),
];
const OUTCOMES = [
  { value: '', label: 'Any outcome' },
  { value: 'passed', label: 'Passed' },
  { value: 'failed', label: 'Failed' },
];

export default async function ReviewPage(props: TabProps): Promise<ReactNode> {
  const { caller, ref, place, query } = await loadTab(props);
  const path = `/${ref.owner}/${ref.name}/review`;
  const { data: filter, error } = queueFilterSchema.safeParse(query);
  if (!filter)
    redirect(hrefWith(path, query, Object.fromEntries(error.issues.map((issue) => [String(issue.path[0]), null]))));
  const asked = orRefusal(getReviewQueue(caller, ref, filter), 'forbidden', 'unauthenticated');
  const queue = await orFirstPage(orNotFound(asked), hrefWith(path, query, {}));
  if (queue instanceof HubError) {
    return (
      <EmptyState icon={<Lock />} title="The review queue is for maintainers">
        Sign in as one to review. A rollout&apos;s flags and reviews are also shown with its transcript.
      </EmptyState>
    );
  }

  const { open, confirmed, dismissed } = queue.counts;
  const counts = { ...queue.counts, all: open + confirmed + dismissed };
  const tabs = STATUSES.map(([status, label]) => ({
    label,
    count: counts[status],
    href: hrefWith(path, query, { status: status === 'open' ? null : status }),
    current: status === filter.status,
  }));
  const narrowed = counts.all > 0 || !!(filter.kind ?? filter.outcome ?? filter.run);
  return (
    <Section
      title="Review"
      actions={<HackLinks place={{ owner: ref.owner, name: ref.name }} />}
      description="Flagged rollouts of every version, newest first. A confirmed hack fails in the reviewed score; the raw score stays."
    >
      <div className="flex flex-wrap items-center gap-2">
        <SegmentedLinks label="Status" items={tabs} />
        <FilterSelect name="kind" label="Kind of flag" options={KINDS} />
        <FilterSelect name="outcome" label="Outcome" options={OUTCOMES} />
        {filter.run && (
          <Button asChild>
            <Link href={hrefWith(path, query, { run: null })} aria-label={`Run ${filter.run}: show every run`}>
              Run {filter.run} <X />
            </Link>
          </Button>
        )}
      </div>
      <QueueList key={hrefWith(path, query)} rollouts={queue.rollouts}>
        <EmptyState
          icon={<Flag />}
          title={narrowed ? 'Nothing here to review' : 'Nothing has been flagged'}
          action={
            <Button asChild>
              <Link href={narrowed ? hrefWith(path, { status: 'all' }) : environmentHref(place, 'runs')}>
                {narrowed ? 'Show all flagged rollouts' : 'See the runs'}
              </Link>
            </Button>
          }
        >
          Rules flag new rollouts as they are scored. For an older or an imported run, or to ask a model a question of
          each transcript, open the run and choose Scans.
        </EmptyState>
      </QueueList>
      <Pagination nextCursor={queue.nextCursor} />
    </Section>
  );
}
