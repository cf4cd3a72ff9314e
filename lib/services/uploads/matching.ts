// Which of a split's tasks each task of a file is: by id, or else by prompt.
import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount, plural } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { LIMITS } from '@/lib/formats/limits';
import { promptHash, type FileTask } from '@/lib/formats/results/survey';
import { plainLabel } from '@/lib/formats/results/values';
import { db } from '@/lib/infra/db';
import { storedTask } from '../registry/definition';
import type { Target } from './target';

const PAGE_TASKS = 1000;

export interface SplitTask {
  key: string;
  position: number;
  group: string | null;
}

interface KnownTask extends SplitTask {
  promptHash: string | null;
}

export interface Matching {
  places: Map<FileTask, SplitTask>;
  /** Those that the split lacks, with their places after its own. */
  added: Map<FileTask, SplitTask>;
}

const COLLATOR = new Intl.Collator('en', { numeric: true });

/** Task 2 before task 10, and the same order whatever that of the rows. */
export function natural(a: string, b: string): number {
  return COLLATOR.compare(a, b) || (a < b ? -1 : Number(a > b));
}

async function knownTasks({ version, split }: Target, withPrompts: boolean): Promise<KnownTask[]> {
  const tasks: KnownTask[] = [];
  for (let start = 0; version && start < split.tasks; start += PAGE_TASKS) {
    const rows = await db().$queryRaw<(SplitTask & { data: string | null })[]>`
      SELECT key, position, "group", CASE WHEN ${withPrompts} THEN (SELECT data FROM "Task" WHERE hash = "taskHash") END AS data
      FROM "VersionTask" WHERE "versionId" = ${version.id} AND split = ${split.name}
        AND position >= ${start} AND position < ${start + PAGE_TASKS}`;
    for (const { data, ...task } of rows) {
      tasks.push({ ...task, promptHash: data === null ? null : promptHash(storedTask(task.key, data).prompt) });
    }
  }
  return tasks;
}

/** A prompt that two tasks share names neither. */
function byUniquePrompt(tasks: KnownTask[]): Map<string, KnownTask | undefined> {
  const index = new Map<string, KnownTask | undefined>();
  for (const task of tasks)
    if (task.promptHash) index.set(task.promptHash, index.has(task.promptHash) ? undefined : task);
  return index;
}

function unknownTasks({ version, split, closed }: Target, unknown: FileTask[], all: number): HubError {
  const named = unknown.slice(0, LIMITS.problems / 2).map(({ place, key, hasId }) => ({
    ...place,
    message: hasId ? `There is no task "${excerpt(key, 100)}".` : 'No one task has this prompt.',
  }));
  const message = `The split "${split.name}" of ${version?.ref} lacks ${formatCount(unknown.length)} of the file's ${plural(all, 'task')}.`;
  return HubError.of('invalid_results', [{ message, fix: closed ?? undefined }, ...named]);
}

export async function matchTasks(
  target: Target,
  tasks: FileTask[],
  warn: (problem: Problem) => void,
): Promise<Matching> {
  const hasPrompts = tasks.some((task) => task.promptHash);
  let known = await knownTasks(target, hasPrompts);
  const keys = new Set(known.map(({ key }) => key));
  // A column of "tasks" may hold their prompts.
  if (!hasPrompts && tasks.some(({ key }) => !keys.has(key))) known = await knownTasks(target, true);
  const [byKey, byPrompt] = [new Map(known.map((task) => [task.key, task])), byUniquePrompt(known)];
  const byPlainKey = new Map(known.map((task) => [plainLabel(task.key), task]));

  const places = new Map<FileTask, SplitTask>();
  const holders = new Map<SplitTask, FileTask>();
  const unknown: FileTask[] = [];
  let [renamed, reworded] = [0, 0];
  for (const task of tasks) {
    const named = byKey.get(task.key) ?? byPlainKey.get(plainLabel(task.key));
    const prompted = byPrompt.get(task.promptHash ?? (named ? '' : (promptHash(task.key) ?? '')));
    // Tools number tasks from 0, from 1 or after a shuffle, so an id gives way to a prompt that is exactly another's.
    const match = prompted ?? named;
    if (!match) {
      unknown.push(task);
      continue;
    }
    if (named && match !== named) renamed++;
    if (task.promptHash && match.promptHash && task.promptHash !== match.promptHash) reworded++;
    const rival = holders.get(match);
    if (rival) {
      const message = `"${excerpt(rival.key, 80)}" and "${excerpt(task.key, 80)}" both match the task "${excerpt(match.key, 80)}".`;
      throw HubError.of('invalid_results', [{ ...task.place, message, fix: "Give each row its task's own id." }]);
    }
    holders.set(match, task);
    places.set(task, match);
  }
  if (unknown.length > 0 && target.closed) throw unknownTasks(target, unknown, tasks.length);
  if (renamed > 0) {
    warn({ message: `For ${plural(renamed, 'task')} the id and the prompt name different tasks. The prompt decided.` });
  }
  if (reworded > 0) {
    const message = `For ${plural(reworded, 'task')} matched by id, the file's prompt differs from the environment's.`;
    warn({ message, fix: 'Check that they are the same tasks.' });
  }

  const added = new Map<FileTask, SplitTask>();
  for (const task of unknown.sort((a, b) => natural(a.key, b.key))) {
    const place = { key: task.key, group: task.group, position: target.split.tasks + added.size };
    added.set(task, place);
    places.set(task, place);
  }
  return { places, added };
}
