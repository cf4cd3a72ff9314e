// The judges of an audit: chosen and sealed as a run's are, and metered by the same wrapper.
import { z } from 'zod';
import type { AuditRequest } from '@/lib/core/api/audits';
import type { Caller } from '@/lib/core/caller';
import { endpointSchema, type Endpoint } from '@/lib/core/model';
import { RolloutError } from '@/lib/core/outcome';
import { judgesOf, type Scoring } from '@/lib/core/scoring';
import type { TranscriptEvent } from '@/lib/core/transcript';
import type { Journal } from '@/lib/engine/journal';
import { modelsAsJudge, type Judge } from '@/lib/engine/judge/ask';
import { meteredModel, type MeteredModel, type MeterOptions } from '@/lib/engine/metered-model';
import { config } from '@/lib/infra/config';
import type { Row } from '@/lib/infra/db';
import { mayUseLoopback } from '../models/endpoints';
import { clientFor } from '../models/client';
import { chooseModel, credentialsSchema } from '../runs/credentials';
import { chooseJudges } from '../runs/judges';
import { requirePrices } from '../runs/prepare';
import { actingAs } from '../teams/owners';
import { auditBudget } from './budget';

const judgesSchema = z.array(endpointSchema);

const sealedSchema = credentialsSchema.pick({ judge: true, panel: true }).extend({ admin: z.boolean() });
export type AuditCredentials = z.infer<typeof sealedSchema>;

export interface Judging {
  judges: Endpoint[];
  credentials: AuditCredentials;
  payerId: string;
  budgetUsd: number | undefined;
}

export function storedJudges({ judges }: Pick<Row.Audit, 'judges'>): Endpoint[] {
  return judgesSchema.parse(judges);
}

/** Undefined where the request names none. */
export async function sealJudges(
  caller: Caller,
  request: AuditRequest,
  scoring: Scoring,
): Promise<Judging | undefined> {
  if (!request.judge && !request.panel?.length) return undefined;
  const payer = await actingAs(caller, request.owner);
  const { setup, credentials } = await chooseJudges(request, scoring, (choice, field) =>
    chooseModel(payer, choice, field),
  );
  const judges = [setup.judge ?? [], setup.panel ?? []].flat();
  const { budgetUsd } = request;
  if (budgetUsd !== undefined) requirePrices(credentials);
  return { judges, credentials: { ...credentials, admin: payer.admin }, payerId: payer.namespaceId, budgetUsd };
}

interface Meter extends Pick<MeterOptions, 'signal' | 'onWait'> {
  onCall(call: Extract<TranscriptEvent, { type: 'call' }>): void;
}

/** In a run, a judge that cannot be reached is the environment's error. Here that would be read as a flaw. */
function blamingProvider(model: MeteredModel): MeteredModel {
  return (request, msLeft) =>
    model(request, msLeft).catch((error: unknown) => {
      throw error instanceof RolloutError ? new RolloutError('provider', error.message) : error;
    });
}

/** Null for an audit without judges. */
export async function openJudges(
  audit: Row.Audit,
  scoring: Scoring,
  { onCall, ...meter }: Meter,
): Promise<((journal: Journal) => Judge) | null> {
  const endpoints = storedJudges(audit);
  if (endpoints.length === 0) return null;
  const { judge, panel = [], admin } = sealedSchema.parse(audit.credentials);
  const names = judgesOf(scoring);
  const models = await Promise.all(
    endpoints.map(async (endpoint, index) => {
      const credential = [judge, ...panel][index];
      const client = await clientFor(endpoint, credential, mayUseLoopback(admin));
      return { name: names[index] ?? endpoint.model, client, price: credential?.price ?? null };
    }),
  );
  // Where an earlier attempt's cost is unknown, it may have been all of the budget.
  const budgetOf = audit.budgetUsd === null ? null : auditBudget(audit.budgetUsd, audit.costUsd ?? audit.budgetUsd);
  return (episode) => {
    const journal: Journal = {
      save: () => episode.save(),
      append(event) {
        if (event.type === 'call') onCall(event);
        episode.append(event);
      },
    };
    const shared = { ...meter, journal, backoffMs: config().ENVHUB_MODEL_BACKOFF_MS };
    return modelsAsJudge(
      new Map(
        models.map(({ name, ...model }) => [
          name,
          blamingProvider((request, msLeft) => {
            const budget = budgetOf?.() ?? null;
            // A call that is stopped before it is sent must not keep others waiting for its hold.
            return meteredModel({ ...model, ...shared, role: 'judge', budget })(request, msLeft).finally(() =>
              budget?.settle(0),
            );
          }),
        ]),
      ),
    );
  };
}
