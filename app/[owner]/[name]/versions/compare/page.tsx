import { ArrowRight, GitCompare } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import { FileChanges, TaskChanges } from '@/components/versions/change-lists';
import { changedTasks, DiffSummary } from '@/components/versions/diff-summary';
import { ListPages } from '@/components/versions/list-pages';
import { ResultsSection } from '@/components/versions/results-section';
import { taskChangesQuerySchema, type ChangeKind, type VersionDiff } from '@/lib/core/api/versions';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { orFirstPage, orRefusal } from '@/lib/http/page';
import { listVersions } from '@/lib/services/registry/versions';
import { getVersionDiff, listFileChanges, listTaskChanges } from '@/lib/services/versions/diff';
import { getRegradePlan } from '@/lib/services/versions/overview';
import { forkOrigin } from '@/lib/services/versions/pair';
import { loadTab, type TabProps } from '../../load';

export const metadata: Metadata = { title: 'Compare versions' };

const FILES_PER_PAGE = 10;
const KINDS = { edited: 'Edited', added: 'Added', removed: 'Removed' } as const;

function Pickers({
  from,
  to,
  versions,
  origin,
}: {
  from: string;
  to: string;
  versions: string[];
  origin?: string;
}): ReactNode {
  const options = (values: (string | undefined)[]): { value: string; label: string }[] =>
    [...new Set(values)].flatMap((value) => (value ? { value, label: value } : []));
  return (
    <>
      <FilterSelect name="from" label="From" fallback={from} options={options([...versions, origin, from])} />
      <ArrowRight className="text-muted" />
      <FilterSelect name="to" label="To" fallback={to} options={options([...versions, to])} />
    </>
  );
}

function countOf({ splits }: VersionDiff, kind: ChangeKind): number {
  return splits.reduce((sum, { changes }) => sum + (changes?.[kind] ?? 0), 0);
}

export default async function CompareVersionsPage(props: TabProps): Promise<ReactNode> {
  const { caller, ref, query } = await loadTab(props);
  const base = `/${ref.owner}/${ref.name}/versions`;
  const path = `${base}/compare`;
  const pair = { from: query.from, to: query.to ?? ref.version };
  const diff = await orRefusal(getVersionDiff(caller, ref, pair), 'not_found', 'invalid_request', 'version_yanked');
  if (diff instanceof HubError) {
    const back = (
      <Button asChild>
        <Link href={base}>All versions</Link>
      </Button>
    );
    return (
      <EmptyState icon={<GitCompare />} title="Nothing to compare" action={back}>
        {diff.problems[0]?.message ?? diff.message}
      </EmptyState>
    );
  }

  const change = taskChangesQuerySchema.shape.change.safeParse(query.change).data;
  const [plan, tasks, files, { versions }, origin] = await orFirstPage(
    Promise.all([
      getRegradePlan(caller, ref, { ...pair, from: diff.from, cursor: query.runs }),
      listTaskChanges(caller, ref, { ...pair, change, cursor: query.tasks }),
      listFileChanges(caller, ref, { ...pair, cursor: query.files, limit: FILES_PER_PAGE }),
      listVersions(caller, ref, { limit: Infinity }),
      forkOrigin(caller, ref),
    ]),
    hrefWith(path, pair),
  );
  const own = `${ref.owner}/${ref.name}@`;
  const short = (full: string): string => (full.startsWith(own) ? full.slice(own.length) : full);
  const pages = (name: string, nextCursor: string | null): ReactNode => (
    <ListPages path={path} query={query} name={name} nextCursor={nextCursor} />
  );
  const filters = [
    undefined,
    ...(['edited', 'added', 'removed'] as const).filter((kind) => countOf(diff, kind) > 0),
  ].map((kind) => ({
    label: kind ? KINDS[kind] : 'All',
    count: kind && countOf(diff, kind),
    href: hrefWith(path, query, { change: kind, tasks: null }),
    current: kind === change,
  }));

  return (
    <div className="space-y-8">
      <Section
        title="Compare versions"
        description={`What changed from ${short(diff.from)} to ${short(diff.to)}.`}
        actions={
          <Pickers
            from={short(diff.from)}
            to={short(diff.to)}
            versions={versions.map(({ version }) => version)}
            origin={origin?.ref}
          />
        }
      >
        <DiffSummary diff={diff} />
      </Section>
      <ResultsSection plan={plan} pages={pages('runs', plan.nextCursor)} />
      {changedTasks(diff) > 0 && (
        <Section
          id="tasks"
          title="Tasks"
          description="Matched by id, so their order does not count."
          actions={(filters.length > 2 || change) && <SegmentedLinks label="Kind of change" items={filters} />}
        >
          {tasks.tasks.length > 0 ? (
            <TaskChanges from={diff.from} to={diff.to} tasks={tasks.tasks} />
          ) : (
            <Notice>No task fits this filter.</Notice>
          )}
          {pages('tasks', tasks.nextCursor)}
        </Section>
      )}
      {diff.files > 0 && (
        <Section id="files" title="Files">
          {diff.withheldFiles > 0 && (
            <Notice>Not shown: {plural(diff.withheldFiles, 'withheld file')} that only maintainers may read.</Notice>
          )}
          <FileChanges from={diff.from} to={diff.to} files={files.files} />
          {pages('files', files.nextCursor)}
        </Section>
      )}
    </div>
  );
}
