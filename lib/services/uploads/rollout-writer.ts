// Rollouts go to the database in batches, a statement a table, so that memory holds one batch.
import { newId, rolloutId } from '@/lib/core/names';
import { reaches } from '@/lib/core/outcome';
import { excerpt } from '@/lib/core/text';
import type { Result } from '@/lib/formats/results/result';
import { Prisma, type Db } from '@/lib/infra/db';
import { gradingColumns, totalsOf } from '../runs/rollout-columns';

const BATCH_CHARACTERS = 2_000_000;
const MAX_ERROR = 2000;
/** The most that an integer column holds: 24 days, in milliseconds. */
const MAX_INT = 2 ** 31 - 1;

/** In the order of their foreign keys. */
const TABLES = ['Rollout', 'Event', 'Grading', 'Score'] as const;

export interface Slot {
  runId: string;
  position: number;
  trial: number;
}

export interface RolloutWriter {
  add(slot: Slot, result: Result): Promise<void>;
  flush(): Promise<void>;
}

export function rolloutWriter(tx: Db, { pass, scoringHash }: { pass: number; scoringHash: string }): RolloutWriter {
  const batches = new Map<string, { columns: string[]; rows: string[] }>();
  const finishedAt = new Date();
  let size = 0;

  /** Every row of a table must have the same keys. */
  function queue(table: (typeof TABLES)[number], row: object): void {
    const batch = batches.get(table) ?? { columns: Object.keys(row), rows: [] };
    const text = JSON.stringify(row);
    batch.rows.push(text);
    batches.set(table, batch);
    size += text.length;
  }

  async function flush(): Promise<void> {
    for (const table of TABLES) {
      const batch = batches.get(table);
      if (!batch) continue;
      const [name, columns] = [Prisma.raw(`"${table}"`), Prisma.raw(batch.columns.map((one) => `"${one}"`).join())];
      await tx.$executeRaw`
        INSERT INTO ${name} (${columns})
        SELECT ${columns} FROM json_populate_recordset(NULL::${name}, ${`[${batch.rows.join()}]`}::text::json)`;
    }
    batches.clear();
    size = 0;
  }

  async function add(slot: Slot, { outcome, usage, stopReason, friction, events: messages }: Result): Promise<void> {
    const id = rolloutId(slot.runId, slot.position, slot.trial);
    const stopped = stopReason && messages.length > 0;
    const events = stopped ? [...messages, { type: 'stop' as const, reason: stopReason }] : messages;
    const { turns, badToolCalls } = totalsOf(events);
    const failure = outcome.reward === null ? outcome : null;
    const grading =
      outcome.reward === null ? null : gradingColumns({ ...outcome, passed: reaches(outcome.reward, pass) });
    queue('Rollout', {
      id,
      ...slot,
      status: grading ? 'scored' : 'errored',
      attempt: 1,
      finishedAt,
      eventCount: events.length,
      stopReason,
      reward: outcome.reward,
      passed: grading?.passed ?? null,
      mark: grading && (grading.mark ?? friction?.mark ?? null),
      errorKind: failure?.kind ?? null,
      errorMessage: failure && excerpt(failure.message, MAX_ERROR),
      turns,
      badToolCalls: badToolCalls || Math.min(friction?.badToolCalls ?? 0, MAX_INT),
      agentMs: Math.min(Math.round(usage.seconds * 1000), MAX_INT),
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      costUsd: usage.costUsd ?? 0,
      unpricedCalls: usage.costUsd === null ? 1 : 0,
    } satisfies Prisma.RolloutCreateManyInput);
    for (const [seq, event] of events.entries()) {
      queue('Event', { rolloutId: id, seq, data: JSON.stringify(event) } satisfies Prisma.EventCreateManyInput);
      if (size >= BATCH_CHARACTERS) await flush();
    }
    if (grading && grading.scores.length > 0) {
      const { scores, reward, passed } = grading;
      const gradingId = newId();
      queue('Grading', {
        id: gradingId,
        rolloutId: id,
        scoringHash,
        reward,
        passed,
      } satisfies Prisma.GradingCreateManyInput);
      for (const score of scores) queue('Score', { gradingId, ...score } satisfies Prisma.ScoreCreateManyInput);
    }
    if (size >= BATCH_CHARACTERS) await flush();
  }

  return { add, flush };
}
