import { messageOf, type Problem } from '@/lib/core/errors';
import { isJsonObject, nestsWithin, parseJson, type Json } from '@/lib/core/json';
import { excerpt } from '@/lib/core/text';
import { LIMITS } from '../limits';
import { jsonLines, jsonObjects, type Piece } from './json-pieces';
import { mayHoldNonFinite, replaceNonFinite } from './non-finite';
import { columnKey, countLines, reportFault, type Row, type RowOptions } from './row';
import type { Text } from './text';

export const TOO_DEEP = { message: `The row is nested more than ${LIMITS.nesting} deep.`, fix: 'Flatten it.' };

export const NON_FINITE = 'holds NaN or Infinity, which JSON lacks. They were read as null and as text.';

function syntaxFault({ place, text }: Piece, error: unknown): Problem {
  if (error instanceof RangeError) return { ...place, ...TOO_DEEP };
  const [, cause = messageOf(error), position] = /^(.*?)(?: in JSON)? at position (\d+)/s.exec(messageOf(error)) ?? [];
  const line = (place.line ?? 1) + countLines(text.slice(0, Number(position ?? 0)));
  let fix = 'Write each row as one JSON object, with double quotes and no trailing comma.';
  if (text.startsWith("{'")) fix = 'Write rows with json.dumps, not with str or print.';
  return { ...place, line, message: `This is not valid JSON (${excerpt(cause.replace(/\s+/g, ' '), 120)}).`, fix };
}

/** NaN and Infinity are read as they are from Parquet. */
function parseLeniently(text: string, onNonFinite: () => void): Json {
  try {
    return parseJson(text);
  } catch (error) {
    if (!mayHoldNonFinite(text)) throw error;
    const values = parseJson(replaceNonFinite(text, (word) => (word === 'NaN' ? 'null' : `"${word}"`)));
    onNonFinite();
    return values;
  }
}

function parseRow(piece: Piece, options: RowOptions, onNonFinite: () => void): Row | null {
  const { place, text } = piece;
  let fault: Problem;
  try {
    // A comma after each line is what is left of an array.
    const values = parseLeniently(text.endsWith('},') ? text.slice(0, -1) : text, onNonFinite);
    if (!nestsWithin(values, LIMITS.nesting)) fault = { ...place, ...TOO_DEEP };
    else if (isJsonObject(values)) return { place, values };
    else fault = { ...place, message: 'A row must be a JSON object.', fix: 'Write it as {"column": value, …}.' };
  } catch (error) {
    fault = syntaxFault(piece, error);
  }
  reportFault(options, fault);
  return null;
}

/** The rows of a file that is one object: those of `{"data": [ … ]}`, or else that object itself. */
function unwrap(only: Row, { knowsColumn }: RowOptions): Row[] {
  const lists = Object.entries(only.values).flatMap(([name, value]) => {
    const items = Array.isArray(value) ? value.filter(isJsonObject) : [];
    const isTable = Array.isArray(value) && items.length === value.length && !knowsColumn?.(name);
    const named = /^(data|rows|records|items|tasks|examples|samples|questions|instances)$/.test(columnKey(name));
    const known = knowsColumn ? Object.keys(items[0] ?? {}).some(knowsColumn) : named;
    return isTable && known ? [{ name, items }] : [];
  });
  const [list] = lists;
  if (!list || lists.length > 1) return [only];
  return list.items.map((values, index) => ({
    place: { file: only.place.file, field: `${list.name}[${index}]` },
    values,
  }));
}

export async function* readJsonRows(file: string, text: Text, options: RowOptions): AsyncGenerator<Row> {
  const namedLines = /\.(jsonl|ndjson)(\.gz)?$/i.test(file);
  // Line by line where that can be, since one bad line then spoils no other.
  const byLine = namedLines && !/^\s*(\[|\{[ \t]*\n)/.test(text.head);
  let first: Row | null = null;
  let count = 0;
  let warned = false;
  for await (const piece of (byLine ? jsonLines : jsonObjects)(file, text.read())) {
    if (first) yield first;
    const row = parseRow(piece, options, () => {
      if (!warned) options.onWarning?.({ ...piece.place, message: `The file ${NON_FINITE}` });
      warned = true;
    });
    // Held back until it is known whether it wraps the others.
    first = ++count === 1 && !namedLines && !piece.place.field ? row : null;
    if (row && !first) yield row;
  }
  if (first) yield* unwrap(first, options);
}
