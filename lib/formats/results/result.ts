// What every format of results is read into: one trial of one task by one model.
import type { ImportQuery, ResultFormat } from '@/lib/core/api/uploads';
import { HubError, type Problem } from '@/lib/core/errors';
import type { ErrorKind, Mark, Score } from '@/lib/core/outcome';
import type { StopReason, TranscriptEvent } from '@/lib/core/transcript';
import type { Content } from '../dataset/task';
import { sizeText } from '../limits';
import type { Place, RowSource } from '../tables/row';

export interface Result {
  place: Place;
  /** Null where the file names none. */
  model: string | null;
  /** The id is null where there is only a prompt, and the prompt empty where there is only an id. */
  task: Content & { id: string | null; group: string | null };
  /** The file's own label, which need not be a number. */
  trial: string | null;
  outcome: { reward: number; scores: Score[] } | { reward: null; kind: ErrorKind; message: string };
  events: TranscriptEvent[];
  stopReason: StopReason | null;
  usage: { inputTokens: number; outputTokens: number; costUsd: number | null; seconds: number };
  /** What an export says of a trial whose transcript and scores it leaves out. */
  friction?: { mark: Mark | null; badToolCalls: number };
  /** Whether it passed, where the file says so beside the reward. */
  verdict?: boolean;
  claim?: Claim;
  /** The pass threshold under which it was graded. */
  pass?: number;
}

/** A score that a file states beside its rows. */
export interface Claim {
  value: number;
  /** How far the rounding of the stated digits can have moved it. */
  tolerance: number;
  /** Inspect says that it means the mean reward. Elsewhere a "score" may as well be a pass rate. */
  of: 'reward' | 'score';
}

export interface ResultFile {
  format: ResultFormat;
  /** By field. */
  columns: Record<string, string>;
  /** For a format that never names its model. */
  likelyModel?: string;
  /** How failed trials are sorted into scores and errors, where the format leaves a choice. */
  errorRule?: string;
  /** Gives the same results in the same order each time, one in memory at a time. */
  read(): AsyncGenerator<Result>;
}

export interface ResultSource extends RowSource {
  /** A zip archive is read from its end, so it has to be on disk. */
  path: string;
}

export interface ReadOptions extends Pick<ImportQuery, 'map' | 'scorer' | 'encoding' | 'sheet'> {
  /** May be told the same thing once for each reading. */
  onWarning(problem: Problem): void;
}

/** For a tool that states every digit, so that only the order of its sums can make a difference. */
export function exactClaim(value: number): Claim {
  return { value, tolerance: 1e-6, of: 'reward' };
}

/** What a rollout's column holds. */
export const MAX_TOKENS = 2 ** 31 - 1;

export const NO_USAGE: Result['usage'] = { inputTokens: 0, outputTokens: 0, costUsd: null, seconds: 0 };

export function malformed(problem: Problem): HubError {
  return HubError.of('invalid_results', [problem]);
}

export function tooLarge(place: Place, what: string, bytes: number): HubError {
  const message = `${what} can take ${sizeText(bytes)} at most.`;
  return HubError.of('too_large', [{ ...place, message, fix: 'Split the file, or leave transcripts out.' }]);
}

/** A field's path within a row or an entry, after the place of that. */
export function within(place: Place, field: string): Place {
  return { ...place, field: [place.field, field].filter(Boolean).join(', ') };
}
