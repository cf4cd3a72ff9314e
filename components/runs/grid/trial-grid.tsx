'use client';

// Only the rows and the trials in view are rendered, so the size of a run does not slow the page.
import { useVirtualizer } from '@tanstack/react-virtual';
import {
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import type { Grid } from '@/lib/core/api/dashboards';
import type { RunSummary } from '@/lib/core/api/runs';
import { parseRef } from '@/lib/core/names';
import { taskHref } from '../../environment/links';
import { CELL_WIDTH, GridRow, LABEL, ROW_HEIGHT, trialPlace, trialsInView } from './grid-row';
import { moved, within, type Spot } from './moves';
import { usePreviews } from './use-previews';

const VIEW = { width: 960, height: 20 * ROW_HEIGHT };
const END_PADDING = 12;
const MAX_ID_CHARACTERS = 32;
const NEVER_CHANGES = () => (): void => undefined;

/** Where each view was left, so that coming back from a transcript finds the same rows. */
const scrolled = new Map<string, { top: number; left: number }>();

interface TrialGridProps {
  run: RunSummary;
  grid: Grid;
  /** More than the grid holds while the rest is on its way. */
  rows: number;
  previews: Record<string, string>;
  /** Tells this run and filter from others. */
  view: string;
}

export function TrialGrid({ run, grid, rows, previews, view }: TrialGridProps): ReactNode {
  const { tasks, trials } = grid;
  const scroller = useRef<HTMLDivElement>(null);
  const [chosen, choose] = useState<Spot>({ row: 0, column: 1 });
  const keyed = useRef(false);
  const inGrid = (spot: Spot): Spot => within(spot, tasks.length, (row) => tasks[row]?.[2].length ?? 0);
  const stop = inGrid(chosen);

  // Rows beyond the view make scrolling smooth, and would only slow the server.
  const overscan = useSyncExternalStore(
    NEVER_CHANGES,
    () => 8,
    () => 0,
  );
  const shared = { getScrollElement: () => scroller.current, initialRect: VIEW, useFlushSync: false };
  // oxlint-disable-next-line react/incompatible-library -- The rows are memoised by hand.
  const down = useVirtualizer({
    ...shared,
    count: rows,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    overscan,
  });
  const across = useVirtualizer({ ...shared, horizontal: true, count: trials, estimateSize: () => CELL_WIDTH });
  const columns = across.getVirtualItems();
  const [firstTrial, lastTrial] = [(columns[0]?.index ?? 0) + 1, (columns.at(-1)?.index ?? 0) + 1];
  // The row with the focus stays, however far it is scrolled away.
  const shown = [...new Set([...down.getVirtualItems().map(({ index }) => index), stop.row])].sort((a, b) => a - b);
  const previewOf = usePreviews(
    run.id,
    previews,
    shown.flatMap((row) => tasks[row]?.[0] ?? []),
  );

  useLayoutEffect(() => {
    const left = scrolled.get(view);
    if (left) scroller.current?.scrollTo(left);
  }, [view]);

  useLayoutEffect(() => {
    if (!keyed.current) return;
    keyed.current = false;
    const cell = scroller.current?.querySelector<HTMLElement>('[data-cell][tabindex="0"]');
    cell?.focus({ preventScroll: true });
    cell?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [chosen]);

  function onKeyDown(event: KeyboardEvent): void {
    const next = event.altKey ? null : moved(stop, event.key, event.ctrlKey || event.metaKey);
    if (!next) return;
    event.preventDefault();
    keyed.current = true;
    choose(inGrid(next));
  }

  function onFocus({ target }: { target: HTMLElement }): void {
    const [row, column] = target.dataset.cell?.split(':').map(Number) ?? [];
    if (row !== undefined && column !== undefined && (row !== stop.row || column !== stop.column))
      choose({ row, column });
  }

  const idLength = useMemo(() => tasks.reduce((longest, [, id]) => Math.max(longest, id.length), 1), [tasks]);
  const cellsWidth = Math.max(trials, 2) * CELL_WIDTH + END_PADDING;
  const sizes: CSSProperties & Record<`--${string}`, string> = {
    '--label': `max(min(42cqw, 20rem), 100cqw - ${cellsWidth}px - 1rem)`,
    '--id': `${Math.min(idLength, MAX_ID_CHARACTERS)}ch`,
    maxHeight: VIEW.height,
    scrollPadding: `${ROW_HEIGHT}px ${END_PADDING}px 0 var(--label)`,
  };
  const place = parseRef(run.environment);

  return (
    <div className="@container">
      <div
        ref={scroller}
        role="grid"
        aria-label="Tasks and trials"
        aria-rowcount={rows + 1}
        aria-colcount={trials + 1}
        className="overflow-auto"
        style={sizes}
        onKeyDown={onKeyDown}
        onFocus={onFocus}
        onScroll={({ currentTarget: { scrollTop, scrollLeft } }) =>
          scrolled.set(view, { top: scrollTop, left: scrollLeft })
        }
      >
        <div
          role="presentation"
          className="relative min-w-full"
          style={{ height: (rows + 1) * ROW_HEIGHT, width: `calc(var(--label) + ${cellsWidth}px)` }}
        >
          <div
            role="row"
            aria-rowindex={1}
            className="bg-subtle text-muted sticky top-0 z-2 flex border-b text-xs font-medium"
            style={{ height: ROW_HEIGHT }}
          >
            <div role="columnheader" aria-colindex={1} className={`${LABEL} justify-between`}>
              <span>Task</span> <span>Passed</span>
            </div>
            {trialsInView(firstTrial, lastTrial).map((trial) => (
              <div
                key={trial}
                role="columnheader"
                aria-colindex={trial + 1}
                className={`absolute inset-y-0 flex items-center justify-center ${trial < 100 ? 'text-[11px]' : 'text-[9px]'}`}
                style={trialPlace(trial)}
              >
                <span className="sr-only">Trial </span>
                {trial}
              </div>
            ))}
          </div>
          {shown.map((row) => {
            const task = tasks[row];
            if (!task) return null;
            const [position, id, cells] = task;
            return (
              <GridRow
                key={row}
                {...{ row, position, id, cells, firstTrial, lastTrial }}
                runId={run.id}
                preview={previewOf(position)}
                taskHref={taskHref(place, { id, split: run.split })}
                stop={row === stop.row ? stop.column : null}
              />
            );
          })}
        </div>
      </div>
    </div>
  );
}
