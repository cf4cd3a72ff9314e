// A user's saved models. They are the owner's alone, admins included, since using one spends the owner's money.
import type { ConnectionChanges, ModelChanges, ModelList, NewModel, SavedModel } from '@/lib/core/api/models';
import { normaliseBaseUrl } from '@/lib/core/base-url';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { priceSchema, providerSchema } from '@/lib/core/model';
import { newId } from '@/lib/core/names';
import { hostedPresetAt, providerAt } from '@/lib/core/presets';
import { db, isUniqueViolation, Prisma, type Row } from '@/lib/infra/db';
import { seal } from '@/lib/infra/secrets';
import { requireUser } from '../access';
import { checkEndpoint, verifiedEndpoints } from './endpoints';

export const MAX_SAVED_MODELS = 500;

function present(row: Row.Model, verified: Set<string>): SavedModel {
  return {
    id: row.id,
    label: row.label,
    provider: providerSchema.parse(row.provider),
    baseUrl: row.baseUrl,
    model: row.name,
    hasKey: row.sealedKey !== null,
    price: priceSchema.nullable().parse(row.price),
    verified: verified.has(row.baseUrl),
    createdAt: row.createdAt.toISOString(),
  };
}

function noSuchModel(id: string): HubError {
  return new HubError('not_found', `You have no saved model "${id}". See yours with: envhub models list`);
}

export async function findOwnModel(caller: Caller, id: string): Promise<Row.Model> {
  const { namespaceId } = requireUser(caller, 'run');
  const row = await db().model.findFirst({ where: { id, namespaceId } });
  if (!row) throw noSuchModel(id);
  return row;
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
  { cursor, limit }: { cursor?: string; limit?: number } = {},
): Promise<ModelList> {
  const { namespaceId } = requireUser(caller, 'run');
  const [rows, verified] = await Promise.all([
    db().model.findMany({
      where: { namespaceId, label: { gt: cursor } },
      orderBy: { label: 'asc' },
      take: limit && limit + 1,
    }),
    verifiedEndpoints(),
  ]);
  const models = rows.slice(0, limit).map((row) => present(row, verified));
  return { models, nextCursor: (rows.length > models.length && models.at(-1)?.label) || null };
}

export async function getModel(caller: Caller, id: string): Promise<SavedModel> {
  return present(await findOwnModel(caller, id), await verifiedEndpoints());
}

export async function createModel(caller: Caller, input: NewModel): Promise<SavedModel> {
  const { namespaceId } = requireUser(caller, 'run');
  const baseUrl = await checkEndpoint(caller, input.baseUrl);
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
  };
  return present(await underLabel(data.label, db().model.create({ data })), await verifiedEndpoints());
}

export async function updateModel(caller: Caller, id: string, changes: ModelChanges): Promise<SavedModel> {
  const row = await findOwnModel(caller, id);
  const connection = await changedConnection(caller, row, changes);
  // A label that only repeated the model's name would otherwise name the wrong model.
  const label = changes.label ?? (row.label === row.name ? connection.name : row.label);
  const data = { ...connection, label, price: changes.price === null ? Prisma.DbNull : changes.price };
  const [updated] = await underLabel(label, db().model.updateManyAndReturn({ where: { id }, data }));
  if (!updated) throw noSuchModel(id);
  return present(updated, await verifiedEndpoints());
}

export async function deleteModel(caller: Caller, id: string): Promise<SavedModel> {
  const model = await getModel(caller, id);
  await db().model.deleteMany({ where: { id } });
  return model;
}
