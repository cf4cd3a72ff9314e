// From lines of cells to rows, for a CSV file and a sheet alike: finding the header, and naming the cells below it.
import { excerpt } from '@/lib/core/text';
import { LIMITS } from '../limits';
import { reportFault, spend, unreadable, type Place, type Row, type RowOptions } from './row';

/** A header is looked for among this many rows that are not empty. */
export const SEARCHED_ROWS = 30;

export interface Cells {
  place: Place & { line: number };
  cells: string[];
}

/** A line that may be the header. */
export interface Line {
  line: number;
  cells: string[];
  filled: number;
  known: number;
}

/** Null for an empty line. */
export function rateLine(line: number, cells: string[], { knowsColumn = () => false }: RowOptions): Line | null {
  const names = cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')).filter(Boolean);
  return names.length > 0 ? { line, cells, filled: names.length, known: names.filter(knowsColumn).length } : null;
}

/** A later row is the header only where what stands above it looks like a title: narrower, or set apart by a gap. */
export function findHeader(rows: Line[]): Line | undefined {
  const candidates = rows.filter((row, index) => {
    const above = rows.slice(0, index);
    const gap = row.line - (above.at(-1)?.line ?? 0) > 1;
    return (
      above.every(({ filled, cells }) => filled < row.filled || cells[0]?.startsWith('#')) || (gap && row.known > 0)
    );
  });
  const named = candidates.find(({ known }) => known > 1) ?? candidates.find(({ known }) => known > 0);
  return named ?? candidates.find(({ filled }) => filled > 1) ?? rows[0];
}

export function tooManyColumns(place: Place): Error {
  return unreadable({
    ...place,
    message: `A table can have ${LIMITS.columns} columns at most.`,
    fix: 'Leave some out.',
  });
}

function columnNames({ place, cells }: Cells): string[] {
  if (cells.length > LIMITS.columns) throw tooManyColumns(place);
  const names = cells.map((cell) => cell.trim());
  const seen = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (seen.has(name)) {
      const fix = 'Give each column its own name, in a header row above the data.';
      throw unreadable({ ...place, message: `Two columns are named "${excerpt(name, 60)}".`, fix });
    }
    seen.add(name);
  }
  return names;
}

function namedCells(names: string[], cells: string[]): [string, string][] {
  const named: [string, string][] = [];
  for (let index = 0; index < Math.max(names.length, cells.length); index++) {
    const [name, cell = ''] = [names[index], cells[index]];
    if (name) named.push([name, cell]);
    // An unnamed first column of numbers is the row number that pandas and R write.
    else if (cell.trim() !== '' && !(index === 0 && /^\d+$/.test(cell))) named.push([`column_${index + 1}`, cell]);
  }
  return named;
}

interface Grid {
  headerLine: number;
  /** Where cells beyond the header mean that a row was split wrongly, the fix for that. Otherwise they are kept. */
  overflowFix?: string;
}

export async function* gridRows(
  records: AsyncIterable<Cells>,
  { headerLine, overflowFix }: Grid,
  options: RowOptions,
): AsyncGenerator<Row> {
  const { budget = { bytes: LIMITS.unpackedBytes } } = options;
  let names: string[] | undefined;
  let nameCharacters = 0;
  let titled = false;
  for await (const record of records) {
    const { place, cells } = record;
    if (cells.every((cell) => cell.trim() === '')) continue;
    if (place.line < headerLine) {
      if (titled || /^sep=.?$/i.test(cells.join(''))) continue;
      titled = true;
      options.onWarning?.({
        ...place,
        message: `The header is on line ${headerLine}, and what stands above it was skipped.`,
      });
    } else if (!names) {
      names = columnNames(record);
      nameCharacters = names.join().length;
    } else if (overflowFix && cells.slice(names.length).some((cell) => cell.trim() !== '')) {
      const message = `The row has ${cells.length} cells, and the header ${names.length}.`;
      reportFault(options, { ...place, message, fix: overflowFix });
    } else if (names.some((name, index) => name !== (cells[index] ?? '').trim())) {
      // Any other row repeats the header, as where two exports were joined.
      // A row is kept with all its columns' names, however little of the file it takes.
      spend(budget, nameCharacters, place.file ?? '');
      yield { place, values: Object.fromEntries(namedCells(names, cells)) };
    }
  }
}
