// Starts a growth, or refuses it before anything is paid for.
import { growthRequestSchema, type Growth, type GrowthRequest } from '@/lib/core/api/growths';
import { parseBand } from '@/lib/core/band';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { newId, type Ref } from '@/lib/core/names';
import { setupName, setupSchema, type Setup } from '@/lib/core/setup';
import { db } from '@/lib/infra/db';
import { deliverGrowths } from '@/lib/infra/queue';
import { requireMaintainer, requireUser } from '../access';
import { findScope, findSource, noSource, type Scope, type Source } from '../bands/source';
import { mayUseLoopback } from '../models/endpoints';
import { refuse } from '../refusals';
import { findEnvironment } from '../registry/resolve';
import { chooseModel, credentialsSchema, type Credentials } from '../runs/credentials';
import { actorOf, recordActivity } from '../teams/activity';
import { actingAs, requireSeenByTeam } from '../teams/owners';
import { environmentSecrets } from '../teams/secret-values';
import { admitRollouts } from '../training/admission';
import { liveWorkers, requireSandbox } from '../work/presence';
import { getGrowth, requirePrices, requireRoom } from './growths';
import { chooseParents, whyUngrowable } from './parents';
import type { Keys, Plan } from './rows';

const USUAL_AGREEMENT = 0.8;

/** The keys are those of the payer's own run of the setup, so no task goes to an endpoint of someone else's choosing. */
async function profiledSetup(
  payer: UserCaller,
  { version }: Scope,
  { described, setups }: Source,
): Promise<{ setup: Setup; credentials: Credentials }> {
  const [run] = setups.flat();
  if (!run || described.kind === 'pooled') refuse('setup', 'Variants are tried on one setup.', 'Choose one.');
  const setup = setupSchema.parse(run.setup);
  if (setup.agent.kind !== 'model') {
    const message = `The hub cannot call ${setupName(setup)}, and so cannot try variants on it.`;
    refuse('setup', message, 'Choose a model that the hub has run.');
  }
  const own = await db().run.findMany({
    where: { ownerId: payer.namespaceId, setupHash: run.setupHash, version: { environmentId: version.environment.id } },
    select: { credentials: true },
    orderBy: { createdAt: 'desc' },
  });
  const credentials = own.map((each) => credentialsSchema.parse(each.credentials)).find(({ agent }) => agent);
  if (credentials) return { setup, credentials };
  const fix = 'Run that setup yourself, if only on one task, or name the team that ran it as the owner.';
  refuse('setup', `"${payer.name}" has no run of this setup of ${setupName(setup)}, and so no key for it.`, fix);
}

export async function startGrowth(caller: Caller, ref: Ref, input: GrowthRequest): Promise<Growth> {
  requireUser(caller, 'run');
  requireMaintainer(caller, (await findEnvironment(caller, ref)).namespaceId, 'run');
  const request = parseRequest(growthRequestSchema, input);
  const { attempts, trials, budgetUsd, agree = Math.ceil(USUAL_AGREEMENT * attempts) } = request;
  if (agree > attempts || 2 * agree <= attempts)
    refuse('agree', `${agree} is no majority of ${attempts} attempts.`, 'Give over half of them, and at most all.');
  const band = parseBand(request.band);
  const scope = await findScope(caller, ref, request);
  const { version, split } = scope;
  const { manifest, environment } = version;
  const obstacle = whyUngrowable({ manifest, resultsOnly: environment.resultsOnly }, split.name);
  if (obstacle) throw new HubError('not_growable', `${version.ref} cannot be grown. ${obstacle}`);
  if (version.yanked) throw new HubError('version_yanked', `${version.ref} was yanked. Grow another version.`);
  requireSandbox(manifest, await liveWorkers());
  await environmentSecrets(environment.id, manifest.secrets ?? []);
  const { source } = await findSource(caller, scope, request);
  if (!source) throw noSource(scope);

  const payer = await actingAs(caller, request.owner);
  requireSeenByTeam(payer, version);
  const { setup, credentials } = await profiledSetup(payer, scope, source);
  if (credentials.agent && request.setupPrice) credentials.agent.price = request.setupPrice;
  const proposer = await chooseModel(payer, request.proposer, 'proposer.model');
  const checker = request.checker ? await chooseModel(payer, request.checker, 'checker.model') : proposer;
  const plan: Plan = { band, setup, proposer: proposer.endpoint, checker: checker.endpoint, attempts, agree, trials };
  const keys: Keys = {
    ...{ proposer: proposer.credential, checker: checker.credential, setup: credentials },
    allowLoopback: mayUseLoopback(payer.admin),
  };
  if (budgetUsd !== undefined) requirePrices(keys);
  const seeds = await chooseParents(scope, source, { ...request, band });

  const [id, charged] = [newId(), seeds.length * (attempts + trials)];
  const refund = await admitRollouts(payer.namespaceId, version, charged);
  try {
    await db().$transaction(async (tx) => {
      await requireRoom(tx, payer.namespaceId);
      await tx.growth.create({
        data: {
          ...{ id, versionId: version.id, split: split.name, payerId: payer.namespaceId, actor: actorOf(caller) },
          ...{ plan, credentials: keys, budgetUsd, charged, variants: { createMany: { data: seeds } } },
        },
      });
      const about = { subject: version.ref, detail: `with ${proposer.endpoint.model}` };
      await recordActivity(tx, caller, { ...about, namespaceId: payer.namespaceId, action: 'task.grown' });
    });
  } catch (error) {
    await refund(charged);
    throw error;
  }
  deliverGrowths([{ id, number: 1 }]);
  return getGrowth(caller, id, 'run');
}
