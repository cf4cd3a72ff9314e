// Who pays for a regrade's judges, and where they are called. A key is only ever one of the payer's own.
import type { RegradeRequest } from '@/lib/core/api/versions';
import type { UserCaller } from '@/lib/core/caller';
import { judgeEndpoints } from '@/lib/core/setup';
import { db } from '@/lib/infra/db';
import { chooseModel, credentialsSchema } from '../runs/credentials';
import { chooseJudges, type ChosenJudges } from '../runs/judges';
import { spendsFor, within } from '../teams/owners';
import type { Plan, SourceRun } from './plan';

/** The caller, acting for the owner of one of the runs, or else for the version's owner, or else for themselves. */
export function payerFor(user: UserCaller, { to }: Plan, runs: SourceRun[]): UserCaller {
  const owners = [...runs.map(({ owner }) => owner), { id: to.environment.namespaceId, name: to.owner }];
  const owner = owners.find(({ id }) => spendsFor(user, id));
  return owner ? within(user, owner) : user;
}

function judgesOfOwnRun(payer: UserCaller, wanted: string[], runs: SourceRun[]): ChosenJudges | undefined {
  for (const { ownerId, setup, credentials } of runs) {
    const { judge, panel } = credentialsSchema.parse(credentials);
    const models = judgeEndpoints(setup).map(({ model }) => model);
    if (ownerId !== payer.namespaceId || !judge || JSON.stringify(models) !== JSON.stringify(wanted)) continue;
    return { setup: { judge: setup.judge, panel: setup.panel }, credentials: { judge, panel }, standard: true };
  }
  return undefined;
}

/** Those of the request, or else those of one of the payer's own runs, or else the payer's saved models of those names. */
export async function judgesFor(
  payer: UserCaller,
  plan: Plan,
  runs: SourceRun[],
  request: Pick<RegradeRequest, 'judge' | 'panel'>,
): Promise<ChosenJudges> {
  const choose = (choices: typeof request): Promise<ChosenJudges> =>
    chooseJudges(choices, plan.to.manifest.scoring, (choice, field) => chooseModel(payer, choice, field));
  if (request.judge ?? request.panel) return choose(request);
  const own = judgesOfOwnRun(payer, plan.judges, runs);
  if (own) return own;
  const saved = await db().model.findMany({
    where: { namespaceId: payer.namespaceId, name: { in: plan.judges } },
    distinct: 'name',
  });
  const [judge, ...panel] = plan.judges.map((model) => ({ model }));
  return choose(saved.length === plan.judges.length ? { judge, panel } : {});
}
