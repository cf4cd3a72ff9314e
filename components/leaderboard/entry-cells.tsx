// The figures of an entry, as the columns that a leaderboard and a model's page share.
import type { ReactNode } from 'react';
import type { Entry } from '@/lib/core/api/leaderboards';
import { formatCoverage, formatTokens, runCounts } from '@/lib/core/board-text';
import { formatInterval, formatPercent, formatTrials, formatUsd } from '@/lib/core/format';
import { ReviewedCell, ReviewedHead } from '../flags/reviewed-cell';
import { cn } from '../ui/cn';
import { IntervalBar } from '../ui/interval-bar';
import { Td, Th } from '../ui/table';
import { Tooltip } from '../ui/tooltip';
import { RunLink } from './run-link';

const HEADS = [
  ['Trials', 'Trials of each task, over the pooled runs.'],
  ['Coverage', 'Rollouts scored, of those planned.'],
  ['Cost/task', 'Of one trial of one task, retries and judges included.'],
  ['Tokens/task', 'Input and output tokens of one trial of one task.'],
  ['Runs', 'The runs pooled here, and those of the same setup that were cancelled or are incomplete.'],
];

export function EntryHeads({ reviewed }: { reviewed: boolean }): ReactNode {
  return (
    <>
      <Th numeric>
        <Tooltip content="The mean of per-task pass rates, and its 95% interval over tasks.">Score</Tooltip>
      </Th>
      <Th className="w-[16%] max-lg:hidden">95% interval</Th>
      {reviewed && <ReviewedHead />}
      {HEADS.map(([label, meaning]) => (
        <Th key={label} numeric>
          <Tooltip content={meaning}>{label}</Tooltip>
        </Th>
      ))}
    </>
  );
}

export function EntryCells({ entry, reviewed }: { entry: Entry; reviewed: boolean }): ReactNode {
  const { runs, passRate, interval, meanReward, costPerTask, tokensPerTask } = entry;
  const baseline = entry.origin === 'baseline';
  const [pooled, ...leftOut] = runCounts(entry);
  const usage = (value: number | null, text: string): ReactNode =>
    value === null ? (
      <span className="text-muted">{baseline ? '–' : text}</span>
    ) : (
      <RunLink runs={runs}>{text}</RunLink>
    );
  return (
    <>
      <Td numeric>
        <RunLink runs={runs} className={cn('font-semibold', baseline && 'text-muted font-normal')}>
          {formatPercent(passRate)}
        </RunLink>
        <div className="text-muted text-xs">{formatInterval(interval)}</div>
        {Math.abs(meanReward - passRate) > 5e-4 && (
          <div className="text-muted text-xs">reward {meanReward.toFixed(3)}</div>
        )}
      </Td>
      <Td className="max-lg:hidden">
        <IntervalBar value={passRate} interval={interval} muted={baseline} />
      </Td>
      {reviewed && <ReviewedCell reviewed={entry.reviewed} />}
      <Td numeric>
        <RunLink runs={runs}>{formatTrials(entry.trials)}</RunLink>
      </Td>
      <Td numeric>
        <RunLink runs={runs}>{formatCoverage(entry.rollouts)}</RunLink>
      </Td>
      <Td numeric>{usage(costPerTask, formatUsd(costPerTask))}</Td>
      <Td numeric>{usage(tokensPerTask, formatTokens(tokensPerTask))}</Td>
      <Td numeric>
        <RunLink runs={runs} className="text-accent">
          {pooled}
        </RunLink>
        {Object.entries(entry.copiedRuns).map(
          ([how, count]) =>
            count > 0 && (
              <div key={how} className="text-muted text-xs">
                {count} {how}
              </div>
            ),
        )}
        {leftOut.map((count) => (
          <div key={count} className="text-error text-xs">
            {count}
          </div>
        ))}
      </Td>
    </>
  );
}
