// Tells a file's format from its content, since names are often wrong. Rows of any kind go through the one row reader.
import { HubError } from '@/lib/core/errors';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { peek } from '../bytes';
import { columnKey, type Row } from '../tables/row';
import { readRows } from '../tables/rows';
import { openText } from '../tables/text';
import { chooseColumns, columnKnower, parseMap, unreadRivals, type Columns } from './columns';
import { rowChecks, type RowCheck } from './doubts';
import { openEvalLog } from './inspect/eval-log';
import { isJsonLog, openJsonLog } from './inspect/json-log';
import { inspectResults } from './inspect/results';
import { malformed, type ReadOptions, type Result, type ResultFile, type ResultSource } from './result';
import { tableReader, valueAt } from './table';
import { isTauBench, modelInName, readEpisode, TAU_COLUMNS } from './tau-bench';

/** Rows of JSON may each leave columns out, so this many are asked for their names. */
const SAMPLED_ROWS = 1000;

async function isZip(source: ResultSource): Promise<boolean> {
  const { head, all } = await peek(source.open(), 4);
  // A generator that has not started would skip its clean-up.
  await all.next();
  await all.return(undefined);
  return head.toString('hex', 0, 4) === '504b0304';
}

function unusedOption(field: 'map' | 'scorer', options: ReadOptions): void {
  if (options[field] === undefined) return;
  const message = field === 'map' ? 'An Inspect log has no columns to map.' : 'Only an Inspect log has scorers.';
  const fix = field === 'map' ? 'To choose its reward, name a scorer.' : 'To choose the reward, map reward=COLUMN.';
  throw HubError.of('invalid_request', [{ field, message, fix }]);
}

function warnOfGuesses(file: string, names: string[], columns: Columns, options: ReadOptions): void {
  const agent = names.find((name) => /^(agent|agentname|scaffold)$/.test(columnKey(name)) && name !== columns.model);
  if (agent) {
    const message = `The column "${agent}" is not read, so a model's rows make one run whatever their agent.`;
    options.onWarning({ file, message, fix: 'To keep them apart, put the agent in the name of the model.' });
  }
  if (columns.tokens && !columns.input_tokens && !columns.output_tokens) {
    options.onWarning({ file, message: 'The file gives only a total of tokens, which is stored as input.' });
  }
}

async function openRows(source: ResultSource, head: string, options: ReadOptions): Promise<ResultFile> {
  const file = source.name;
  const map = parseMap(options.map);
  const rows = (): AsyncGenerator<Row> =>
    readRows(source, { ...options, knowsColumn: columnKnower(map), budget: { bytes: IMPORT_LIMITS.unpackedBytes } });
  async function* read(convert: (row: Row) => Result, check?: RowCheck): AsyncGenerator<Result> {
    for await (const row of rows()) {
      const result = convert(row);
      check?.(row, result);
      yield result;
    }
  }

  const seen = new Set<string>();
  const paths = Object.values(map).filter((column) => column.includes('.'));
  let count = 0;
  for await (const { values } of rows()) {
    const names = Object.keys(values);
    if (count === 0 && options.map === undefined && isTauBench(names) && Array.isArray(values.traj)) {
      return {
        format: 'tau-bench',
        columns: TAU_COLUMNS,
        likelyModel: modelInName(file),
        read: () => read(readEpisode),
      };
    }
    for (const name of names) seen.add(name);
    for (const path of paths) if (valueAt(values, path) !== undefined) seen.add(path);
    if (++count === SAMPLED_ROWS) break;
  }
  if (count === 0) {
    throw malformed({ file, message: 'The file has no rows.', fix: 'Give a header, then a row for each trial.' });
  }
  const names = [...seen];
  const columns = chooseColumns(names, map, { file });
  warnOfGuesses(file, names, columns, options);
  const isCsv = !/^\s*(\{\s*"|\[\s*\{)/.test(head);
  const [verdict] = unreadRivals(names, columns, 'passed');
  const convert = tableReader({ ...columns, verdict }, isCsv, options);
  return {
    format: isCsv ? 'csv' : 'json',
    columns,
    read: () => read(convert, rowChecks(names, columns, map, options)),
  };
}

/** Throws a HubError: `invalid_results` or, from the row reader, `invalid_dataset`; `too_large` past a limit. */
export async function openResults(source: ResultSource, options: ReadOptions): Promise<ResultFile> {
  const text = (await isZip(source))
    ? null
    : await openText(source, { ...options, budget: { bytes: IMPORT_LIMITS.unpackedBytes } });
  if (text && !isJsonLog(text.head)) {
    unusedOption('scorer', options);
    return openRows(source, text.head, options);
  }
  unusedOption('map', options);
  return inspectResults(await (text ? openJsonLog(source.name, text) : openEvalLog(source)), options);
}
