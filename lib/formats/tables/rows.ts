// The one reader of rows, for datasets and imported results alike: JSON Lines, JSON, CSV and TSV, gzipped or not.
// A file reads like its clean twin however it was saved, or is refused by name and line. One row is in memory at a time.
import { readCsvRows } from './csv-rows';
import { readJsonRows } from './json-rows';
import type { Row, RowOptions, RowSource } from './row';
import { openText } from './text';

function isJson(name: string, head: string): boolean {
  return /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name) || /^\s*(\{\s*"|\[\s*\{)/.test(head);
}

/** Throws a HubError: `invalid_dataset` for a file that cannot be read, `too_large` past a limit. */
export async function* readRows(source: RowSource, options: RowOptions = {}): AsyncGenerator<Row> {
  const text = await openText(source, options);
  yield* (isJson(source.name, text.head) ? readJsonRows : readCsvRows)(source.name, text, options);
}
