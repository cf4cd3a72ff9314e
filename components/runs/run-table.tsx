import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCoverage } from '@/lib/core/board-text';
import { formatInterval, formatPercent, formatUsd } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { environmentHref } from '../environment/links';
import { Badge } from '../ui/badge';
import { cn } from '../ui/cn';
import { Link } from '../ui/link';
import { OriginBadge } from '../ui/origin-badge';
import { PrivateBadge } from '../ui/private-badge';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { Time } from '../ui/time';
import { runSize, runTags } from './run-labels';
import { RunProgress } from './run-progress';
import { StatusBadge } from './status-badge';

const NOTE = 'text-muted text-xs';
const WIDE = 'max-md:hidden';

function Tasks({ run, named }: { run: RunSummary; named: boolean }): ReactNode {
  const ref = parseRef(run.environment);
  return (
    <>
      <Link href={environmentHref(ref)} className="wrap-anywhere hover:underline">
        {named && `${ref.owner}/${ref.name} `}
        <span className={cn('font-mono text-xs', named && 'text-muted')}>{ref.version}</span>
      </Link>
      <div className={NOTE}>{[run.split, runSize(run), ...runTags(run)].join(' · ')}</div>
    </>
  );
}

function RunRow({ run, named }: { run: RunSummary; named: boolean }): ReactNode {
  const href = `/runs/${run.id}`;
  return (
    <Tr>
      <Td className="space-y-1">
        <Link
          href={href}
          className={cn('block wrap-anywhere hover:underline', run.origin === 'baseline' ? 'italic' : 'font-medium')}
        >
          <bdi>{run.model}</bdi>
        </Link>
        <div className="flex flex-wrap gap-1.5">
          <OriginBadge origin={run.origin} />
          {run.visibility === 'private' && <PrivateBadge />}
          {run.substituted.length > 0 && <Badge>Image substituted</Badge>}
          {run.upload?.disagrees && <Badge tone="fail">Claim disagrees</Badge>}
          <span className="flex md:hidden">
            <StatusBadge run={run} />
          </span>
        </div>
        <div className="md:hidden">
          <Tasks run={run} named={named} />
        </div>
      </Td>
      <Td className={WIDE}>
        <Tasks run={run} named={named} />
      </Td>
      <Td className={WIDE}>
        <StatusBadge run={run} />
        {run.status !== 'completed' && <RunProgress rollouts={run.rollouts} className="mt-1.5 w-24" />}
      </Td>
      <Td numeric>
        <Link href={href} className="font-medium hover:underline">
          {run.passRate === null ? (
            <span className="text-muted font-normal">No score</span>
          ) : (
            formatPercent(run.passRate)
          )}
        </Link>
        {run.interval && <div className={NOTE}>{formatInterval(run.interval)}</div>}
        <div className={cn(NOTE, 'md:hidden')}>{formatCoverage(run.rollouts)}</div>
      </Td>
      <Td numeric className={WIDE}>
        {formatCoverage(run.rollouts)}
      </Td>
      <Td numeric className={cn(WIDE, run.costUsd === null && 'text-muted')}>
        {formatUsd(run.costUsd)}
      </Td>
      <Td numeric className={cn(NOTE, WIDE, 'normal-nums')}>
        <Time value={run.createdAt} />
        <div className="ml-auto max-w-40 truncate">by {run.owner}</div>
      </Td>
    </Tr>
  );
}

/** `named`: whether the runs are of several environments, so that each row names its own. */
export function RunTable({ runs, named }: { runs: RunSummary[]; named: boolean }): ReactNode {
  return (
    <Table label="Runs">
      <Thead>
        <Th>Agent</Th>
        <Th className={WIDE}>{named ? 'Environment' : 'Version'}</Th>
        <Th className={WIDE}>Status</Th>
        <Th numeric>Score</Th>
        {['Coverage', 'Cost', 'Started'].map((name) => (
          <Th key={name} numeric className={WIDE}>
            {name}
          </Th>
        ))}
      </Thead>
      <Tbody>
        {runs.map((run) => (
          <RunRow key={run.id} run={run} named={named} />
        ))}
      </Tbody>
    </Table>
  );
}
