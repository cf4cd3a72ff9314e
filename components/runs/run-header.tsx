'use client';

import { Ban, ChartColumn, Ellipsis, GitCompare, Globe, Lock, Play, Repeat, RotateCw, Trophy } from 'lucide-react';
import type { ReactNode } from 'react';
import { cancelRun, updateRun, type RunSummary } from '@/lib/core/api/runs';
import { bandText } from '@/lib/core/band';
import { parseRef } from '@/lib/core/names';
import { SOURCE_VERBS } from '@/lib/core/version-text';
import { callApi } from '../api';
import { environmentHref } from '../environment/links';
import { ExportMenu } from '../export/export-menu';
import { DeleteUpload } from '../import/delete-upload';
import { boardHref } from '../leaderboard/links';
import { ExampleItems } from '../train/downloads';
import { Button } from '../ui/button';
import { DropdownItem, DropdownMenu } from '../ui/dropdown-menu';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { OriginBadge } from '../ui/origin-badge';
import { PageHeader } from '../ui/page';
import { PrivateBadge } from '../ui/private-badge';
import { hrefWith } from '../ui/query';
import { Time } from '../ui/time';
import { useAction } from '../use-action';
import { RestartDialog } from './restart-dialog';
import { runSize } from './run-labels';
import { StatusBadge } from './status-badge';

function MoreMenu({ run, onFlip }: { run: RunSummary; onFlip: () => void }): ReactNode {
  const { id, split, tasksVisible, visibility } = run;
  return (
    <DropdownMenu
      trigger={
        <Button size="icon" aria-label="More">
          <Ellipsis />
        </Button>
      }
    >
      {run.origin !== 'upload' && run.origin !== 'outside' && (
        <DropdownItem asChild>
          <Link href={hrefWith('/runs/new', { from: id })}>
            <Repeat /> Run again
          </Link>
        </DropdownItem>
      )}
      {tasksVisible && run.origin !== 'exploit' && (
        <DropdownItem asChild>
          <Link
            href={environmentHref(parseRef(run.environment), 'tasks', {
              run: id,
              split,
              band: run.adaptive && bandText(run.adaptive.band),
            })}
          >
            <ChartColumn /> Difficulty bands
          </Link>
        </DropdownItem>
      )}
      {run.manageable && !run.source && run.origin !== 'outside' && (
        <DropdownItem onSelect={onFlip}>
          {visibility === 'public' ? <Lock /> : <Globe />} Make {visibility === 'public' ? 'private' : 'public'}
        </DropdownItem>
      )}
    </DropdownMenu>
  );
}

export function RunHeader({ run }: { run: RunSummary }): ReactNode {
  const { id, status, rollouts } = run;
  const params = { id };
  const cancel = useAction(() => callApi(cancelRun, { params }));
  const flip = useAction(() =>
    callApi(updateRun, { params, body: { visibility: run.visibility === 'public' ? 'private' : 'public' } }),
  );
  const controls = run.manageable && (run.origin !== 'upload' || run.source?.kind === 'regraded');
  const error = cancel.error ?? flip.error;

  const actions = (
    <>
      {controls && (status === 'paused' || (status === 'cancelled' && run.origin !== 'outside')) && (
        <RestartDialog
          run={run}
          kind="resume"
          trigger={
            <Button variant="primary">
              <Play /> Resume
            </Button>
          }
        />
      )}
      {controls && rollouts.errored > 0 && (
        <RestartDialog
          run={run}
          kind="retry"
          trigger={
            <Button>
              <RotateCw /> Retry errors
            </Button>
          }
        />
      )}
      {controls && (status === 'running' || status === 'paused') && (
        <Button
          variant="danger"
          title={`Its results are kept, ${run.origin === 'outside' ? 'but it cannot' : 'and it can'} be resumed`}
          pending={cancel.pending}
          onClick={() => cancel.run()}
        >
          <Ban /> Cancel run
        </Button>
      )}
      <Button asChild>
        <Link href={boardHref(run.environment, run.split)}>
          <Trophy /> Leaderboard
        </Link>
      </Button>
      {run.tasksVisible && (
        <Button asChild>
          <Link href={hrefWith('/compare', { a: id })}>
            <GitCompare /> Compare
          </Link>
        </Button>
      )}
      {run.tasksVisible && (
        <ExportMenu of="run" id={id}>
          <ExampleItems run={run} />
        </ExportMenu>
      )}
      {run.origin === 'upload' && run.manageable && <DeleteUpload id={id} />}
      {(run.origin !== 'upload' || run.tasksVisible || (run.manageable && !run.source)) && (
        <MoreMenu run={run} onFlip={() => void flip.run()} />
      )}
    </>
  );

  return (
    <>
      <PageHeader
        breadcrumbs={[
          { href: '/runs', label: 'Runs' },
          { href: environmentHref(parseRef(run.environment)), label: run.environment },
        ]}
        title={<bdi className={run.origin === 'baseline' ? 'pr-0.5 italic' : undefined}>{run.model}</bdi>}
        badges={
          <>
            <OriginBadge origin={run.origin} />
            <span role="status" aria-label="Status" className="flex">
              <StatusBadge run={run} />
            </span>
            {run.visibility === 'private' && <PrivateBadge />}
          </>
        }
        description={
          <>
            {runSize(run)} of {run.selection !== 'all' && `a ${run.selection} of `}the split {run.split}.{' '}
            {run.source ? SOURCE_VERBS[run.source.kind] : run.origin === 'upload' ? 'Uploaded' : 'Started'}{' '}
            <Time value={run.createdAt} className="normal-nums" />
            {run.source ? ', and owned by' : ' by'}{' '}
            <Link href={hrefWith('/runs', { owner: run.owner })} className="link">
              {run.owner}
            </Link>
            .
          </>
        }
        actions={actions}
      />
      {error && <Notice tone="fail">{error}</Notice>}
    </>
  );
}
