// Which tasks two runs share, and how each did on them.
import { db } from '@/lib/infra/db';
import type { FoundRun } from '../runs/find';

export interface TaskResult {
  key: string;
  taskHash: string;
  group: string | null;
  scored: number;
  passed: number;
  /** The first passing and failing rollouts, where there are any. */
  pass: string | null;
  failure: string | null;
}

export interface Pair {
  a: TaskResult;
  b: TaskResult;
}

function scoredTasks({ id, versionId, split }: FoundRun): Promise<TaskResult[]> {
  return db().$queryRaw<TaskResult[]>`
    SELECT task.key, task."taskHash", task.group, tally.scored, tally.passed, tally.pass, tally.failure FROM (
      SELECT position, count(*)::int AS scored, (count(*) FILTER (WHERE passed))::int AS passed,
        min(id COLLATE "C") FILTER (WHERE passed) AS pass, min(id COLLATE "C") FILTER (WHERE NOT passed) AS failure
      FROM "Rollout" WHERE "runId" = ${id} AND status = 'scored' GROUP BY position) tally
    JOIN "VersionTask" task ON task."versionId" = ${versionId} AND task.split = ${split} AND task.position = tally.position
    ORDER BY tally.position`;
}

/**
 * Tasks pair up by id and content, so a task that was edited between two versions is left out. Within an environment of
 * imported results the id alone decides, since a file may or may not carry the prompts.
 */
export async function pairTasks(a: FoundRun, b: FoundRun): Promise<Pair[]> {
  const [ofA, ofB] = await Promise.all([scoredTasks(a), scoredTasks(b)]);
  const { environment } = a.version;
  const byIdAlone = environment.resultsOnly && environment.id === b.version.environment.id;
  const others = new Map(ofB.map((task) => [task.key, task]));
  return ofA.flatMap((task) => {
    const other = others.get(task.key);
    return other && (byIdAlone || other.taskHash === task.taskHash) ? [{ a: task, b: other }] : [];
  });
}
