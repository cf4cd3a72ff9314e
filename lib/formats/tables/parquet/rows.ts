// A Parquet file reads like the JSON Lines file of the same rows. Memory holds one page of each column.
import { open } from 'node:fs/promises';
import { parquetMetadata, parquetSchema, type FileMetaData, type RowGroup, type SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getTreePath, isFlatColumn } from 'hyparquet/src/schema.js';
import { HubError, messageOf, type Problem } from '@/lib/core/errors';
import { jsonSchema, nestsWithin, stringifyJson, type Json } from '@/lib/core/json';
import { excerpt } from '@/lib/core/text';
import { isAttributed } from '../../faults';
import { LIMITS, sizeText } from '../../limits';
import { tooManyColumns } from '../grid';
import { NON_FINITE, TOO_DEEP } from '../json-rows';
import { rowTooLong, spend, tooManyRows, unreadable, type Row, type RowOptions, type Values } from '../row';
import { ColumnCursor, readRange, type ColumnSlice, type ColumnSource } from './column';
import { converter, type Loss } from './values';

const FOOTER_BYTES = 64 * 1024 * 1024;
/** Batches grow or shrink towards this size. */
const BATCH_CHARACTERS = 200_000;
const BATCH_ROWS = 256;
/** The row numbers that pandas writes. */
const INDEX = /^__index_level_\d+__$/;

function lossWarning(column: string, loss: Loss): Problem {
  const name = `The column "${excerpt(column, 60)}"`;
  if (loss === 'binary') return { message: `${name} holds bytes that are not text, which were read as Base64.` };
  return { message: `${name} ${NON_FINITE}` };
}

function tooWide(file: string): HubError {
  const message = `The pages that hold one row can take ${sizeText(LIMITS.parquetPageBytes)} at most, once unpacked.`;
  return HubError.of('too_large', [{ file, message, fix: 'Write it with smaller row groups, or fewer columns.' }]);
}

async function readFooter(source: ColumnSource): Promise<FileMetaData> {
  const { fileSize } = source;
  const tail = Buffer.from(await readRange(source, Math.max(0, fileSize - 8), fileSize));
  if (tail.toString('latin1', 4) !== 'PAR1') throw new Error('it has no footer');
  const length = tail.readUInt32LE(0);
  if (length > FOOTER_BYTES) throw new Error('its footer is too large');
  return parquetMetadata(await readRange(source, fileSize - 8 - length, fileSize), { geoparquet: false });
}

function checkSchema(file: string, { schema, row_groups: groups }: FileMetaData, tree: SchemaTree): void {
  if (schema.length > LIMITS.columns) throw tooManyColumns({ file });
  if (groups.reduce((sum, { num_rows: rows }) => sum + Math.abs(Number(rows)), 0) > LIMITS.rows)
    throw tooManyRows({ file });
  const names = tree.children.map(({ element }) => element.name);
  const twice = names.toSorted().find((name, index, sorted) => name === sorted[index + 1]);
  if (twice !== undefined) {
    throw unreadable({ file, message: `Two columns are named "${excerpt(twice, 60)}".`, fix: 'Rename one.' });
  }
  const codec = groups
    .flatMap(({ columns }) => columns)
    .find(({ meta_data: chunk }) => /^(LZO|LZ4)$/.test(chunk?.codec ?? ''))?.meta_data?.codec;
  if (codec) {
    const message = `The file is compressed with Hadoop's ${codec}, which is not read.`;
    throw unreadable({ file, message, fix: 'Write it with snappy or zstd.' });
  }
  const variant = schema.find(({ logical_type: type }) => type?.type === 'VARIANT');
  if (variant) {
    const message = `The column "${excerpt(variant.name, 60)}" is of the variant type, which is not read.`;
    throw unreadable({ file, message, fix: 'Cast it to JSON or to a struct.' });
  }
}

interface Reading {
  file: string;
  source: ColumnSource;
  tree: SchemaTree;
  /** Counts what comes out, since a dictionary can repeat one long text without end. */
  output: { bytes: number };
  onLoss(column: string, loss: Loss): void;
}

async function* groupRows(group: RowGroup, { file, source, tree, output, onLoss }: Reading): AsyncGenerator<Values> {
  const columns = new Map<SchemaTree, Map<string, ColumnCursor>>();
  for (const { meta_data: chunk, file_path: elsewhere } of group.columns) {
    if (!chunk || elsewhere) throw new Error('a column is encrypted, or in another file');
    const path = getTreePath(tree, chunk.path_in_schema);
    const [top, leaf] = [path[1], path.at(-1)];
    if (!top || !leaf || INDEX.test(top.element.name)) continue;
    if (path.length > LIMITS.nesting) throw unreadable({ file, ...TOO_DEEP });
    const cursor = new ColumnCursor(
      source,
      chunk,
      path,
      converter(leaf.element, (loss) => onLoss(top.element.name, loss)),
    );
    columns.set(top, (columns.get(top) ?? new Map<string, ColumnCursor>()).set(chunk.path_in_schema.join('.'), cursor));
  }

  const nameCharacters = [...columns.values()].flatMap((leaves) => [...leaves.keys()]).join().length;
  let size = 0;
  const count = (value: Json): void => {
    const length =
      typeof value === 'string' ? value.length : typeof value === 'object' && value ? stringifyJson(value).length : 0;
    spend(output, length + 1, file);
    if ((size += length + 8) > LIMITS.parquetPageBytes) throw tooWide(file);
  };
  for (let left = Number(group.num_rows), batch = 1; left > 0;) {
    const rows = Math.min(left, batch);
    const read: [name: string, values: Json[]][] = [];
    size = 0;
    spend(output, rows * nameCharacters, file);
    for (const [top, leaves] of columns) {
      const slices = new Map<string, ColumnSlice & { data: [Json[]] }>();
      for (const [path, cursor] of leaves) slices.set(path, await cursor.take(rows, count));
      const flat = isFlatColumn([tree, top]) ? slices.get(top.element.name)?.data[0] : undefined;
      read.push([
        top.element.name.trim(),
        flat ?? assembleColumn(top, slices, DEFAULT_PARSERS, 0, rows).map((value) => jsonSchema.parse(value)),
      ]);
    }
    const large = size > LIMITS.rowCharacters;
    for (let row = 0; row < rows; row++) {
      const values = Object.fromEntries(read.map(([name, column]) => [name, column[row] ?? null]));
      if (large && stringifyJson(values).length > LIMITS.rowCharacters) throw rowTooLong({ file }, 'Shorten it.');
      if (!nestsWithin(values, LIMITS.nesting)) throw unreadable({ file, ...TOO_DEEP });
      yield values;
    }
    left -= rows;
    batch = Math.max(1, Math.min(BATCH_ROWS, 2 * rows, Math.floor((rows * BATCH_CHARACTERS) / (size || 1))));
  }
  for (const leaves of columns.values()) for (const cursor of leaves.values()) cursor.release();
}

export async function* readParquetRows(file: string, path: string, options: RowOptions): AsyncGenerator<Row> {
  const { budget = { bytes: LIMITS.unpackedBytes } } = options;
  const handle = await open(path);
  const warned = new Set<string>();
  let held = 0;
  try {
    const source: ColumnSource = {
      file: handle,
      fileSize: (await handle.stat()).size,
      spend: (bytes) => spend(budget, bytes, file),
      hold(bytes) {
        if ((held += bytes) > LIMITS.parquetPageBytes) throw tooWide(file);
      },
    };
    const metadata = await readFooter(source);
    const tree = parquetSchema(metadata);
    checkSchema(file, metadata, tree);
    // A file that says it is too large is refused at once. One that lies is stopped page by page.
    const chunks = metadata.row_groups.flatMap(({ columns }) => columns);
    spend(
      { ...budget },
      chunks.reduce((sum, chunk) => sum + Number(chunk.meta_data?.total_uncompressed_size ?? 0), 0),
      file,
    );
    const onLoss = (column: string, loss: Loss): void => {
      if (!warned.has(loss + column)) options.onWarning?.({ file, ...lossWarning(column, loss) });
      warned.add(loss + column);
    };
    const reading = { file, source, tree, output: { ...budget }, onLoss };
    let count = 0;
    for (const group of metadata.row_groups) {
      for await (const values of groupRows(group, reading)) {
        if (++count % BATCH_ROWS === 0) options.onRead?.(count / Number(metadata.num_rows));
        yield { place: { file, field: `row ${count}` }, values };
      }
    }
  } catch (error) {
    if (isAttributed(error)) throw error;
    const cause =
      error instanceof TypeError ? 'a part is of the wrong kind' : messageOf(error).replace(/^parquet /, '');
    const message = `The Parquet file is damaged or cut short (${excerpt(cause, 100)}).`;
    throw unreadable({ file, message, fix: 'Write or download it again.' });
  } finally {
    await handle.close();
  }
}
