'use client';

import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { getDashboard, type Dashboard } from '@/lib/core/api/dashboards';
import type { Reviewed } from '@/lib/core/api/reviewed';
import { getRun, type RunSummary } from '@/lib/core/api/runs';
import { callApi } from '../api';
import { DashboardView } from '../dashboard/dashboard-view';
import { PassCurves } from '../dashboard/pass-curves';
import { RunReview, type ReviewRights } from '../flags/run-review';
import { EmptyState } from '../ui/empty-state';
import { Notice } from '../ui/notice';
import { useUnpacked, type Packed } from '../ui/packed';
import { OnwardNotice, type Onward } from '../versions/onward-notice';
import { RunSourceNotices } from '../versions/run-source';
import { GridCard, type ServedGrid } from './grid/grid-card';
import { RunErrors } from './run-errors';
import { RunFigures } from './run-figures';
import { RunHeader } from './run-header';
import { RunNotices } from './run-notices';
import { RunSetup } from './run-setup';
import { useLive } from './use-live';

const RUN_REST_MS = 1000;
const DASHBOARD_REST_MS = 2000;
const BESIDE_SETUP = 'grid items-start gap-6 lg:grid-cols-[minmax(0,1fr)_18rem]';

export interface ServedDetail {
  dashboard: Dashboard;
  grid: ServedGrid;
}

/** Changes whenever the run's rollouts have, so that the heavier reads are made only then. */
function stampOf({ status, rollouts, running }: RunSummary): string {
  return [status, rollouts.total, rollouts.scored, rollouts.errored, running].join();
}

function Detail({
  run,
  servedRun,
  detail,
}: {
  run: RunSummary;
  servedRun: RunSummary;
  detail: ServedDetail;
}): ReactNode {
  const [stamp, servedStamp] = [stampOf(run), stampOf(servedRun)];
  const by = detail.dashboard.breakdown?.column;
  const { value: dashboard } = useLive({
    served: { value: detail.dashboard, stamp: servedStamp },
    key: detail.dashboard,
    stamp,
    outdated: (reading) => reading.stamp !== stamp,
    read: (signal) => callApi(getDashboard, { params: { id: run.id }, query: { by }, signal }),
    restMs: DASHBOARD_REST_MS,
  });
  return (
    <>
      <RunErrors run={run} groups={dashboard.errors} />
      <div className={BESIDE_SETUP}>
        <GridCard run={run} served={detail.grid} servedStamp={servedStamp} stamp={stamp} />
        <RunSetup run={run} />
      </div>
      <DashboardView run={run} dashboard={dashboard} />
    </>
  );
}

function TotalsOnly({ run }: { run: RunSummary }): ReactNode {
  return (
    <>
      <RunErrors run={run} groups={undefined} />
      <div className={BESIDE_SETUP}>
        <div className="min-w-0 space-y-6">
          <EmptyState icon={<EyeOff />} title={`The split ${run.split} is hidden`}>
            Only the environment&apos;s maintainers see its tasks and transcripts. Everyone else sees the totals.
          </EmptyState>
          {run.trials > 1 && <PassCurves curves={run} trials={run.trials} linked={false} />}
        </div>
        <RunSetup run={run} />
      </div>
    </>
  );
}

interface RunViewProps {
  served: RunSummary;
  onward: Onward;
  review: ReviewRights & { reviewed: Reviewed };
  /** Null where the split is hidden from the reader. */
  details: Packed<ServedDetail | null>;
}

export function RunView({ served, onward, review, details }: RunViewProps): ReactNode {
  const detail = useUnpacked(details);
  const { value: run, error } = useLive({
    served: { value: served, stamp: '' },
    key: served,
    stamp: '',
    // Workers let go of a stopped run's rollouts a moment after it stops.
    outdated: ({ value }) => value.status === 'running' || value.running > 0,
    read: (signal) => callApi(getRun, { params: { id: served.id }, signal }),
    restMs: RUN_REST_MS,
  });
  return (
    <>
      <RunHeader run={run} />
      {error && (
        <Notice tone="warning" title="These figures are not up to date">
          {error}
        </Notice>
      )}
      <RunNotices run={run} />
      <RunSourceNotices run={run} />
      <OnwardNotice environment={run.environment} {...onward} />
      <RunFigures run={run} />
      <RunReview {...review} run={run} servedStamp={stampOf(served)} stamp={stampOf(run)} />
      {detail ? <Detail run={run} servedRun={served} detail={detail} /> : <TotalsOnly run={run} />}
    </>
  );
}
