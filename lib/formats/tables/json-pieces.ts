// Cuts JSON text into the pieces that hold one row each, without parsing them and without holding more than one.
import { LIMITS } from '../limits';
import { rowTooLong, tooManyRows, unreadable, type Place } from './row';

export interface Piece {
  place: Place;
  text: string;
}

const TOO_LONG_FIX = 'Shorten it. If it wraps all the rows, save them as JSON Lines or as a plain array.';

export async function* jsonLines(file: string, chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  let line = 1;
  let pending = '';
  for await (const chunk of chunks) {
    const [first = '', ...others] = chunk.split('\n');
    pending += first;
    for (const next of others) {
      if (pending.length > LIMITS.rowCharacters) break;
      // trim() also drops the byte-order marks of files that were joined.
      if (pending.trim()) yield { place: { file, line }, text: pending.trim() };
      pending = next;
      line++;
    }
    if (line > LIMITS.rows) throw tooManyRows({ file, line });
    if (pending.length > LIMITS.rowCharacters) throw rowTooLong({ file, line }, TOO_LONG_FIX);
  }
  if (pending.trim()) yield { place: { file, line }, text: pending.trim() };
}

/** The objects of a top-level array, or objects that follow each other, on however many lines. */
export async function* jsonObjects(file: string, chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  let line = 1;
  let count = 0;
  let inArray = false;
  let inString = false;
  let escaped = false;
  let depth = 0;
  let place: Place = { file };
  let pending = '';

  for await (const chunk of chunks) {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk.charAt(at);
      if (inString) {
        if (character === '\n') {
          const fix = 'Close it with ", and write a line break as \\n.';
          throw unreadable({ file, line, message: 'A JSON string does not end on its line.', fix });
        }
        inString = escaped || character !== '"';
        escaped = !escaped && character === '\\';
      } else if (character === '\n') {
        line++;
      } else if (depth > 0) {
        if (character === '"') inString = true;
        else if (character === '{' || character === '[') depth++;
        else if ((character === '}' || character === ']') && --depth === 0) {
          const text = pending + chunk.slice(start, at + 1);
          if (text.length > LIMITS.rowCharacters) throw rowTooLong(place, TOO_LONG_FIX);
          yield { place, text };
          pending = '';
        }
      } else if (character === '{') {
        if (++count > LIMITS.rows) throw tooManyRows({ file, line });
        place = { file, line, ...(inArray && { field: `row ${count}` }) };
        start = at;
        depth = 1;
      } else if (character === (inArray ? ']' : '[')) {
        inArray = !inArray;
      } else if (!/[\s,]/.test(character)) {
        const message = `A row must be a JSON object, and this one starts with ${JSON.stringify(character)}.`;
        throw unreadable({ file, line, message, fix: 'Write each row as {"column": value, …}, with no comments.' });
      }
    }
    if (depth > 0) pending += chunk.slice(start);
    if (pending.length > LIMITS.rowCharacters) throw rowTooLong(place, TOO_LONG_FIX);
  }
  if (depth > 0 || inArray) {
    const message = depth > 0 ? 'The file ends inside this row.' : 'The file ends before its array does.';
    const fix = 'Close every bracket, or save the file again if it was cut short.';
    throw unreadable({ ...(depth > 0 ? place : { file, line }), message, fix });
  }
}
