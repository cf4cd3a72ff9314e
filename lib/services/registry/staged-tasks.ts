// Tasks are written in batches while the next are read, so memory holds two batches and PostgreSQL works alongside.
// They are staged in a transaction, where a bad last row undoes everything and their version may come after them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isJsonObject, jsonText } from '@/lib/core/json';
import { promptText, type Task } from '@/lib/core/task';
import { excerpt, storableText } from '@/lib/core/text';
import type { PlacedTask } from '@/lib/formats/bundle/dataset';
import { storedContent } from '@/lib/formats/dataset/task';
import { db, isDeadlock, Prisma, type Db } from '@/lib/infra/db';

/** Small, because Prisma keeps the parameters of its last few dozen queries for its debug log. */
const BATCH_CHARACTERS = 150_000;
const PREVIEW_CHARACTERS = 200;
const FACET_CHARACTERS = 100;
const MAX_FACETS = 50;

export function previewOf({ prompt }: Task): string {
  // The user's turn tells tasks apart; a system message is usually the same in all.
  const text =
    typeof prompt === 'string'
      ? prompt
      : (prompt.findLast(({ role }) => role === 'user')?.content ?? promptText(prompt));
  return excerpt(
    text
      .trimStart()
      .slice(0, 4 * PREVIEW_CHARACTERS)
      .replace(/\s{2,}|[^\S ]/g, ' ')
      .trimEnd(),
    PREVIEW_CHARACTERS,
  );
}

function facetsOf({ metadata }: Task): Record<string, string> {
  const facets = Object.entries(metadata).flatMap(([name, value]): [string, string][] => {
    const nested = Array.isArray(value) || isJsonObject(value);
    const text = nested ? '' : jsonText(value);
    const short = text !== '' && Math.max(text.length, name.length) <= FACET_CHARACTERS && !text.includes('\n');
    return short ? [[storableText(name), storableText(text)]] : [];
  });
  return Object.fromEntries(facets.slice(0, MAX_FACETS));
}

/**
 * Checks each staged task's foreign key, once its version exists. That takes seconds for a large dataset, and left to the
 * commit it could hold the one row of `Stamps`, which every launch on the hub needs.
 */
export async function checkStagedTasks(tx: Db): Promise<void> {
  await tx.$executeRaw`SET CONSTRAINTS "VersionTask_versionId_fkey" IMMEDIATE`;
}

/**
 * The transaction for `stageTasks`. Two that store the same new tasks in different orders can deadlock. The one that
 * PostgreSQL then ends runs again, alone.
 */
export async function withTaskStaging<Result>(work: (tx: Db) => Promise<Result>, timeout: number): Promise<Result> {
  const attempt = (lock: Prisma.Sql): Promise<Result> =>
    db().$transaction(
      async (tx) => {
        await tx.$executeRaw`SELECT ${lock}(hashtext('envhub.tasks'))`;
        await tx.$executeRaw`SET CONSTRAINTS "VersionTask_versionId_fkey" DEFERRED`;
        const result = await work(tx);
        await checkStagedTasks(tx);
        return result;
      },
      { timeout },
    );
  try {
    return await attempt(Prisma.sql`pg_advisory_xact_lock_shared`);
  } catch (error) {
    if (!isDeadlock(error)) throw error;
    return attempt(Prisma.sql`pg_advisory_xact_lock`);
  }
}

export interface StagedTasks {
  add(task: PlacedTask): Promise<void>;
  /** Writes what is left. */
  finish(): Promise<void>;
}

export function stageTasks(tx: Db, versionId: string): StagedTasks {
  let batch: string[] = [];
  let size = 0;
  let writing = Promise.resolve();

  async function write(lines: string): Promise<void> {
    await tx.$executeRaw`
      WITH input AS MATERIALIZED (
        SELECT split_part(line, chr(9), 1)::jsonb AS head, split_part(line, chr(9), 2) AS data
        FROM unnest(string_to_array(${lines}::text, chr(10))) line),
      tasks AS (
        INSERT INTO "Task" (hash, data, preview, facets)
        SELECT head->>4, data, head->>5, head->6 FROM input ORDER BY 1 ON CONFLICT (hash) DO NOTHING)
      INSERT INTO "VersionTask" ("versionId", split, position, key, "group", "taskHash")
      SELECT ${versionId}, head->>0, (head->>1)::int, head->>2, head->>3, head->>4 FROM input`;
  }

  async function flush(): Promise<void> {
    const lines = batch.join('\n');
    [batch, size] = [[], 0];
    // The next batch is read while this one is written. A failure surfaces at the next wait, if reading gets that far.
    await writing;
    writing = write(lines);
    writing.catch(() => {});
    // Prisma sends nothing until the event loop turns, which reading alone would not let it do.
    await nextTurn();
  }

  return {
    async add({ task, split, position, group }) {
      const { hash, data } = storedContent(task);
      // JSON holds no bare tab or line end, so the content travels as it is, and is not escaped and parsed once more.
      const row = `${JSON.stringify([split, position, task.id, group, hash, previewOf(task), facetsOf(task)])}\t${data}`;
      batch.push(row);
      if ((size += row.length) >= BATCH_CHARACTERS) await flush();
    },
    async finish() {
      await flush();
      await writing;
    },
  };
}
