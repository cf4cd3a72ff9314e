import { Sprout } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { JobTable } from '@/components/curricula/tables';
import { environmentHref } from '@/components/environment/links';
import { DatasetMenu } from '@/components/train/downloads';
import { RunExamples } from '@/components/train/run-examples';
import { Snippets, TrainSection } from '@/components/train/section';
import { commandOf, groupSnippets, liveSnippets, scoringSnippets } from '@/components/train/snippets';
import { Button } from '@/components/ui/button';
import { Command } from '@/components/ui/copy';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Pagination } from '@/components/ui/pagination';
import { SegmentedLinks } from '@/components/ui/segmented';
import { plural } from '@/lib/core/format';
import { formatRef } from '@/lib/core/names';
import { hubUrl, orFirstPage } from '@/lib/http/page';
import { listJobs } from '@/lib/services/curricula/find';
import { listRuns } from '@/lib/services/runs/read';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Train' };

const RUNS = { read: 30, shown: 5 };
const JOBS_PER_PAGE = 10;

export default async function TrainPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  const { manifest, resultsOnly, maintainer, defaultSplit } = environment;
  const splits = environment.splits.filter(({ hidden }) => !hidden || maintainer);
  const [split = splits[0]] = [query.split, 'train', defaultSplit].flatMap((name) =>
    splits.filter((one) => one.name === name),
  );
  if (resultsOnly || !split) {
    return (
      <EmptyState title="Nothing to train on">
        {resultsOnly ? 'This environment holds only imported results.' : 'It has no split whose tasks you may read.'}
      </EmptyState>
    );
  }
  const exact = formatRef(ref);
  const subject = { hub: await hubUrl(), ref, split: split.name, manifest };
  const runs = (await listRuns(caller, { environment: exact, limit: RUNS.read })).runs
    .filter((run) => run.tasksVisible && run.rollouts.passed > 0 && ['verified', 'custom'].includes(run.origin))
    .slice(0, RUNS.shown);
  const { jobs, nextCursor } = await orFirstPage(
    listJobs(caller, { environment: `${ref.owner}/${ref.name}`, cursor: query.cursor, limit: JOBS_PER_PAGE }),
    environmentHref(place, 'train'),
  );
  const source = manifest.dataset.generator && !query.split ? exact : `${exact},split=${split.name}`;
  const choices = splits.map(({ name }) => ({
    href: environmentHref(place, 'train', { split: name }),
    label: name,
    current: name === split.name,
  }));
  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="text-muted">
          Rewards come from the same scorers as runs. The snippets read an{' '}
          <Link href="/settings/tokens" className="link">
            API token
          </Link>{' '}
          from <code>ENVHUB_TOKEN</code>.
        </p>
        {splits.length > 1 && <SegmentedLinks label="Split" items={choices} />}
      </div>
      {(split.hidden || split.name === 'test') && (
        <Notice>A model that is trained on &ldquo;{split.name}&rdquo; can no longer be measured on it.</Notice>
      )}
      <TrainSection
        title="Training jobs"
        description="A job serves the tasks that your model sometimes solves, and charts its rewards and held-out evals."
        docs="curricula"
      >
        {jobs.length > 0 && <JobTable jobs={jobs} />}
        <Pagination nextCursor={nextCursor} />
        {split.hidden ? (
          <p className="text-muted">A job never serves a hidden split.</p>
        ) : (
          <Command>{commandOf(subject, `jobs create my-job ${source}`)}</Command>
        )}
      </TrainSection>
      {manifest.dataset.generator && (
        <TrainSection
          title="Generate tasks"
          description="An endless stream whose seeds no split has. Its ids work in scoring, groups and live episodes."
          docs="generators#the-stream"
        >
          <Command>{commandOf(subject, `generate ${exact} --count 1000 > train.jsonl`)}</Command>
        </TrainSection>
      )}
      <TrainSection
        title="Export tasks"
        description="Prompts with the system message, answers and ids. Quarantined tasks are left out."
        docs="training#export-tasks"
      >
        <DatasetMenu environment={exact} split={split.name} label={`${plural(split.tasks, 'task')} of ${split.name}`} />
        <Command>
          {commandOf(subject, `export tasks ${exact} --split ${split.name} --shape trl -o ${split.name}.parquet`)}
        </Command>
      </TrainSection>
      <TrainSection
        title="Score completions"
        description="Your trainer samples, and the hub gives a reward for each. An error is null, never 0."
        docs="training#score-completions"
      >
        <Snippets of="scoring" snippets={scoringSnippets(subject)} />
      </TrainSection>
      <TrainSection
        title="Roll out groups"
        description="The hub plays whole episodes against your endpoint, and returns transcripts, advantages and tokens."
        docs="training#roll-out-groups"
      >
        <Snippets of="groups" snippets={groupSnippets(subject)} />
      </TrainSection>
      {!split.hidden && (
        <TrainSection
          title="Live episodes"
          description="Short-lived URLs for stepping through episodes yourself, over OpenEnv, MCP or REST."
          docs="live"
        >
          <Snippets of="connections" snippets={liveSnippets(subject)} />
          <p className="text-muted">
            A pulled folder serves episodes and scoring with no hub, and gives the same rewards.
          </p>
          <Command>{commandOf(subject, `pull ${exact} ./${ref.name} && envhub serve ./${ref.name}`)}</Command>
        </TrainSection>
      )}
      {maintainer && (
        <TrainSection
          title="Grow"
          description="A model proposes harder or easier variants of tasks, and you accept those that hold up."
          docs="growing"
        >
          <Button asChild>
            <Link href={environmentHref(place, 'grow', { split: split.name })}>
              <Sprout /> Grow &ldquo;{split.name}&rdquo;
            </Link>
          </Button>
        </TrainSection>
      )}
      <TrainSection
        title="Export transcripts"
        description="From a run, for distillation or preference training. Confirmed hacks and quarantined tasks are left out."
        docs="training#export-transcripts"
      >
        <RunExamples runs={runs} />
        <Command>{commandOf(subject, `export sft ${runs[0]?.id ?? 'RUN'} -o sft.jsonl`)}</Command>
      </TrainSection>
    </div>
  );
}
