// Searches a run's transcripts a window at a time, for a bounded time. The cursor says how far the search has got.
import { transcriptQuerySchema, type Hit, type Hits, type TranscriptQuery } from '@/lib/core/api/flags';
import type { Caller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { eventSchema } from '@/lib/core/transcript';
import { findIn, needleOf } from '@/lib/engine/flags/search';
import { db, type Row } from '@/lib/infra/db';
import { badCursor } from '../paging';
import { findRunWithTranscripts } from '../runs/withheld';

const WINDOW_ROLLOUTS = 4000;
const WINDOW_EVENTS = 16_000;
const CANDIDATES = 100;
const PATIENCE_MS = 2000;
const MESSAGE = '{"type":"message"';

/** Everything up to and including this event has been searched. */
type Cursor = Pick<Row.Rollout, 'position' | 'trial'> & { seq: number };
type Candidate = Cursor & Pick<Hit, 'rolloutId' | 'passed' | 'message' | 'taskId'> & { data: string };

function readCursor(text: string | undefined): Cursor {
  if (text === undefined) return { position: 0, trial: 0, seq: 0 };
  const [position, trial, seq] = (/^(\d{1,9})-(\d{1,9})-(\d{1,9})$/.exec(text) ?? []).slice(1).map(Number);
  if (position === undefined || trial === undefined || seq === undefined) throw badCursor();
  return { position, trial, seq };
}

/** The next rollouts that have events left to search. */
async function windowAfter(runId: string, { position, trial, seq }: Cursor): Promise<(Cursor & { id: string })[]> {
  const rows = await db().$queryRaw<(Cursor & { id: string })[]>`
    SELECT id, position, trial, "eventCount" - 1 AS seq FROM "Rollout"
    WHERE "runId" = ${runId} AND "eventCount" > 0
      AND (position, trial, "eventCount" - 1) > (${position}::int, ${trial}::int, ${seq}::int)
    ORDER BY position, trial LIMIT ${WINDOW_ROLLOUTS}`;
  let room = WINDOW_EVENTS;
  return rows.filter(({ seq: last }) => (room -= last + 1) + last >= 0);
}

function candidatesIn(run: Row.Run, ids: string[], after: Cursor, pattern: string): Promise<Candidate[]> {
  // The inner order lets PostgreSQL stop at the last candidate that is wanted.
  return db().$queryRaw<Candidate[]>`
    SELECT found.*, task.key AS "taskId", (
      SELECT count(*)::int FROM "Event" earlier
      WHERE earlier."rolloutId" = found."rolloutId" AND earlier.seq BETWEEN found."firstEvent" AND found.seq
        AND starts_with(earlier.data, ${MESSAGE})) AS message
    FROM (
      SELECT r.id AS "rolloutId", r.position, r.trial, r.passed, r."firstEvent", e.seq, e.data
      FROM (SELECT * FROM "Rollout" WHERE id = ANY(${ids}::text[]) ORDER BY position, trial OFFSET 0) r,
        LATERAL (
          SELECT seq, data FROM "Event" WHERE "rolloutId" = r.id AND seq >= r."firstEvent"
            AND (r.position, r.trial, seq) > (${after.position}::int, ${after.trial}::int, ${after.seq}::int)
            AND starts_with(data, ${MESSAGE}) AND data ~ ${pattern} OFFSET 0) e
      ORDER BY r.position, r.trial, e.seq LIMIT ${CANDIDATES}) found
    JOIN "VersionTask" task ON task."versionId" = ${run.versionId} AND task.split = ${run.split}
      AND task.position = found.position
    ORDER BY found.position, found.trial, found.seq`;
}

export async function searchTranscripts(caller: Caller, runId: string, query: TranscriptQuery): Promise<Hits> {
  const run = await findRunWithTranscripts(caller, runId);
  const { q, in: only, cursor, limit } = parseRequest(transcriptQuerySchema, query);
  if (q.trim() === '') throw HubError.of('invalid_request', [{ field: 'q', message: 'Give some text to search for.' }]);
  const needle = needleOf(q.trim());
  const deadline = performance.now() + PATIENCE_MS;
  const hits: Hit[] = [];
  let at = readCursor(cursor);
  const expired = run.expiredTranscripts;
  const found = { hits, ...(expired > 0 && { expired }) };
  const page = (): Hits => ({ ...found, nextCursor: `${at.position}-${at.trial}-${at.seq}` });

  for (let first = true; ; first = false) {
    const window = await windowAfter(run.id, at);
    const end = window.at(-1);
    if (!end) return { ...found, nextCursor: null };
    if (!first && performance.now() > deadline) return page();
    const candidates = await candidatesIn(
      run,
      window.map(({ id }) => id),
      at,
      needle.stored,
    );
    for (const candidate of candidates) {
      const { rolloutId, taskId, trial, passed, message, data } = candidate;
      const event = eventSchema.parse(JSON.parse(data));
      const snippet = event.type === 'message' && findIn(event, needle, only);
      if (snippet && hits.length === limit) return page();
      if (snippet) hits.push({ rolloutId, taskId, trial, passed, message, ...snippet });
      at = candidate;
    }
    // A running rollout may have gained events since the window was taken.
    const past = at.position === end.position && at.trial === end.trial && at.seq > end.seq;
    if (candidates.length < CANDIDATES && !past) at = end;
  }
}
