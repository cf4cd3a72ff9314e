// The one writer of tables. Rows are pulled as the reader takes them, so memory does not grow with the table.
import { stringify } from 'csv-stringify/sync';
import type { ExportOptions } from '@/lib/core/api/uploads';
import { isExactNumber, stringifyJson } from '@/lib/core/json';
import { storableText } from '@/lib/core/text';

export interface Table {
  /** Of the file, without its ending. */
  name: string;
  columns: string[];
  /** Each row has a value for each column, in their order. */
  rows: AsyncIterable<unknown[]>;
}

/** A table's columns, each with its way to get a value from an item. */
export type Columns<Item> = Record<string, (item: Item) => unknown>;

export function tableOf<Item>(name: string, columns: Columns<Item>, items: AsyncIterable<Item> | Item[]): Table {
  const readers = Object.values(columns);
  async function* rows(): AsyncGenerator<unknown[]> {
    for await (const item of items) yield readers.map((read) => read(item) ?? null);
  }
  return { name, columns: Object.keys(columns), rows: rows() };
}

const CHUNK_CHARACTERS = 64 * 1024;
// Text that already has apostrophes before such a sign gets one more, so that taking one off always restores it.
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;

function neutralised(text: string): string {
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

/** A cell's text as it was before an export kept a spreadsheet from running it. */
export function restoredText(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

function csvCell(value: unknown): string {
  if (value === null) return '';
  if (isExactNumber(value)) return value.value;
  return typeof value === 'string' ? neutralised(storableText(value)) : stringifyJson(value);
}

function csvLine(values: unknown[]): string {
  // Where spreadsheets split at semicolons or tabs, an unquoted one would start a cell of its own.
  return stringify([values.map(csvCell)], { record_delimiter: 'windows', quoted_match: /[;\t\r\n]/ });
}

export async function* writeTable({ columns, rows }: Table, { format, bom }: ExportOptions): AsyncGenerator<Buffer> {
  const jsonLine = (row: unknown[]): string =>
    `${stringifyJson(Object.fromEntries(columns.map((name, index) => [name, row[index]])))}\n`;
  let text = format === 'csv' ? `${bom ? '\uFEFF' : ''}${csvLine(columns)}` : '';
  for await (const row of rows) {
    text += format === 'csv' ? csvLine(row) : jsonLine(row);
    if (text.length < CHUNK_CHARACTERS) continue;
    yield Buffer.from(text);
    text = '';
  }
  if (text) yield Buffer.from(text);
}
