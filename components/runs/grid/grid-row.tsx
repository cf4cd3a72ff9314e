import { memo, type ReactNode } from 'react';
import { rolloutId } from '@/lib/core/names';
import { Link } from '../../ui/link';
import { CellMark, cellLabel, kindOf } from './cell';

/** In pixels. */
export const ROW_HEIGHT = 28;
export const CELL_WIDTH = 24;

/** The task's column keeps its place while the trials scroll. Its width is set on the grid. */
export const LABEL = 'sticky left-0 z-1 flex h-full w-(--label) shrink-0 items-center gap-3 bg-inherit pr-2 pl-4';

interface GridRowProps {
  runId: string;
  row: number;
  position: number;
  id: string;
  cells: string;
  preview: string | undefined;
  taskHref: string;
  /** The trials in view, both included. */
  firstTrial: number;
  lastTrial: number;
  /** The column that Tab stops at, if it is in this row: 0 for the task, or else a trial. */
  stop: number | null;
}

export function trialsInView(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}

export function trialPlace(trial: number): { left: string; width: number } {
  return { left: `calc(var(--label) + ${(trial - 1) * CELL_WIDTH}px)`, width: CELL_WIDTH };
}

export const GridRow = memo(function GridRow(props: GridRowProps): ReactNode {
  const { runId, row, position, id, cells, preview, firstTrial, lastTrial, stop } = props;
  const passed = cells.match(/p/gi)?.length ?? 0;
  const scored = cells.match(/[phf]/gi)?.length ?? 0;
  const trials = trialsInView(firstTrial, Math.min(lastTrial, cells.length));
  // The cell with the focus stays, however far it is scrolled away.
  if (stop && !trials.includes(stop)) trials[stop < firstTrial ? 'unshift' : 'push'](stop);
  const place = (column: number): object => ({ 'data-cell': `${row}:${column}`, tabIndex: column === stop ? 0 : -1 });

  return (
    <div
      role="row"
      aria-rowindex={row + 2}
      className="bg-surface hover:bg-subtle border-line/50 absolute left-0 flex w-full border-b contain-layout"
      style={{ top: (row + 1) * ROW_HEIGHT, height: ROW_HEIGHT }}
    >
      <div role="rowheader" aria-colindex={1} className={LABEL}>
        <Link
          {...place(0)}
          href={props.taskHref}
          title={preview ? `${id}\n${preview}` : id}
          className="group flex h-full min-w-0 flex-1 items-center gap-3 -outline-offset-2"
        >
          <bdi className="truncate font-mono text-xs group-hover:underline @xl:w-(--id) @xl:max-w-3/5 @xl:shrink-0">
            {id}
          </bdi>
          <bdi className="text-muted min-w-0 truncate text-[13px] @max-xl:hidden">{preview}</bdi>
        </Link>
        <span className="text-muted text-xs tabular-nums">{scored > 0 && `${passed}/${scored}`}</span>
      </div>
      {trials.map((trial) => {
        const letter = cells.charAt(trial - 1);
        const kind = kindOf(letter);
        const matches = letter === letter.toUpperCase();
        const label = `Trial ${trial} ${kind ? cellLabel(kind) : 'does not exist'}${matches ? '' : ', outside the filter'}`;
        return (
          <div
            key={trial}
            role="gridcell"
            aria-colindex={trial + 1}
            className="absolute top-px h-6"
            style={trialPlace(trial)}
          >
            {kind ? (
              <Link
                {...place(trial)}
                href={`/rollouts/${rolloutId(runId, position, trial)}`}
                title={label}
                aria-label={label}
                className="grid-cell"
              >
                <CellMark kind={kind} className={matches ? undefined : 'opacity-20'} />
              </Link>
            ) : (
              <span {...place(trial)} role="img" aria-label={label} className="grid-cell" />
            )}
          </div>
        );
      })}
    </div>
  );
});
