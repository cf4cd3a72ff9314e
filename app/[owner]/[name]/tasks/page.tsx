import { EyeOff, SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { HiddenSplit } from '@/components/environment/hidden-split';
import { environmentHref } from '@/components/environment/links';
import { TaskTable } from '@/components/environment/task-table';
import { EmptyState } from '@/components/ui/empty-state';
import { SearchInput } from '@/components/ui/filters';
import { Notice } from '@/components/ui/notice';
import { Pagination } from '@/components/ui/pagination';
import { SegmentedLinks } from '@/components/ui/segmented';
import { formatCount, plural } from '@/lib/core/format';
import { orFirstPage } from '@/lib/http/page';
import { listTasks } from '@/lib/services/registry/tasks';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Tasks' };

const TASKS_PER_PAGE = 50;

export default async function TasksPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  const { q, cursor } = query;
  const split = environment.splits.find(({ name }) => name === (query.split ?? environment.defaultSplit)) ?? notFound();
  const page =
    split.hidden && !environment.maintainer
      ? null
      : await orFirstPage(
          listTasks(caller, ref, { split: split.name, q, cursor, limit: TASKS_PER_PAGE }),
          environmentHref(place, 'tasks', { split: query.split, q }),
        );
  const splits = environment.splits.map(({ name, hidden, tasks }) => ({
    href: environmentHref(place, 'tasks', { split: name, q }),
    current: name === split.name,
    label: (
      <>
        {hidden && <EyeOff role="img" aria-label="Hidden" />}
        {name} <span className="text-muted text-xs font-normal">{formatCount(tasks)}</span>
      </>
    ),
  }));
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center gap-3">
        <SegmentedLinks label="Split" items={splits} />
        {page && <SearchInput label="Search tasks" className="flex-1 basis-56" />}
      </div>
      {!page && <HiddenSplit split={split} />}
      {page && split.hidden && <Notice>This split is hidden. You see its tasks because you maintain it.</Notice>}
      {page?.tasks.length === 0 && (
        <EmptyState icon={<SearchX />} title="No task matches">
          Search looks for the exact text in the ids, prompts, answers and metadata of this split.
        </EmptyState>
      )}
      {page && page.tasks.length > 0 && (
        <>
          <TaskTable place={place} tasks={page.tasks} />
          <Pagination nextCursor={page.nextCursor} summary={plural(page.total, q ? 'matching task' : 'task')} />
        </>
      )}
    </div>
  );
}
