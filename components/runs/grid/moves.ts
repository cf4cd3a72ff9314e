// Where a key takes the focus in the grid, after the WAI-ARIA grid pattern.

/** Column 0 is the task; the others are its trials. */
export interface Spot {
  row: number;
  column: number;
}

const PAGE_ROWS = 15;

/** Null for a key that is not the grid's. The spot may lie outside the grid: see `within`. */
export function moved({ row, column }: Spot, key: string, control: boolean): Spot | null {
  const moves: Record<string, Spot> = {
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    PageUp: { row: row - PAGE_ROWS, column },
    PageDown: { row: row + PAGE_ROWS, column },
    Home: { row: control ? 0 : row, column: 0 },
    End: { row: control ? Infinity : row, column: Infinity },
  };
  return moves[key] ?? null;
}

export function within(spot: Spot, rows: number, trialsOf: (row: number) => number): Spot {
  const row = Math.max(0, Math.min(spot.row, rows - 1));
  return { row, column: Math.max(0, Math.min(spot.column, trialsOf(row))) };
}
