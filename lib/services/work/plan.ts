// What every attempt of a run needs, loaded once and kept until the owner changes the run.
import { LRUCache } from 'lru-cache';
import { createModelClient } from '@/lib/adapters/models';
import type { Definition } from '@/lib/core/definition';
import type { Harness } from '@/lib/core/manifest';
import type { Endpoint, ModelClient, Price, Sampling } from '@/lib/core/model';
import { setupSchema, type Baseline } from '@/lib/core/setup';
import { db } from '@/lib/infra/db';
import { mayUseLoopback } from '../models/endpoints';
import { loadDefinition } from '../registry/definition';
import { credentialsSchema, keyOf, type Credential } from '../runs/credentials';

/** Short, so that a key that was replaced or removed in the settings soon stops being used. */
const PLAN_TTL_MS = 15_000;

export interface PlannedModel {
  client: ModelClient;
  price: Price | null;
}

export interface RunPlan {
  definition: Definition;
  scoringHash: string;
  /** With the run's limits in place of the version's. */
  harness: Harness;
  agent: { kind: 'model'; model: PlannedModel; sampling: Sampling } | { kind: 'baseline'; baseline: Baseline };
  judge: PlannedModel | null;
  budgeted: boolean;
}

const definitions = new LRUCache<string, Definition>({
  max: 200,
  ignoreFetchAbort: true,
  fetchMethod: (versionId) => loadDefinition(versionId),
});

/** Versions never change, so an entry is never stale. */
export function cachedDefinition(versionId: string): Promise<Definition> {
  return definitions.forceFetch(versionId);
}

async function loadPlan(runId: string): Promise<RunPlan> {
  const run = await db().run.findUniqueOrThrow({
    where: { id: runId },
    include: { version: { select: { scoringHash: true } }, owner: { select: { user: { select: { admin: true } } } } },
  });
  const { agent, judge, limits } = setupSchema.parse(run.setup);
  if (agent.kind === 'upload') throw new Error('An uploaded run has nothing to execute.');
  const credentials = credentialsSchema.parse(run.credentials);
  const definition = await cachedDefinition(run.versionId);
  const allowLoopback = mayUseLoopback(run.owner.user?.admin ?? false);

  async function planModel(endpoint: Endpoint, credential: Credential | undefined): Promise<PlannedModel> {
    const apiKey = credential ? await keyOf(credential, endpoint) : null;
    return { client: createModelClient(endpoint, { apiKey, allowLoopback }), price: credential?.price ?? null };
  }

  const { harness } = definition.manifest;
  return {
    definition,
    scoringHash: run.version.scoringHash,
    harness: { ...harness, limits: { ...harness.limits, ...limits } },
    agent:
      agent.kind === 'model'
        ? { kind: 'model', model: await planModel(agent, credentials.agent), sampling: agent.sampling }
        : agent,
    judge: judge ? await planModel(judge, credentials.judge) : null,
    budgeted: run.budgetUsd !== null,
  };
}

const plans = new LRUCache<string, RunPlan, string>({
  max: 1000,
  ttl: PLAN_TTL_MS,
  ttlAutopurge: true,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context: runId }) => loadPlan(runId),
});

export function planOf({ runId, epoch }: { runId: string; epoch: number }): Promise<RunPlan> {
  return plans.forceFetch(`${runId} ${epoch}`, { context: runId });
}
