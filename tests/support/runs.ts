import type { UserCaller } from '@/lib/core/caller';
import type { Sampling } from '@/lib/core/model';
import { newId, parseRef, rolloutId } from '@/lib/core/names';
import { setupName, type Setup } from '@/lib/core/setup';
import { db, type Prisma } from '@/lib/infra/db';
import { pickSplit, resolveVersion } from '@/lib/services/registry/resolve';
import { setupHash } from '@/lib/services/runs/setup-hash';

export interface StoredRun {
  model?: string;
  /** By task, then trial. Null is a provider error; a task with no trials is left out of the run. */
  rewards: (number | null)[][];
  split?: string;
  baseUrl?: string;
  sampling?: Sampling;
  /** In place of the one made from model, baseUrl and sampling. */
  setup?: Setup;
  /** Of each rollout; unknown when left out. */
  costUsd?: number;
  /** Columns of the run, and of each rollout, to set otherwise. */
  run?: Partial<Prisma.RunUncheckedCreateInput>;
  rollout?: (position: number, trial: number) => Partial<Prisma.RolloutCreateManyInput>;
}

/** Writes a finished run straight to the database, for tests of what is made from results. Gives its id. */
export async function storeRun(caller: UserCaller, ref: string, stored: StoredRun) {
  const { model = 'model', baseUrl = 'http://127.0.0.1:9/v1', sampling = {}, rewards, costUsd } = stored;
  const setup = stored.setup ?? { agent: { kind: 'model', provider: 'openai', baseUrl, model, sampling } };
  const version = await resolveVersion(caller, parseRef(ref));
  const split = pickSplit(version, stored.split);
  const taskCount = rewards.filter((trials) => trials.length > 0).length;
  const id = newId();

  await db().run.create({
    data: {
      id,
      ownerId: caller.namespaceId,
      versionId: version.id,
      split: split.name,
      selection: taskCount === split.tasks ? 'all' : 'sample',
      origin: setup.agent.kind === 'model' ? 'hosted' : setup.agent.kind,
      visibility: 'public',
      setup,
      setupHash: setupHash(setup),
      model: setupName(setup),
      standard: !setup.limits,
      taskCount,
      trials: rewards.reduce((most, trials) => Math.max(most, trials.length), 0),
      concurrency: 1,
      credentials: {},
      status: 'completed',
      finishedAt: new Date(),
      ...stored.run,
    },
  });
  const data = rewards.flatMap((trials, position) =>
    trials.map((reward, index): Prisma.RolloutCreateManyInput => {
      const outcome =
        reward === null
          ? ({ status: 'errored', errorKind: 'provider', errorMessage: 'The provider answered 500.' } as const)
          : ({
              status: 'scored',
              reward,
              passed: reward >= version.manifest.scoring.pass,
              stopReason: 'finished',
            } as const);
      const usage = reward !== null && {
        turns: 1,
        inputTokens: 10,
        outputTokens: 5,
        costUsd,
        unpricedCalls: costUsd === undefined ? 1 : 0,
      };
      const trial = index + 1;
      return {
        id: rolloutId(id, position, trial),
        runId: id,
        position,
        trial,
        attempt: 1,
        ...outcome,
        ...usage,
        ...stored.rollout?.(position, trial),
      };
    }),
  );
  await db().rollout.createMany({ data });
  return id;
}
