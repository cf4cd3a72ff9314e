import { GitCompareArrows } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ChangedTasks } from '@/components/compare/changed-tasks';
import { ComparisonView } from '@/components/compare/comparison-view';
import { RunPicker } from '@/components/compare/run-picker';
import { ExportMenu } from '@/components/export/export-menu';
import { Command } from '@/components/ui/copy';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import type { Comparison } from '@/lib/core/api/comparisons';
import type { RunSummary } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatRef, parseRef } from '@/lib/core/names';
import { orFirstPage, orNotFound, orRefusal, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { compareRuns } from '@/lib/services/comparisons/compare';
import { getRun, listRuns } from '@/lib/services/runs/read';

export const metadata: Metadata = { title: 'Compare runs' };

const CHOICES = 50;
const TASKS_A_PAGE = 25;

/** Once one run is chosen, the others on offer are those of its environment. */
async function choices(caller: Caller, ids: (string | undefined)[]): Promise<RunSummary[]> {
  const chosen = await Promise.all(ids.flatMap((id) => (id ? [orNotFound(getRun(caller, id))] : [])));
  const environment = chosen[0] && formatRef({ ...parseRef(chosen[0].environment), version: undefined });
  const { runs } = await listRuns(caller, { environment, limit: CHOICES });
  return [...new Map([...runs, ...chosen].map((run) => [run.id, run])).values()];
}

function Tasks({ compared, only }: { compared: Comparison; only: string | undefined }): ReactNode {
  const { a, b, won, lost, changed } = compared;
  const filters = [
    { value: undefined, label: 'All', count: won + lost },
    { value: 'won', label: 'Won', count: won },
    { value: 'lost', label: 'Lost', count: lost },
  ].map(({ value, ...item }) => ({
    ...item,
    current: value === only,
    href: hrefWith('/compare', { a: a.id, b: b.id, only: value }),
  }));
  const hidden = !a.tasksVisible || !b.tasksVisible;
  return (
    <Section
      id="tasks"
      title="Tasks won and lost"
      description={changed.length > 0 && 'Passes out of scored trials. A task opens its two transcripts side by side.'}
      actions={
        !hidden && (
          <>
            <SegmentedLinks label="Tasks to show" items={filters} />
            <ExportMenu of="comparison" a={a.id} b={b.id} />
          </>
        )
      }
    >
      {changed.length > 0 ? (
        <ChangedTasks tasks={changed} />
      ) : (
        <Notice>{hidden ? 'The split is hidden, so only the totals are shown.' : 'There are none.'}</Notice>
      )}
      <Pagination nextCursor={compared.nextCursor} />
    </Section>
  );
}

export default async function ComparePage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const [{ a, b, cursor, ...query }, caller] = await Promise.all([readQuery(searchParams), currentCaller()]);
  const only = query.only === 'won' || query.only === 'lost' ? query.only : undefined;
  const runs = await choices(caller, [a, b]);
  const compared =
    a && b
      ? await orRefusal(
          orFirstPage(compareRuns(caller, { a, b, only, cursor, limit: TASKS_A_PAGE }), hrefWith('/compare', { a, b })),
          'not_comparable',
          'hidden_split',
        )
      : null;

  return (
    <Page>
      <PageHeader
        title="Compare runs"
        description="Two runs are compared task by task, on the tasks that both have scored."
      />
      <RunPicker runs={runs} a={a} b={b} />
      {compared === null && (
        <EmptyState icon={<GitCompareArrows />} title="Choose two runs">
          Pairing finds differences that two overlapping intervals would hide.
        </EmptyState>
      )}
      {compared instanceof HubError && (
        <Notice tone="warning" title="These runs cannot be compared">
          {compared.message}
        </Notice>
      )}
      {compared && !(compared instanceof HubError) && (
        <>
          <ComparisonView compared={compared} />
          <Tasks compared={compared} only={only} />
          <Section
            title="As a gate in CI"
            description="It exits with 1 if A is significantly worse than B, or if either run is incomplete."
          >
            <Command>{`envhub compare ${compared.a.id} ${compared.b.id} --fail-if-worse`}</Command>
          </Section>
        </>
      )}
    </Page>
  );
}
