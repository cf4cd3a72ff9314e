// A catch-all, since ids such as HumanEval/0 hold slashes, and people and proxies do not always encode them.
import { ChevronLeft, ChevronRight, EyeOff, Gamepad2, MessageSquarePlus } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { QuarantineButton } from '@/components/audits/actions';
import { TaskNotices } from '@/components/audits/task-marks';
import { ThreadList } from '@/components/community/thread-list';
import { HiddenSplit } from '@/components/environment/hidden-split';
import { environmentHref, taskHref } from '@/components/environment/links';
import { TaskTrials } from '@/components/environment/task-trials';
import { TaskPart, TaskView } from '@/components/environment/task-view';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card, CardHeader } from '@/components/ui/card';
import { Command, CopyButton } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Breadcrumbs, Section } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { formatCount } from '@/lib/core/format';
import { jsonText } from '@/lib/core/json';
import { shellWord } from '@/lib/core/shell-word';
import { excerpt } from '@/lib/core/text';
import { orNotFound, readQuery, readSegments } from '@/lib/http/page';
import { listThreads } from '@/lib/services/community/threads';
import { listTaskTrials } from '@/lib/services/community/trials';
import { getTask, listTasks } from '@/lib/services/registry/tasks';
import { loadTab, type TabProps } from '../../load';

type Props = TabProps<{ id: string[] }>;

const CHARACTERS = 100_000;
const THREADS_SHOWN = 10;

export async function generateMetadata({ params, searchParams }: Props): Promise<Metadata> {
  const id = (await readQuery(searchParams)).id ?? (await params).id.join('/');
  return { title: `Task ${excerpt(id, 80)}` };
}

function Step({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  return (
    <Button asChild={Boolean(href)} size="sm" disabled={href ? undefined : true}>
      {href ? <Link href={href}>{children}</Link> : children}
    </Button>
  );
}

export default async function TaskPage(props: Props): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  const splitNamed = (wanted: string | null) => environment.splits.find(({ name }) => name === wanted) ?? notFound();
  const asked = splitNamed(query.split ?? environment.defaultSplit);
  if (asked.hidden && !environment.maintainer) return <HiddenSplit split={asked} />;

  const id = query.id ?? readSegments((await props.params).id);
  const task = await orNotFound(getTask(caller, ref, { id, split: query.split }));
  const split = splitNamed(task.split);
  const positions = [task.position - 1, task.position + 1];
  const about = { task: task.id, split: split.name };
  const [{ tasks: neighbours }, { setups }, { threads, nextCursor: moreThreads }] = await Promise.all([
    listTasks(caller, ref, { split: split.name, positions }),
    listTaskTrials(caller, ref, { id: task.id, split: split.name }),
    listThreads(caller, ref, { ...about, state: 'all', limit: THREADS_SHOWN }),
  ]);
  const run = !environment.resultsOnly && !environment.yanked && !environment.takedown && (
    <Button asChild size="sm">
      <Link href={hrefWith('/runs/new', { env: environment.ref, split: split.name })}>Run a model</Link>
    </Button>
  );
  const [previous, next] = positions.map((wanted) => neighbours.find(({ position }) => position === wanted));
  const metadata = Object.entries(task.metadata);
  const splitOption = split.name === environment.defaultSplit ? '' : ` --split ${split.name}`;

  return (
    <div className="space-y-5">
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
        <div className="min-w-0 flex-1 basis-64">
          <Breadcrumbs
            items={[{ href: environmentHref(place, 'tasks', { split: split.name }), label: `Tasks in ${split.name}` }]}
          />
          <div className="flex items-center gap-1.5">
            <h2 className="min-w-0 font-mono text-base font-semibold wrap-anywhere">
              <bdi>{task.id}</bdi>
            </h2>
            <CopyButton text={task.id} label="Copy task id" />
            {split.hidden && (
              <Badge>
                <EyeOff /> Hidden
              </Badge>
            )}
          </div>
        </div>
        <div className="flex flex-wrap items-center gap-2">
          <span className="text-muted mr-1 text-xs tabular-nums">
            {formatCount(task.position + 1)} of {formatCount(split.tasks)}
          </span>
          {environment.maintainer && !task.quarantine && (
            <QuarantineButton environment={environment.ref} of={{ split: split.name, id: task.id }} />
          )}
          {run && !split.hidden && (
            <Step href={environmentHref(place, 'play', { task: task.id, split: split.name })}>
              <Gamepad2 /> Try it
            </Step>
          )}
          <Step href={previous && taskHref(place, previous)}>
            <ChevronLeft /> <span className="max-sm:sr-only">Previous</span>
          </Step>
          <Step href={next && taskHref(place, next)}>
            <span className="max-sm:sr-only">Next</span> <ChevronRight />
          </Step>
        </div>
      </div>
      <TaskNotices place={place} task={task} manages={environment.maintainer ? environment.ref : null} />
      <Card>
        <TaskView place={place} task={task} harness={environment.manifest.harness} limit={CHARACTERS} />
      </Card>
      <Section
        title="Trials"
        description={setups.length > 0 && 'Of every setup, on this version. Each opens its transcript.'}
      >
        {setups.length > 0 ? (
          <TaskTrials setups={setups} />
        ) : (
          <Notice action={run}>No run of this version has tried this task yet.</Notice>
        )}
      </Section>
      {metadata.length > 0 && (
        <Card>
          <CardHeader title="Metadata" description="The dataset's other columns. The model does not see them." />
          <dl className="divide-y font-mono text-[13px]">
            {metadata.map(([column, value]) => (
              <TaskPart key={column} label={<code>{column}</code>} text={jsonText(value)} limit={CHARACTERS} />
            ))}
          </dl>
        </Card>
      )}
      <Section
        title="Discussions"
        description={threads.length === 0 && 'Is the answer wrong, or the question unclear? Say so here.'}
        actions={
          <>
            {moreThreads && (
              <Button asChild size="sm" variant="ghost">
                <Link href={environmentHref(place, 'discussions', { ...about, state: 'all' })}>All its threads</Link>
              </Button>
            )}
            <Button asChild size="sm">
              <Link href={environmentHref(place, 'discussions/new', about)}>
                <MessageSquarePlus /> Discuss this task
              </Link>
            </Button>
          </>
        }
      >
        {threads.length > 0 && <ThreadList place={place} threads={threads} />}
      </Section>
      {!environment.resultsOnly && environment.tools.length === 0 && (
        <Section title="Score a reply" description="See what the scorers make of a reply of your own.">
          <Command>{`envhub score ${environment.ref}${splitOption} --task ${shellWord(task.id)} --reply 'your reply'`}</Command>
        </Section>
      )}
    </div>
  );
}
