import { EyeOff, SearchX, Snowflake } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { PreparingNotice } from '@/components/environment/package-cards';
import { awaitsPreparing } from '@/lib/core/package';
import { DifficultyPanel } from '@/components/bands/difficulty-panel';
import { LabelTable } from '@/components/bands/label-table';
import { FreezeButton } from '@/components/bands/subset-actions';
import { SubsetTable } from '@/components/bands/subset-table';
import { HiddenSplit } from '@/components/environment/hidden-split';
import { environmentHref } from '@/components/environment/links';
import { taskLines } from '@/components/environment/task-line';
import { TaskTable } from '@/components/environment/task-table';
import { ExportMenu } from '@/components/export/export-menu';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect, SearchInput } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { pack } from '@/components/ui/packed';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import { ALL_SETUPS, type Bands, type DifficultySource, type SourceQuery } from '@/lib/core/api/bands';
import { taskMarkSchema, taskSortSchema, type Environment } from '@/lib/core/api/registry';
import { leftOutText } from '@/lib/core/audit-status';
import { bandRange, sourceTitle } from '@/lib/core/band-text';
import { plural } from '@/lib/core/format';
import { orFirstPage } from '@/lib/http/page';
import { filterTasks } from '@/lib/services/bands/tasks';
import { readSubsets } from '@/lib/services/subsets/find';
import { imageSummary } from '@/lib/services/images/status';
import { loadTab, type TabProps } from '../load';
import { loadBands } from './load';

export const metadata: Metadata = { title: 'Tasks' };

const TASKS_PER_PAGE = 50;
const SUBSETS_SHOWN = 5;
const SORTS = [
  { value: '', label: 'Dataset order' },
  { value: 'hardest', label: 'Hardest first' },
  { value: 'easiest', label: 'Easiest first' },
];

const MARKS = [
  { value: '', label: 'In any state' },
  { value: 'broken', label: 'Broken' },
  { value: 'flaky', label: 'Flaky' },
  { value: 'quarantined', label: 'Quarantined' },
];

function choiceOf({ kind, runs, setup }: DifficultySource): SourceQuery {
  return kind === 'run' ? { run: runs[0] } : { setup: setup?.setupHash ?? ALL_SETUPS };
}

function Unmeasured({
  environment: { ref, resultsOnly },
  split,
}: {
  environment: Environment;
  split: string;
}): ReactNode {
  const run = (
    <Button asChild size="sm">
      <Link href={hrefWith('/runs/new', { env: ref, split, trials: 8 })}>Run a model</Link>
    </Button>
  );
  return (
    <Notice title="No model has been measured on this split" action={!resultsOnly && run}>
      {resultsOnly ? 'Import a model’s results' : 'Run one with several trials a task'} to see how hard each task is,
      and which are worth training on.
    </Notice>
  );
}

interface FreezeProps {
  bands: Bands;
  source: DifficultySource;
  band: string;
  /** Where to come back to, for a reader who has to sign in first. */
  signInFrom: string | null;
}

function Freeze({ bands, source, band, signInFrom }: FreezeProps): ReactNode {
  if (signInFrom) {
    return (
      <Button asChild>
        <Link href={hrefWith('/signin', { callbackUrl: signInFrom })}>
          <Snowflake /> Sign in to freeze
        </Link>
      </Button>
    );
  }
  const summary = `All ${plural(bands.tasks.inBand, 'task')} in the band ${bandRange(bands.band)}, measured by ${sourceTitle(source)}.`;
  return (
    <FreezeButton
      environment={bands.ref}
      choice={{ split: bands.split, band, ...choiceOf(source) }}
      summary={summary}
    />
  );
}

export default async function TasksPage(props: TabProps): Promise<ReactNode> {
  const tab = await loadTab(props);
  const { caller, environment, ref, place, query } = tab;
  if (awaitsPreparing(environment.manifest)) return <PreparingNotice image={await imageSummary(caller, ref)} />;
  const { q, cursor } = query;
  const { bands, refusal } = await loadBands(tab);
  const name = bands?.split ?? query.split ?? environment.defaultSplit;
  const split = environment.splits.find((candidate) => candidate.name === name) ?? notFound();
  const splits = environment.splits.map(({ name, hidden, tasks }) => ({
    href: environmentHref(place, 'tasks', { split: name, q }),
    current: name === split.name,
    label: (
      <>
        {hidden && <EyeOff role="img" aria-label="Hidden" />}
        {name}
      </>
    ),
    count: tasks,
  }));
  if (split.hidden && !environment.maintainer) {
    return (
      <div className="space-y-4">
        <SegmentedLinks label="Split" items={splits} />
        <HiddenSplit split={split} />
      </div>
    );
  }

  const source = bands?.source;
  const label = bands?.labels?.column;
  const band = source ? query.band : undefined;
  const measured = source && { ...choiceOf(source), band, sort: taskSortSchema.safeParse(query.sort).data };
  const growable = source && environment.maintainer && !environment.resultsOnly;
  const growHref = growable
    ? environmentHref(place, 'grow', { split: split.name, band, ...choiceOf(source) })
    : undefined;
  const mark = taskMarkSchema.safeParse(query.mark).data;
  const filter = { split: split.name, ...measured, mark, q };
  const here = environmentHref(place, 'tasks', { ...query, cursor: null });
  const [page, { subsets, nextCursor: moreSubsets }] = await Promise.all([
    orFirstPage(filterTasks(caller, ref, { ...filter, cursor, limit: TASKS_PER_PAGE }), here),
    readSubsets(caller, ref, { split: split.name, limit: query.subsets ? 1000 : SUBSETS_SHOWN }),
  ]);
  return (
    <div className="space-y-4">
      {splits.length > 1 && <SegmentedLinks label="Split" items={splits} />}
      {split.hidden && <Notice>This split is hidden. You see its tasks because you maintain it.</Notice>}
      {refusal && (
        <Notice
          tone="fail"
          action={
            <Button asChild size="sm">
              <Link href={environmentHref(place, 'tasks', { split: split.name })}>Clear filters</Link>
            </Button>
          }
        >
          {refusal}
        </Notice>
      )}
      {bands && !source && <Unmeasured environment={environment} split={split.name} />}
      {bands && source && <DifficultyPanel bands={bands} source={source} banded={Boolean(band)} growHref={growHref} />}
      <div className="flex items-start gap-4 *:w-full empty:hidden max-xl:flex-col">
        {bands?.labels && <LabelTable labels={bands.labels} banded={Boolean(band)} />}
        {subsets.length > 0 && (
          <SubsetTable
            subsets={subsets}
            allHref={moreSubsets && environmentHref(place, 'tasks', { ...query, subsets: 'all' })}
          />
        )}
      </div>
      <div className="flex flex-wrap items-center gap-2">
        <SearchInput label="Search tasks" className="flex-1 basis-56" />
        <FilterSelect name="mark" label="State" options={MARKS} />
        {source && <FilterSelect name="sort" label="Sort" options={SORTS} />}
        <ExportMenu of="tasks" owner={ref.owner} name={ref.name} filter={{ version: ref.version, ...filter }} />
        {bands && source && band && bands.tasks.inBand > 0 && (
          <Freeze bands={bands} source={source} band={band} signInFrom={caller.kind === 'user' ? null : here} />
        )}
      </div>
      {page.quarantined && (
        <Notice
          action={
            <Link href={environmentHref(place, 'tasks', { split: split.name, mark: 'quarantined' })} className="link">
              See the quarantine
            </Link>
          }
        >
          {leftOutText(page.quarantined)}
        </Notice>
      )}
      {page.tasks.length === 0 && mark && !q ? (
        <EmptyState icon={<SearchX />} title={`No task ${band ? 'in this band ' : ''}is marked as ${mark}`}>
          The audit marks the broken and flaky tasks of its sample, and maintainers quarantine tasks on their pages.
        </EmptyState>
      ) : page.tasks.length === 0 ? (
        <EmptyState icon={<SearchX />} title={band && !q ? 'No task lies in this band' : 'No task matches'}>
          {band && !q
            ? 'Widen the band, choose another setup, or run more trials.'
            : `Search looks for the exact text in the ids, prompts, answers and metadata of this ${band ? 'band' : 'split'}.`}
        </EmptyState>
      ) : (
        <>
          <TaskTable
            place={place}
            lines={pack(taskLines(page.tasks, label))}
            measured={source ? { label } : undefined}
          />
          <Pagination
            nextCursor={page.nextCursor}
            summary={`${plural(page.total, q ? 'matching task' : 'task')}${band ? ' in the band' : ''}`}
          />
        </>
      )}
    </div>
  );
}
