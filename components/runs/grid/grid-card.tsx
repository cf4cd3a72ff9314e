'use client';

import type { ReactNode } from 'react';
import { getGrid, GRID_PAGE, type Grid, type GridFilter } from '@/lib/core/api/dashboards';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCount, plural } from '@/lib/core/format';
import { callApi } from '../../api';
import { Card, CardHeader } from '../../ui/card';
import { Pagination } from '../../ui/pagination';
import { hrefWith } from '../../ui/query';
import { GRID_ANCHOR, GridLink } from '../links';
import { useLive } from '../use-live';
import { CellLegend } from './cell';
import { GridFilters } from './grid-filters';
import { TrialGrid } from './trial-grid';

const REST_MS = 1000;

/** The first rows, which come with the page. The browser reads the rest. */
export interface ServedGrid {
  filter: GridFilter;
  grid: Grid;
  previews: Record<string, string>;
}

interface GridCardProps {
  run: RunSummary;
  served: ServedGrid;
  servedStamp: string;
  stamp: string;
}

function rowsOf({ total, offset }: Grid): number {
  return Math.min(total - offset, GRID_PAGE);
}

export function GridCard({ run, served, servedStamp, stamp }: GridCardProps): ReactNode {
  const { filter } = served;
  const view = hrefWith(run.id, filter);
  const { value: grid, error } = useLive({
    served: { value: served.grid, stamp: servedStamp },
    key: view,
    stamp,
    outdated: (reading) => reading.stamp !== stamp || reading.value.tasks.length < rowsOf(reading.value),
    read: (signal) => callApi(getGrid, { params: { id: run.id }, query: { ...filter, limit: GRID_PAGE }, signal }),
    restMs: REST_MS,
  });
  const { sort, cursor: _cursor, ...conditions } = filter;
  const filtered = Object.values(conditions).some((value) => value !== undefined);
  const rows = rowsOf(grid);
  const end = grid.offset + rows;

  return (
    <Card id={GRID_ANCHOR} role="region" aria-label="Tasks">
      <CardHeader
        title="Tasks and trials"
        actions={
          <p className="text-muted text-xs">
            {plural(grid.matches, 'rollout')} in {filtered && `${formatCount(grid.total)} of `}
            {plural(run.tasks, 'task')}
            {filtered && (
              <GridLink to={{ sort }} scroll={false} className="link ml-2">
                Clear the filters
              </GridLink>
            )}
          </p>
        }
      />
      <GridFilters filter={filter} />
      {rows > 0 ? (
        <TrialGrid key={view} run={run} grid={grid} rows={rows} previews={served.previews} view={view} />
      ) : (
        <p className="text-muted px-4 py-14 text-center">No rollout matches{run.status === 'running' && ' yet'}.</p>
      )}
      <div className="text-muted flex flex-wrap justify-between gap-x-6 gap-y-1 border-t px-4 py-2 text-xs">
        <CellLegend />
        <p className={error ? 'text-error' : undefined}>{error ?? 'A cell opens its transcript. Arrow keys move.'}</p>
      </div>
      {grid.total > GRID_PAGE && (
        <div className="border-t px-4 py-2">
          <Pagination
            nextCursor={end < grid.total ? String(end) : null}
            summary={`${formatCount(grid.offset + 1)}–${formatCount(end)} of ${plural(grid.total, 'task')}`}
          />
        </div>
      )}
    </Card>
  );
}
