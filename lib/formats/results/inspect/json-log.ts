// A .json log is one object, of any size. Its samples are cut out of the text one by one; what is left is the header.
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { countLines, type Place } from '../../tables/row';
import type { Text } from '../../tables/text';
import { malformed, tooLarge } from '../result';
import { parsePart, type Log } from './log';

interface Piece {
  kind: 'sample' | 'header';
  place: Place;
  text: string;
}

/** Whether the text starts as an Inspect log does, whatever the order of its keys. */
export function isJsonLog(head: string): boolean {
  return (
    /^\s*\{/.test(head) && /"eval"\s*:\s*\{/.test(head) && /"(task_version|task_attribs|task_args)"\s*:/.test(head)
  );
}

async function* pieces(file: string, text: Text): AsyncGenerator<Piece> {
  let [header, sample] = ['', ''];
  let [depth, line, count] = [0, 1, 0];
  let [inString, escaped, inSamples] = [false, false, false];
  let place: Place = { file };

  for await (const chunk of text.read()) {
    let start = 0;
    const take = (end: number): void => {
      const part = chunk.slice(start, end);
      if (!inSamples) header += part;
      else if (depth > 2) sample += part;
      line += countLines(part);
      start = end;
    };
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk.charAt(at);
      if (inString) {
        inString = escaped || character !== '"';
        escaped = !escaped && character === '\\';
      } else if (character === '{' || character === '[') {
        if (depth === 1 && character === '[') {
          take(at + 1);
          inSamples = /"samples"\s*:\s*\[$/.test(header.slice(-100));
        } else if (inSamples && depth === 2) {
          take(at);
          place = { file, line, field: `samples[${count++}]` };
        }
        depth++;
      } else if (character === '}' || character === ']') {
        if (inSamples && depth === 3) {
          take(at + 1);
          yield { kind: 'sample', place, text: sample };
          sample = '';
        } else if (inSamples && depth === 2) {
          take(at);
          inSamples = false;
        }
        depth--;
      } else if (inSamples && depth === 2 && !/[\s,]/.test(character)) {
        take(at);
        throw malformed({
          file,
          line,
          message: 'A sample must be an object.',
          fix: 'Import the log as it was written.',
        });
      } else {
        inString = character === '"';
      }
    }
    take(chunk.length);
    if (Math.max(header.length, sample.length) > IMPORT_LIMITS.sampleBytes) {
      throw tooLarge(inSamples ? place : { file }, 'One sample, or the header,', IMPORT_LIMITS.sampleBytes);
    }
  }
  if (depth > 0) {
    throw malformed({ file, line, message: 'The file ends before the log does.', fix: 'Copy it again, whole.' });
  }
  yield { kind: 'header', place: { file }, text: header };
}

export async function openJsonLog(file: string, text: Text): Promise<Log> {
  let header = '';
  for await (const piece of pieces(file, text)) if (piece.kind === 'header') header = piece.text;
  return {
    header: parsePart(header, { file }),
    async *samples() {
      for await (const piece of pieces(file, text))
        if (piece.kind === 'sample') yield parsePart(piece.text, piece.place);
    },
  };
}
