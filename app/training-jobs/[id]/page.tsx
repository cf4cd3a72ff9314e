import type { Metadata } from 'next';
import { cache, type ReactNode } from 'react';
import { AddEvalForm, JobActions } from '@/components/curricula/actions';
import { JobCharts } from '@/components/curricula/charts';
import { EvalTable, JobTaskTable, SourceTable } from '@/components/curricula/tables';
import { environmentHref } from '@/components/environment/links';
import { Snippets, TrainSection } from '@/components/train/section';
import { jobSnippets } from '@/components/train/snippets';
import { Link } from '@/components/ui/link';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { PrivateBadge } from '@/components/ui/private-badge';
import { Stat, Stats } from '@/components/ui/stat';
import { Time } from '@/components/ui/time';
import { bandRange } from '@/lib/core/band-text';
import { sourceTitle, STANDING_LABELS, standingSchema, totalsOf } from '@/lib/core/curriculum';
import { HubError } from '@/lib/core/errors';
import { formatCount, formatPercent, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { hubUrl, orFirstPage, orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { readJob } from '@/lib/services/curricula/find';
import { listJobTasks, readProgress } from '@/lib/services/curricula/progress';

interface Props {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

const TASKS_PER_PAGE = 25;

const load = cache(async (id: string) => orNotFound(readJob(await currentCaller(), id)));

function ifHidden(error: unknown): HubError {
  if (error instanceof HubError && error.code === 'hidden_split') return error;
  throw error;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Training job ${(await load((await params).id)).name}` };
}

export default async function TrainingJobPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [job, query, caller] = await Promise.all([load((await params).id), readQuery(searchParams), currentCaller()]);
  const { id, sources, settings, manageable } = job;
  const number = Number(query.source);
  const listed = sources[number];
  const standing = standingSchema.safeParse(query.standing).data;
  const [progress, page] = await Promise.all([
    orNotFound(readProgress(caller, id)),
    listed?.split
      ? orFirstPage(
          listJobTasks(caller, id, { source: number, standing, cursor: query.cursor, limit: TASKS_PER_PAGE }),
          `/training-jobs/${id}`,
        ).catch(ifHidden)
      : null,
  ]);
  const { served, reported, usefulShare } = totalsOf(sources);
  const sum = (count: 'rollouts' | 'errored'): number =>
    progress.points.reduce((total, point) => total + point[count], 0);
  const crumbs = sources
    .slice(0, 1)
    .map(({ environment }) => ({ href: environmentHref(parseRef(environment), 'train'), label: environment }));
  return (
    <Page>
      <PageHeader
        title={job.name}
        breadcrumbs={crumbs}
        badges={job.visibility === 'private' && <PrivateBadge />}
        description={
          <>
            A training job of {job.owner}, last used <Time value={job.updatedAt} />. Its trainer reports the training
            rewards, and the hub does not check them.
          </>
        }
        actions={manageable && <JobActions id={id} visibility={job.visibility} afterwards={crumbs[0]?.href ?? '/'} />}
      />
      <Stats>
        <Stat label="Step" value={formatCount(job.step)} hint={`Seed ${settings.seed}`} />
        <Stat label="Groups reported" value={formatCount(reported)} hint={`Of ${formatCount(served)} served`} />
        <Stat label="Rollouts" value={formatCount(sum('rollouts'))} hint={`And ${plural(sum('errored'), 'error')}`} />
        <Stat label="Useful groups" value={formatPercent(usefulShare)} hint={`Band ${bandRange(settings.band)}`} />
      </Stats>
      {manageable && reported === 0 && (
        <TrainSection
          title="Connect your trainer"
          description="Draw a step's tasks, roll each out several times, and report the rewards. Charts then appear here."
          docs="curricula"
        >
          <Snippets of="the training loop" snippets={jobSnippets(await hubUrl(), id)} />
        </TrainSection>
      )}
      {progress.points.length + progress.evals.length > 0 && <JobCharts job={job} progress={progress} />}
      <Section title="Evals of checkpoints">
        {progress.evals.length > 0 ? (
          <EvalTable job={job} evals={progress.evals} />
        ) : (
          <p className="text-muted">
            None yet. Run a checkpoint on the held-out split, or upload its results, and{' '}
            <Link href="/docs/curricula#evals-of-checkpoints" className="link">
              tie that run to its step
            </Link>
            .
          </p>
        )}
        {manageable && sources.some(({ heldOut }) => heldOut) && <AddEvalForm id={id} step={job.step} />}
      </Section>
      <Section title="Sources">
        <SourceTable job={job} progress={progress} />
      </Section>
      {listed && page && (
        <div id="tasks">
          <Section title={`${standing ? STANDING_LABELS[standing] : 'Tasks'}: ${sourceTitle(listed)}`}>
            {page instanceof HubError ? (
              <p className="text-muted">{page.message}</p>
            ) : (
              <>
                <JobTaskTable source={listed} tasks={page.tasks} />
                <Pagination nextCursor={page.nextCursor} />
              </>
            )}
          </Section>
        </div>
      )}
    </Page>
  );
}
