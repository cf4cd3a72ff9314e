import { Braces, ChevronLeft, ChevronRight, Columns2, Download, EyeOff, X } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { taskHref } from '@/components/environment/links';
import { FlagButton } from '@/components/flags/flag-button';
import { KeepFresh } from '@/components/keep-fresh';
import { runCrumbs } from '@/components/runs/crumbs';
import { RolloutView } from '@/components/transcript/rollout-view';
import { TrialStrip } from '@/components/transcript/trial-strip';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { OriginBadge } from '@/components/ui/origin-badge';
import { Page, PageHeader } from '@/components/ui/page';
import type { ArtifactPreview } from '@/lib/core/api/artifacts';
import type { Flagged } from '@/lib/core/api/flags';
import { operationUrl } from '@/lib/core/api/operation';
import { exportTrajectory } from '@/lib/core/api/harbor';
import * as api from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { messagesOf } from '@/lib/core/transcript';
import { orNotFound, orRefusal, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { previewArtifacts } from '@/lib/services/artifacts/read';
import { getFlags } from '@/lib/services/flags/cases';
import { getRun } from '@/lib/services/runs/read';
import { getRollout, neighboursOf } from '@/lib/services/runs/rollouts';

export const metadata: Metadata = { title: 'Transcript' };

interface Side {
  rollout: api.Rollout;
  run: api.RunSummary;
  artifacts: ArtifactPreview[];
  flagged: Flagged;
}

async function loadSide(caller: Caller, id: string): Promise<Side> {
  const rollout = await orNotFound(getRollout(caller, id));
  const [run, artifacts, flagged] = await Promise.all([
    getRun(caller, rollout.runId),
    previewArtifacts(caller, rollout),
    getFlags(caller, id),
  ]);
  return { rollout, run, artifacts, flagged };
}

function TaskStep({ to, label, children }: { to: string | null; label: string; children: ReactNode }): ReactNode {
  return (
    <Button size="icon" aria-label={label} title={label} disabled={!to} asChild={!!to}>
      {to ? <Link href={`/rollouts/${to}`}>{children}</Link> : children}
    </Button>
  );
}

function Column({ side, anchor }: { side: Side; anchor: string }): ReactNode {
  const { rollout, run } = side;
  return (
    <div className="min-w-0 space-y-2">
      <p className="flex flex-wrap items-center gap-2">
        <Link href={`/rollouts/${rollout.id}`} className="min-w-0 font-medium wrap-anywhere hover:underline">
          <bdi>{run.model}</bdi>, trial {rollout.trial}
        </Link>
        <OriginBadge origin={run.origin} />
        <span className="text-muted min-w-0 text-xs wrap-anywhere">{run.environment}</span>
      </p>
      <RolloutView {...side} anchor={anchor} />
    </div>
  );
}

export default async function RolloutPage(props: {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const [{ id }, { beside }, caller] = await Promise.all([
    props.params,
    readQuery(props.searchParams),
    currentCaller(),
  ]);
  const sides = await orRefusal(
    Promise.all([loadSide(caller, id), beside ? loadSide(caller, beside) : null]),
    'hidden_split',
  );
  if (sides instanceof HubError) {
    return (
      <Page width="medium">
        <PageHeader title="Transcript" />
        <EmptyState icon={<EyeOff />} title="This transcript is withheld">
          {sides.message}
        </EmptyState>
      </Page>
    );
  }

  const [own, other] = sides;
  const { rollout, run } = own;
  const place = parseRef(run.environment);
  const { trials, previous, next } = await neighboursOf(caller, rollout);
  const opposite = trials.find(({ passed }) => rollout.passed !== null && passed === !rollout.passed);
  const unfinished = rollout.status !== 'scored' && rollout.status !== 'errored';

  return (
    <Page width={other ? 'wide' : 'medium'}>
      {unfinished && run.status === 'running' && <KeepFresh />}
      <PageHeader
        breadcrumbs={runCrumbs(run)}
        title={
          <Link href={taskHref(place, { id: rollout.taskId, split: run.split })} className="hover:underline">
            Task <bdi className="font-mono text-lg">{excerpt(rollout.taskId, 120)}</bdi>
          </Link>
        }
        badges={!other && <OriginBadge origin={run.origin} />}
        actions={
          <>
            {own.flagged.reviewable && <FlagButton id={rollout.id} messages={messagesOf(rollout.events).length} />}
            <Button asChild>
              <a href={operationUrl(api.getRollout, { id })}>
                <Braces /> JSON
              </a>
            </Button>
            {!rollout.transcriptExpiredAt && (
              <Button asChild>
                <a href={operationUrl(exportTrajectory, { id })} title="Download it in Harbor's trajectory format">
                  <Download /> ATIF
                </a>
              </Button>
            )}
            <TaskStep to={previous} label="Previous task">
              <ChevronLeft />
            </TaskStep>
            <TaskStep to={next} label="Next task">
              <ChevronRight />
            </TaskStep>
          </>
        }
      />
      {(trials.length > 1 || other) && (
        <div className="flex flex-wrap items-center justify-between gap-3">
          <TrialStrip trials={trials} current={id} />
          {(other ?? opposite) && (
            <Button asChild size="sm">
              <Link href={other ? `/rollouts/${id}` : `/rollouts/${id}?beside=${opposite?.id}`}>
                {other ? <X /> : <Columns2 />}
                {other ? 'Show one alone' : `Set beside a ${rollout.passed ? 'failure' : 'pass'}`}
              </Link>
            </Button>
          )}
        </div>
      )}
      {other ? (
        <div className="grid items-start gap-6 lg:grid-cols-2">
          <Column side={own} anchor="m" />
          <Column side={other} anchor="b" />
        </div>
      ) : (
        <RolloutView {...own} anchor="m" />
      )}
    </Page>
  );
}
