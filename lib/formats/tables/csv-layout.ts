// Finds a table's delimiter and header from its first lines.
import { parse } from 'csv-parse/sync';
import { countLines, type RowOptions } from './row';
import type { Text } from './text';

/** A header is looked for among this many rows that are not empty. */
const SEARCHED_ROWS = 30;

export interface Layout {
  delimiter: string;
  /** Whether a space follows each delimiter, as in a table typed by hand. */
  spaced: boolean;
  headerLine: number;
  /** The lines above the header that hold something. */
  titleLines: number[];
}

interface Line {
  line: number;
  cells: string[];
  filled: number;
  known: number;
}

export const CSV_OPTIONS = { record_delimiter: '\n', relax_column_count: true, relax_quotes: true } as const;

function firstRows(head: string, delimiter: string, { knowsColumn = () => false }: RowOptions): Line[] {
  const records: string[][] = parse(head, { ...CSV_OPTIONS, delimiter, skip_records_with_error: true });
  const rows: Line[] = [];
  let line = 1;
  for (const cells of records) {
    const names = cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')).filter(Boolean);
    if (names.length > 0) rows.push({ line, cells, filled: names.length, known: names.filter(knowsColumn).length });
    if (rows.length === SEARCHED_ROWS) break;
    line += 1 + countLines(cells.join(''));
  }
  return rows;
}

/** A later row is the header only where what stands above it looks like a title: narrower, or set apart by a gap. */
function findHeader(rows: Line[]): Line | undefined {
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

export function findLayout(file: string, { head }: Text, options: RowOptions): Layout | null {
  const declared = /^"?sep=(.)"?\n/i.exec(head)?.[1];
  const stated = options.delimiter ?? declared;
  const usual = /\.(tsv|tab)(\.gz)?$/i.test(file) ? ['\t', ',', ';', '|'] : [',', ';', '\t', '|'];
  const readings = (stated ? [stated] : usual).flatMap((delimiter) => {
    const rows = firstRows(head, delimiter, options).filter(({ line }) => !(declared && line === 1));
    const header = findHeader(rows);
    if (!header) return [];
    const fitting = header.filled > 1 ? rows.filter(({ cells }) => cells.length === header.cells.length).length : 0;
    return [{ delimiter, rows, header, fitting }];
  });
  const [best] = readings.sort((a, b) => b.header.known - a.header.known || b.fitting - a.fitting);
  if (!best) return null;
  const { delimiter, header, rows } = best;
  const spaced = header.cells.length > 1 && header.cells.slice(1).every((cell) => cell.startsWith(' '));
  return {
    delimiter,
    spaced,
    headerLine: header.line,
    titleLines: rows.filter(({ line }) => line < header.line).map(({ line }) => line),
  };
}
