'use client';

import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import type { GridFilter } from '@/lib/core/api/dashboards';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatScore } from '@/lib/core/dashboard-text';
import { formatCount, formatInterval, formatPercent, formatUsd } from '@/lib/core/format';
import { Card } from '../ui/card';
import { IntervalBar } from '../ui/interval-bar';
import { OutcomeIcon, type OutcomeKind } from '../ui/outcome';
import { Stat, Stats } from '../ui/stat';
import { Tooltip } from '../ui/tooltip';
import { GridLink } from './links';
import { RunProgress } from './run-progress';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

function Term({ meaning, children }: { meaning: string; children: ReactNode }): ReactNode {
  return (
    <Tooltip content={meaning}>
      <span className="decoration-line-strong underline decoration-dotted underline-offset-2">{children}</span>
    </Tooltip>
  );
}

function points(error: number): string {
  return `±${error > 0 && error < 0.001 ? (100 * error).toPrecision(1) : (100 * error).toFixed(1)}`;
}

/** An error of zero says only that the tasks agreed, so it is never printed as a margin. */
function Uncertainty({ run }: { run: RunSummary }): ReactNode {
  const { standardError, rerunError } = run;
  const rerun =
    rerunError === null ? 'needs 2 trials a task' : rerunError === 0 ? 'none seen' : `${points(rerunError)} points`;
  return (
    <>
      <span className="block">
        {standardError ? 'Over tasks' : standardError === null ? 'Needs two tasks' : 'No spread between tasks'}
      </span>
      <Term meaning="How far the score would move if these very tasks were run again. It leaves out the choice of tasks, so it is smaller, and the interval does not use it.">
        Rerun noise:
      </Term>{' '}
      {rerun}
    </>
  );
}

function Count(props: {
  run: RunSummary;
  outcome: OutcomeKind;
  to: GridFilter;
  count: number;
  noun: string;
}): ReactNode {
  const { run, outcome, to, count, noun } = props;
  const text = (
    <>
      <span className="text-fg font-medium tabular-nums">{formatCount(count)}</span> {noun}
    </>
  );
  return (
    <li className="flex items-center gap-1.5">
      <OutcomeIcon outcome={outcome} decorative className="size-3.5" />
      {run.tasksVisible && count > 0 ? <GridLink to={to}>{text}</GridLink> : <span>{text}</span>}
    </li>
  );
}

export function RunFigures({ run }: { run: RunSummary }): ReactNode {
  const { passRate, interval, meanReward, standardError, tokens, costUsd, budgetUsd, running } = run;
  const { total, scored, passed, errored } = run.rollouts;
  const pending = total - scored - errored - running;
  const counted = tokens.input + tokens.output;
  const noTokens = scored === 0 || run.origin === 'baseline' ? '0' : 'unknown';
  const unfinished = { outcome: 'unfinished' } as const;

  return (
    <Card>
      <Stats className="rounded-none border-0">
        <Stat
          label={scored < total && passRate !== null ? 'Score, of what is scored' : 'Score'}
          value={
            <span className="flex items-center gap-3">
              {formatPercent(passRate)}
              <IntervalBar
                value={passRate}
                interval={interval}
                muted={run.origin === 'baseline' || run.origin === 'upload' || run.origin === 'outside'}
                className="min-w-10 flex-1"
              />
            </span>
          }
          hint={
            passRate === null ? (
              'Nothing is scored yet'
            ) : (
              <>
                <span className="block">95% interval {formatInterval(interval)}</span>
                Mean reward {formatScore(meanReward)}
              </>
            )
          }
        />
        <Stat
          label="Standard error"
          value={standardError ? `${points(standardError)} points` : '–'}
          hint={passRate !== null && <Uncertainty run={run} />}
        />
        <Stat
          label="Coverage"
          value={formatPercent(total > 0 ? scored / total : null)}
          hint={
            <>
              <span className="block">
                {formatCount(scored)} of {formatCount(total)} scored
              </span>
              {scored < total && (
                <>
                  <Term meaning="The score if every missing trial failed, and if every one passed.">Bounds</Term>{' '}
                  {formatInterval(run.bounds)}
                </>
              )}
            </>
          }
        />
        <Stat
          label="Cost"
          value={formatUsd(costUsd)}
          hint={
            <>
              {costUsd === null && <span className="block">A price is missing, or no usage reported</span>}
              {!!costUsd && scored > 0 && <span className="block">{formatUsd(costUsd / scored)} a scored rollout</span>}
              {run.source && <span className="block">Billed anew: {formatUsd(run.source.billedUsd)}</span>}
              {budgetUsd !== null && `Budget ${formatUsd(budgetUsd)}`}
            </>
          }
        />
        <Stat
          label="Tokens"
          value={counted > 0 ? compact.format(counted) : noTokens}
          hint={
            counted > 0 && (
              <>
                <span className="block">{formatCount(tokens.input)} in</span>
                {formatCount(tokens.output)} out
              </>
            )
          }
        />
      </Stats>
      <div className="space-y-2.5 border-t px-4 py-3">
        <RunProgress rollouts={run.rollouts} className="h-2" />
        <div className="text-muted flex flex-wrap justify-between gap-x-6 gap-y-1 text-xs">
          <ul aria-label="Rollouts" className="flex flex-wrap gap-x-4 gap-y-1">
            <Count run={run} outcome="pass" to={{ outcome: 'passed' }} count={passed} noun="passed" />
            <Count run={run} outcome="fail" to={{ outcome: 'failed' }} count={scored - passed} noun="failed" />
            <Count run={run} outcome="error" to={{ outcome: 'errored' }} count={errored} noun="errored" />
            {running > 0 && <Count run={run} outcome="running" to={unfinished} count={running} noun="running" />}
            {pending > 0 && <Count run={run} outcome="pending" to={unfinished} count={pending} noun="pending" />}
          </ul>
          <p role="status" className="text-fg flex min-w-0 gap-1.5 wrap-anywhere">
            {run.waiting && (
              <>
                <Hourglass className="text-error size-3.5" /> {run.waiting}
              </>
            )}
          </p>
        </div>
      </div>
    </Card>
  );
}
