import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import type { Json } from '@/lib/core/json';
import type { Bytes } from '../bytes';
import { LIMITS } from '../limits';

export interface RowSource {
  /** For messages, and as a hint of the format. */
  name: string;
  /** Called more than once. */
  open(): Bytes;
}

/** Where a row starts. `field` counts the items of a JSON array, which may all share one line. */
export type Place = Pick<Problem, 'file' | 'line' | 'field'>;

export type Values = Record<string, Json>;

export interface Row {
  place: Place;
  /** The cells of a table are always strings. JSON values are as they were written. */
  values: Values;
}

export interface RowOptions {
  /** Default: detected. */
  encoding?: string | undefined;
  /** Default: detected. */
  delimiter?: string | undefined;
  /** Whether a header may hold this name, which tells it from a title above it. */
  knowsColumn?: (name: string) => boolean;
  /** Bytes that may still be read, once gunzipped. It is lowered, so that several files can share it. */
  budget?: { bytes: number };
  /** A row that cannot be read, after which the next ones can. Default: refuse the file. */
  onFault?: (problem: Problem) => void;
  /** A guess that the author should know of. */
  onWarning?: (problem: Problem) => void;
}

export function unreadable(problem: Problem): HubError {
  return HubError.of('invalid_dataset', [problem]);
}

export function reportFault({ onFault }: RowOptions, problem: Problem): void {
  if (!onFault) throw unreadable(problem);
  onFault(problem);
}

export function rowTooLong(place: Place, fix: string): HubError {
  const message = `A row can be ${formatCount(LIMITS.rowCharacters)} characters long at most.`;
  return HubError.of('too_large', [{ ...place, message, fix }]);
}

export function tooManyRows(place: Place): HubError {
  const message = `A file can have ${formatCount(LIMITS.rows)} rows at most, empty ones included.`;
  return HubError.of('too_large', [{ ...place, message, fix: 'Remove rows, or split the file.' }]);
}

/** A column's name without the differences that people do not mean: "Task ID", "task-id" and "taskId" are alike. */
export function columnKey(name: string): string {
  return name
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s_\u200B-]+/g, '');
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
