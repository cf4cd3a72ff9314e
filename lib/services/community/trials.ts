// Every trial of one task that the caller may see, by setup.
import type { SetupTrials, TaskTrials, Trial } from '@/lib/core/api/community';
import type { BoardSetup } from '@/lib/core/api/leaderboards';
import type { Caller } from '@/lib/core/caller';
import type { Ref } from '@/lib/core/names';
import { setupSchema } from '@/lib/core/setup';
import { db } from '@/lib/infra/db';
import { visibleRuns } from '../access';
import { describeSetup, withDifferences } from '../leaderboards/setups';
import { verifiedEndpoints } from '../models/endpoints';
import { resolveVersion } from '../registry/resolve';
import { findTask, type TaskName } from '../registry/tasks';

function tally(setup: BoardSetup, trials: Trial[]): SetupTrials {
  const scored = trials.filter(({ status }) => status === 'scored');
  return {
    ...setup,
    scored: scored.length,
    passed: scored.filter(({ passed }) => passed).length,
    errored: trials.filter(({ status }) => status === 'errored').length,
    meanReward: scored.length > 0 ? scored.reduce((sum, { reward }) => sum + (reward ?? 0), 0) / scored.length : null,
    trials,
  };
}

function byResult(a: SetupTrials, b: SetupTrials): number {
  const rate = ({ passed, scored }: SetupTrials): number => (scored > 0 ? passed / scored : -1);
  const baseline = ({ origin }: SetupTrials): number => Number(origin === 'baseline');
  return baseline(a) - baseline(b) || rate(b) - rate(a) || b.scored - a.scored || a.model.localeCompare(b.model);
}

export async function listTaskTrials(caller: Caller, ref: Ref, name: TaskName): Promise<TaskTrials> {
  const version = await resolveVersion(caller, ref);
  const { task, split, position } = await findTask(caller, version, name);
  const [runs, verified] = await Promise.all([
    db().run.findMany({
      where: { AND: [{ versionId: version.id, split, origin: { not: 'exploit' } }, visibleRuns(caller)] },
      select: { id: true, trials: true, setup: true, setupHash: true, model: true },
      orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    }),
    verifiedEndpoints(),
  ]);
  // By their ids, which spares reading the other tasks of each run.
  const rows = await db().$queryRaw<(Trial & { setupHash: string })[]>`
    SELECT r.id, r."runId", r.trial, r.status::text, r.passed, r.reward, run."setupHash"
    FROM unnest(${runs.map(({ id }) => id)}::text[], ${runs.map(({ trials }) => trials)}::int[],
      ${runs.map(({ setupHash }) => setupHash)}::text[]) WITH ORDINALITY AS run(id, trials, "setupHash", place),
    generate_series(1, run.trials) AS n,
    LATERAL (SELECT * FROM "Rollout" WHERE id = run.id || '-' || ${position}::int || '-' || n LIMIT 1) r
    ORDER BY run.place, r.trial`;

  const trials = new Map<string, Trial[]>();
  for (const { setupHash, ...trial } of rows) {
    if (!trials.get(setupHash)?.push(trial)) trials.set(setupHash, [trial]);
  }
  const setups = [...new Map(runs.map((run) => [run.setupHash, run])).values()].flatMap((run) => {
    const own = trials.get(run.setupHash);
    return own ? [tally(describeSetup({ ...run, setup: setupSchema.parse(run.setup) }, verified), own)] : [];
  });
  return { ref: version.ref, split, id: task.id, setups: withDifferences(setups).sort(byResult) };
}
