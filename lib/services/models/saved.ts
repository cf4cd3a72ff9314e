// Saved models are for their user, or their team's maintainers, and not for admins: using one spends the owner's money.
import type { ConnectionChanges, ModelChanges, ModelList, NewModel, SavedModel } from '@/lib/core/api/models';
import { normaliseBaseUrl } from '@/lib/core/base-url';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { priceSchema, providerSchema, rateLimitSchema, type RateLimit } from '@/lib/core/model';
import { newId } from '@/lib/core/names';
import { hostedPresetAt, providerAt } from '@/lib/core/presets';
import { db, isUniqueViolation, Prisma, type Row } from '@/lib/infra/db';
import { seal } from '@/lib/infra/secrets';
import { ownNamespaces, requireUser } from '../access';
import { WITH_OWNER } from '../registry/resolve';
import { recordActivity } from '../teams/activity';
import { actingAs, spendsFor, within } from '../teams/owners';
import { checkEndpoint, verifiedEndpoints } from './endpoints';

const MAX_SAVED_MODELS = 500;

type OwnedModel = Row.Model & { namespace: { name: string } };

function present(row: OwnedModel, verified: Set<string>): SavedModel {
  return {
    id: row.id,
    owner: row.namespace.name,
    label: row.label,
    provider: providerSchema.parse(row.provider),
    baseUrl: row.baseUrl,
    model: row.name,
    hasKey: row.sealedKey !== null,
    price: priceSchema.nullable().parse(row.price),
    rateLimit: rateLimitSchema.nullable().parse(row.rateLimit),
    verified: verified.has(row.baseUrl),
    createdAt: row.createdAt.toISOString(),
  };
}

function noSuchModel(id: string): HubError {
  return new HubError('not_found', `You have no saved model "${id}". See yours with: envhub models list`);
}

function usable(caller: Caller): Prisma.ModelWhereInput {
  return { namespaceId: { in: ownNamespaces(requireUser(caller, 'run')).filter((id) => spendsFor(caller, id)) } };
}

/** With the caller as its owner. */
export async function findOwnModel(caller: Caller, id: string): Promise<{ row: OwnedModel; owner: UserCaller }> {
  const row = await db().model.findFirst({ where: { id, ...usable(caller) }, include: WITH_OWNER });
  if (!row) throw noSuchModel(id);
  return { row, owner: within(requireUser(caller, 'run'), { id: row.namespaceId, name: row.namespace.name }) };
}

function recordModel(
  owner: UserCaller,
  action: `model.${'saved' | 'changed' | 'deleted'}`,
  { label, baseUrl }: Row.Model,
): Promise<void> {
  const detail = `at ${new URL(baseUrl).host}`;
  return recordActivity(db(), owner, { namespaceId: owner.namespaceId, action, subject: label, detail });
}

/** The caller's own, and those of the teams that they maintain. */
export async function usableModels(caller: Caller): Promise<SavedModel[]> {
  const rows = await db().model.findMany({ where: usable(caller), orderBy: { label: 'asc' }, include: WITH_OWNER });
  const verified = await verifiedEndpoints();
  return rows.map((row) => present(row, verified));
}

export function keyRequired(message: string, fix: string): HubError {
  return HubError.of('key_required', [{ field: 'apiKey', message, fix }]);
}

function sealFor(baseUrl: string, apiKey: string | null | undefined): string | null {
  if (apiKey) return seal(apiKey, baseUrl);
  const preset = hostedPresetAt(baseUrl);
  if (preset) throw keyRequired(`${preset.name} needs an API key.`, 'Enter yours.');
  return null;
}

type Connection = Pick<Row.Model, 'provider' | 'baseUrl' | 'name' | 'sealedKey'>;

/** Where a saved model would point after the changes. Its key never follows it to another base URL. */
export async function changedConnection(
  caller: Caller,
  row: Row.Model,
  changes: ConnectionChanges,
): Promise<Connection> {
  const baseUrl = normaliseBaseUrl(changes.baseUrl ?? row.baseUrl);
  const moved = baseUrl !== row.baseUrl;
  if (moved) await checkEndpoint(caller, baseUrl);
  if (moved && row.sealedKey && changes.apiKey === undefined) {
    throw keyRequired('The saved key is only ever sent to the old base URL.', 'Enter the key again, or remove it.');
  }
  return {
    provider: changes.provider ?? ((moved && hostedPresetAt(baseUrl)?.provider) || row.provider),
    baseUrl,
    name: changes.model ?? row.name,
    sealedKey: moved || changes.apiKey !== undefined ? sealFor(baseUrl, changes.apiKey) : row.sealedKey,
  };
}

/** One with neither rate is none. */
function storedLimit(limit: RateLimit | null | undefined): RateLimit | typeof Prisma.DbNull {
  return limit?.requestsPerMinute || limit?.tokensPerMinute ? limit : Prisma.DbNull;
}

async function underLabel<Written>(label: string, write: Promise<Written>): Promise<Written> {
  try {
    return await write;
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    const message = `You already have a model labelled "${label}".`;
    throw HubError.of('name_taken', [{ field: 'label', message, fix: 'Give this one another label.' }]);
  }
}

/** In order of label; all of them, unless a limit is given. */
export async function listModels(
  caller: Caller,
  { cursor, limit, owner }: { cursor?: string; limit?: number; owner?: string } = {},
): Promise<ModelList> {
  const { namespaceId } = await actingAs(caller, owner);
  const [rows, verified] = await Promise.all([
    db().model.findMany({
      where: { namespaceId, label: { gt: cursor } },
      orderBy: { label: 'asc' },
      include: WITH_OWNER,
      take: limit && limit + 1,
    }),
    verifiedEndpoints(),
  ]);
  const models = rows.slice(0, limit).map((row) => present(row, verified));
  return { models, nextCursor: (rows.length > models.length && models.at(-1)?.label) || null };
}

export async function getModel(caller: Caller, id: string): Promise<SavedModel> {
  return present((await findOwnModel(caller, id)).row, await verifiedEndpoints());
}

export async function createModel(caller: Caller, input: NewModel): Promise<SavedModel> {
  const owner = await actingAs(caller, input.owner);
  const { namespaceId } = owner;
  const baseUrl = await checkEndpoint(owner, input.baseUrl);
  if ((await db().model.count({ where: { namespaceId } })) >= MAX_SAVED_MODELS) {
    throw new HubError('too_large', `You can save ${MAX_SAVED_MODELS} models at most. Delete one first.`);
  }
  const data = {
    id: newId(),
    namespaceId,
    label: input.label ?? input.model,
    provider: input.provider ?? providerAt(baseUrl),
    baseUrl,
    name: input.model,
    sealedKey: sealFor(baseUrl, input.apiKey),
    price: input.price ?? Prisma.DbNull,
    rateLimit: storedLimit(input.rateLimit),
  };
  const row = await underLabel(data.label, db().model.create({ data, include: WITH_OWNER }));
  await recordModel(owner, 'model.saved', row);
  return present(row, await verifiedEndpoints());
}

export async function updateModel(caller: Caller, id: string, changes: ModelChanges): Promise<SavedModel> {
  const { row, owner } = await findOwnModel(caller, id);
  const connection = await changedConnection(owner, row, changes);
  // A label that only repeated the model's name would otherwise name the wrong model.
  const label = changes.label ?? (row.label === row.name ? connection.name : row.label);
  const rateLimit = changes.rateLimit === undefined ? undefined : storedLimit(changes.rateLimit);
  const data = { ...connection, label, rateLimit, price: changes.price === null ? Prisma.DbNull : changes.price };
  const [updated] = await underLabel(label, db().model.updateManyAndReturn({ where: { id }, data }));
  if (!updated) throw noSuchModel(id);
  await recordModel(owner, 'model.changed', updated);
  return present({ ...row, ...updated }, await verifiedEndpoints());
}

export async function deleteModel(caller: Caller, id: string): Promise<SavedModel> {
  const { row, owner } = await findOwnModel(caller, id);
  await db().model.deleteMany({ where: { id } });
  await recordModel(owner, 'model.deleted', row);
  return present(row, await verifiedEndpoints());
}
