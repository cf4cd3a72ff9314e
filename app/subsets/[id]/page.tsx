import { Download, Play } from 'lucide-react';
import type { Metadata } from 'next';
import { cache, type ReactNode } from 'react';
import { DeleteSubsetButton } from '@/components/bands/subset-actions';
import { environmentHref } from '@/components/environment/links';
import { taskLines } from '@/components/environment/task-line';
import { TaskTable } from '@/components/environment/task-table';
import { DatasetMenu } from '@/components/train/downloads';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Command } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { pack } from '@/components/ui/packed';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { PrivateBadge } from '@/components/ui/private-badge';
import { hrefWith } from '@/components/ui/query';
import { Fact, Facts } from '@/components/ui/stat';
import { Time } from '@/components/ui/time';
import { ALL_SETUPS, downloadSubsetTasks, type Subset } from '@/lib/core/api/bands';
import { operationUrl } from '@/lib/core/api/operation';
import { leftOutText } from '@/lib/core/audit-status';
import { bandText } from '@/lib/core/band';
import { bandTitle, POOLING_RULE, setupTitle, sourceTitle } from '@/lib/core/band-text';
import { formatPercent, formatTrials, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { orFirstPage, orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { filterTasks } from '@/lib/services/bands/tasks';
import { readSubset } from '@/lib/services/subsets/find';

interface Props {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

const TASKS_PER_PAGE = 50;

const load = cache(async (id: string) => orNotFound(readSubset(await currentCaller(), id)));

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Subset ${(await load((await params).id)).name}` };
}

function Origin({ subset }: { subset: Subset }): ReactNode {
  const { ref, split, band, source, trials, passRate, createdAt, owner } = subset;
  const choice = source.kind === 'run' ? { run: source.runs[0] } : { setup: source.setup?.setupHash ?? ALL_SETUPS };
  const { version, ...environment } = parseRef(ref);
  // Imported runs move on to each new version.
  const place = subset.resultsOnly ? environment : { ...environment, version };
  const today = environmentHref(place, 'tasks', { split, ...choice, band: bandText(band) });
  return (
    <Card>
      <CardHeader
        title="Where it came from"
        actions={
          <Link href={today} className="link text-xs">
            See this band today
          </Link>
        }
      />
      <CardBody>
        <Facts>
          <Fact label="Band">{bandTitle(band)}</Fact>
          <Fact label="Measured by">
            <bdi>{source.setup ? setupTitle(source.setup) : sourceTitle(source)}</bdi>
          </Fact>
          <Fact label={source.runs.length === 1 ? 'Run' : 'Runs'}>
            <span className="flex flex-wrap justify-end gap-x-3 gap-y-1.5">
              {source.runs.map((run) => (
                <Link key={run} href={`/runs/${run}`} className="link font-mono text-xs/5">
                  {run}
                </Link>
              ))}
            </span>
          </Fact>
          <Fact label="Scored trials a task">{formatTrials(trials)}</Fact>
          <Fact label="Pass rate when frozen">{formatPercent(passRate)}</Fact>
          <Fact label="Frozen">
            <Time value={createdAt} /> by {owner}
          </Fact>
        </Facts>
        {source.kind === 'pooled' && <p className="text-muted mt-3 text-xs">{POOLING_RULE}</p>}
      </CardBody>
    </Card>
  );
}

function Uses({ subset: { id, ref, resultsOnly } }: { subset: Subset }): ReactNode {
  const uses = [
    ['List its tasks', `envhub tasks ${ref} --subset ${id}`],
    ['Pull a folder with the harness, the scoring and only these tasks', `envhub subsets pull ${id}`],
    ['Run a model on it', `envhub eval ${ref} --subset ${id} --model NAME`],
  ] as const;
  return (
    <Card>
      <CardHeader
        title="Use it"
        description={resultsOnly && 'Its environment holds only results, so it cannot be run or pulled.'}
      />
      <CardBody className="space-y-3">
        {uses.slice(0, resultsOnly ? 1 : undefined).map(([purpose, command]) => (
          <div key={purpose} className="space-y-1">
            <p className="text-muted text-xs">{purpose}</p>
            <Command>{command}</Command>
          </div>
        ))}
      </CardBody>
    </Card>
  );
}

export default async function SubsetPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [subset, { cursor }] = await Promise.all([load((await params).id), readQuery(searchParams)]);
  const { id, ref, split, warnings } = subset;
  const place = parseRef(ref);
  const page = await orFirstPage(
    filterTasks(await currentCaller(), place, { subset: id, cursor, limit: TASKS_PER_PAGE }),
    `/subsets/${id}`,
  );
  const tasksHref = environmentHref(place, 'tasks', { split });
  return (
    <Page>
      <PageHeader
        title={subset.name}
        breadcrumbs={[
          { href: environmentHref(place), label: ref },
          { href: tasksHref, label: `Tasks in ${split}` },
        ]}
        badges={subset.visibility === 'private' && <PrivateBadge />}
        description={`A subset of ${plural(subset.tasks, 'task')}, chosen from ${plural(subset.measured, 'measured task')}. Later trials never change it.`}
        actions={
          <>
            {subset.manageable && <DeleteSubsetButton id={id} afterwards={tasksHref} />}
            <Button asChild>
              <a href={operationUrl(downloadSubsetTasks, { id })} download>
                <Download /> JSONL
              </a>
            </Button>
            <DatasetMenu environment={ref} subset={id} label="For training" />
            {!subset.resultsOnly && (
              <Button asChild variant="primary">
                <Link href={hrefWith('/runs/new', { env: ref, subset: id })}>
                  <Play /> Run this subset
                </Link>
              </Button>
            )}
          </>
        }
      />
      <div className="grid gap-4 md:grid-cols-2">
        <Origin subset={subset} />
        <Uses subset={subset} />
      </div>
      {subset.quarantined > 0 && (
        <Notice
          tone="warning"
          title={leftOutText(subset.quarantined)}
          action={
            <Link href={environmentHref(place, 'tasks', { split, mark: 'quarantined' })} className="link">
              See the quarantine
            </Link>
          }
        >
          Its list, its downloads and new runs of it hold the other {plural(subset.tasks - subset.quarantined, 'task')}.
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice title="When it was frozen">{warnings.map(({ message }) => message).join('\n')}</Notice>
      )}
      <Section title="Tasks">
        <TaskTable place={place} lines={pack(taskLines(page.tasks))} />
        <Pagination nextCursor={page.nextCursor} summary={plural(page.total, 'task')} />
      </Section>
    </Page>
  );
}
