import type { ReactNode } from 'react';
import type { Dashboard } from '@/lib/core/api/dashboards';
import { formatCoverage } from '@/lib/core/board-text';
import { formatScore } from '@/lib/core/dashboard-text';
import { formatCount, formatInterval, formatPercent, plural } from '@/lib/core/format';
import { GridLink } from '../runs/links';
import { Card, CardHeader } from '../ui/card';
import { FilterSelect } from '../ui/filters';
import { IntervalBar } from '../ui/interval-bar';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';

const WIDE = 'max-md:hidden';

export function BreakdownTable({ columns, breakdown }: Pick<Dashboard, 'columns' | 'breakdown'>): ReactNode {
  if (columns.length === 0) return null;
  const options = columns.map(({ name, values }) => ({ value: name, label: `${name} (${plural(values, 'value')})` }));
  return (
    <Card role="region" aria-label="Breakdown">
      <CardHeader
        title="Score by metadata"
        description="Each value is scored as a run of only its tasks would be."
        actions={
          <FilterSelect
            name="by"
            label="Metadata column"
            fallback={breakdown?.column}
            options={breakdown ? options : [{ value: '', label: 'Choose a column' }, ...options]}
            className="w-56"
          />
        }
      />
      {breakdown ? (
        <div className="max-h-128 overflow-y-auto">
          <Table bare label={`Score by ${breakdown.column}`}>
            <Thead>
              <Th className="max-w-40 truncate">{breakdown.column}</Th>
              <Th numeric>Tasks</Th>
              <Th numeric>Score</Th>
              <Th className="md:w-2/5">95% interval</Th>
              <Th numeric className={WIDE}>
                Mean reward
              </Th>
              <Th numeric className={WIDE}>
                Coverage
              </Th>
            </Thead>
            <Tbody>
              {breakdown.groups.map(({ value, tasks, passRate, interval, meanReward, rollouts }) => {
                const to = { column: breakdown.column, value: value ?? undefined };
                return (
                  <Tr key={value ?? ''}>
                    <Td className="wrap-anywhere">
                      <GridLink to={to} className="link">
                        {value === null ? <i>No value</i> : <bdi>{value}</bdi>}
                      </GridLink>
                    </Td>
                    <Td numeric>{formatCount(tasks)}</Td>
                    <Td numeric className="font-medium">
                      <GridLink to={to} tabIndex={-1}>
                        {formatPercent(passRate)}
                      </GridLink>
                    </Td>
                    <Td>
                      <GridLink to={to} tabIndex={-1} className="flex items-center gap-3">
                        <IntervalBar value={passRate} interval={interval} className="flex-1 max-sm:hidden" />
                        <span className="text-muted text-xs whitespace-nowrap tabular-nums sm:w-22 sm:text-right">
                          {formatInterval(interval)}
                        </span>
                      </GridLink>
                    </Td>
                    <Td numeric className={WIDE}>
                      {formatScore(meanReward)}
                    </Td>
                    <Td numeric className={WIDE}>
                      {formatCoverage(rollouts)}
                    </Td>
                  </Tr>
                );
              })}
            </Tbody>
          </Table>
        </div>
      ) : (
        <p className="text-muted px-4 py-8 text-center">No column sorts these tasks into a few groups. Choose any.</p>
      )}
      {breakdown && breakdown.omitted.values > 0 && (
        <p className="text-muted border-t px-4 py-2 text-xs">
          Not shown: {plural(breakdown.omitted.values, 'rarer value')}, in {plural(breakdown.omitted.tasks, 'task')}.
        </p>
      )}
    </Card>
  );
}
