// verifiers' rollouts, uploaded in batches. They wait as files, and the ordinary import takes them all at the end, so a
// run still appears whole or not at all. Any request may come twice.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { IMPORT_LIMITS, importQuerySchema } from '@/lib/core/api/uploads';
import { roleSchema, scopeSchema, type Caller, type UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { formatRef, newId, parseRef, type Ref, type Visibility } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { sha256 } from '@/lib/formats/bundle/digest';
import type { Bytes } from '@/lib/formats/bytes';
import { sizeText } from '@/lib/formats/limits';
import { verifiersResults } from '@/lib/formats/results/verifiers/results';
import { withStaging } from '@/lib/infra/blobs';
import { db, Prisma, type Row } from '@/lib/infra/db';
import { addHeld, heldNames, openHeld, releaseHeld, startHolding, type Hold } from '@/lib/infra/held-files';
import { log } from '@/lib/infra/log';
import { reads, requireMaintainer, requireUser } from '../access';
import { packageState } from '../packages/state';
import { resolveVersion, type ResolvedVersion } from '../registry/resolve';
import { ownerFor, requireSeenByTeam, within } from '../teams/owners';
import { importResults } from './import';

export type BatchedUpload = Row.BatchedUpload;

export interface UploadDetails {
  name?: string | undefined;
  model?: string | undefined;
  claimed?: number | null | undefined;
}

const closerSchema = z.object({
  kind: z.literal('user'),
  userId: z.string().nullable(),
  namespaceId: z.string(),
  name: z.string(),
  admin: z.boolean(),
  scopes: z.array(scopeSchema),
  teams: z.record(z.string(), roleSchema),
  teamToken: z.string().optional(),
});

function holdOf({ id, ownerId }: Pick<BatchedUpload, 'id' | 'ownerId'>): Hold {
  return { namespaceId: ownerId, key: id };
}

function reread({ id }: BatchedUpload): Promise<BatchedUpload> {
  return db().batchedUpload.findUniqueOrThrow({ where: { id } });
}

function versionIfAny(caller: Caller, ref: Ref): Promise<ResolvedVersion | null> {
  return resolveVersion(caller, ref).catch((error: unknown) => {
    if (error instanceof HubError && error.code === 'not_found') return null;
    throw error;
  });
}

/** `ref.version` is the one that the sender says it ran. Where the hub lacks that, the latest is taken. */
export async function openUpload(
  caller: Caller,
  ref: Ref,
  request: UploadDetails & { model: string; owner: string | undefined; visibility: Visibility },
): Promise<BatchedUpload> {
  const owner = await ownerFor(caller, request.owner, 'run');
  const { model = '' } = parseRequest(importQuerySchema, { model: request.model });
  const latest = { ...ref, version: undefined };
  const found = (ref.version && (await versionIfAny(caller, ref))) || (await versionIfAny(caller, latest));
  // The import would refuse it, but only once every rollout had been sent.
  if (found) requireSeenByTeam(within(requireUser(caller, 'run'), owner), found);
  const pinned = found && !found.environment.resultsOnly;
  const id = newId();
  await startHolding(holdOf({ id, ownerId: owner.id }));
  return db().batchedUpload.create({
    data: {
      id,
      ownerId: owner.id,
      target: pinned ? found.ref : formatRef(latest),
      name: excerpt(request.name?.replace(/\p{Cc}/gu, ' ').trim() || 'samples', 255),
      model,
      visibility: request.visibility,
      claimed: request.claimed,
      batches: [],
    },
  });
}

/** Only its owner's members see one. */
export async function findUpload(caller: Caller, id: string): Promise<BatchedUpload | null> {
  const upload = await db().batchedUpload.findUnique({ where: { id: excerpt(id, 80) } });
  return upload && reads(caller, upload.ownerId) ? upload : null;
}

async function ownUpload(caller: Caller, id: string): Promise<BatchedUpload> {
  requireUser(caller, 'run');
  const upload = await findUpload(caller, id);
  if (!upload) throw new HubError('not_found', `You have no upload ${excerpt(id, 80)}.`);
  requireMaintainer(caller, upload.ownerId, 'run');
  return upload;
}

function closed({ id, message, runId }: BatchedUpload): HubError {
  const why = (runId ? null : message) ?? 'Send more rollouts as a new one.';
  return new HubError('invalid_state', `The upload ${id} is closed. ${why}`);
}

/** Once it is closed, nothing changes. */
export async function amendUpload(
  caller: Caller,
  id: string,
  { model, claimed }: UploadDetails,
): Promise<BatchedUpload> {
  const upload = await ownUpload(caller, id);
  const data = { model: parseRequest(importQuerySchema, { model }).model, claimed };
  await db().batchedUpload.updateMany({ where: { id, status: 'open' }, data });
  return reread(upload);
}

/** `lines` are JSON Lines. */
export async function addBatch(caller: Caller, id: string, lines: string): Promise<void> {
  const upload = await ownUpload(caller, id);
  const [hash, size] = [sha256(lines), Buffer.byteLength(lines)];
  if (upload.batches.includes(hash)) return;
  if (upload.status !== 'open') throw closed(upload);
  if (upload.bytes + size > IMPORT_LIMITS.bytes) {
    throw new HubError('too_large', `An upload can be ${sizeText(IMPORT_LIMITS.bytes)} at most.`);
  }
  await withStaging(async (staging) => {
    const staged = join(/* turbopackIgnore: true */ staging, hash);
    await writeFile(staged, lines);
    if (await addHeld(holdOf(upload), hash, staged)) return;
    const now = await reread(upload);
    if (!now.batches.includes(hash)) throw now.status === 'open' ? lost() : closed(now);
  });
  await db().batchedUpload.updateMany({
    where: { id, status: 'open', NOT: { batches: { has: hash } } },
    data: { batches: { push: hash }, bytes: { increment: size } },
  });
  const after = await reread(upload);
  if (!after.batches.includes(hash)) throw closed(after);
}

function lost(): HubError {
  return new HubError(
    'invalid_state',
    'The upload was left alone for over a day, and its rollouts are gone. Send them again.',
  );
}

async function conclude(
  upload: BatchedUpload,
  data: Partial<Pick<BatchedUpload, 'status' | 'message' | 'runId'>>,
): Promise<BatchedUpload> {
  // Of two closings at once, one may fail for want of the files that the other has imported.
  const from = data.runId ? ['waiting', 'failed'] : ['open', 'waiting'];
  await db().batchedUpload.updateMany({
    where: { id: upload.id, status: { in: from } },
    data: { ...data, closedBy: Prisma.DbNull },
  });
  await releaseHeld(holdOf(upload));
  return reread(upload);
}

/** An eval that broke off is no run: the part that it did would pass for the whole. */
export async function abandonUpload(
  caller: Caller,
  id: string,
  status: 'failed' | 'cancelled',
  message: string | undefined,
): Promise<BatchedUpload> {
  const upload = await ownUpload(caller, id);
  if (upload.status !== 'open') throw closed(upload);
  return conclude(upload, { status, message: excerpt(message ?? `Its sender marked it ${status}.`, 2000) });
}

/**
 * Null while the package is being prepared. Where there are no tasks to match, the results go to an environment of
 * their own, whose name leaves the package's free.
 */
async function destinationOf(
  user: UserCaller,
  upload: BatchedUpload,
  owner: string,
): Promise<{ ref: Ref; visibility: Visibility } | null> {
  const ref = parseRef(upload.target);
  const version = await versionIfAny(user, ref);
  const state = version && (await packageState(version)).state;
  if (state === 'preparing') return null;
  if (state === 'ready') return { ref, visibility: upload.visibility };
  const visibility = version?.environment.visibility === 'private' ? 'private' : upload.visibility;
  return { ref: { owner, name: `${ref.name.slice(0, 56)}-results` }, visibility };
}

async function importUpload(upload: BatchedUpload): Promise<BatchedUpload> {
  const user = closerSchema.parse(upload.closedBy);
  async function* bytes(): Bytes {
    const held = new Set(await heldNames(holdOf(upload)));
    if (!upload.batches.every((hash) => held.has(hash))) throw lost();
    for (const hash of upload.batches) yield* await openHeld(holdOf(upload), hash);
  }
  try {
    const owner = (await db().namespace.findUnique({ where: { id: upload.ownerId } }))?.name;
    if (!owner) throw new HubError('not_found', 'Its owner no longer exists.');
    const destination = await destinationOf(user, upload, owner);
    if (!destination) return upload;
    const { ref, visibility } = destination;
    const query = { fileName: upload.name, model: upload.model, owner, visibility, dryRun: false };
    const { runs, warnings } = await importResults(user, ref, { bytes: bytes() }, query, (source, options) =>
      verifiersResults(source, options, { avg_reward: upload.claimed }),
    );
    // The clients print none of these, so they are kept for whoever reads the evaluation.
    const message = warnings.map((one) => excerpt(one.message, 500).replaceAll('\n', ' ')).join('\n') || null;
    return await conclude(upload, { status: 'imported', message, runId: runs[0]?.id });
  } catch (error) {
    if (!(error instanceof HubError)) throw error;
    return conclude(upload, { status: 'failed', message: excerpt(error.message, 2000) });
  }
}

/**
 * Imports an upload that waits, if its package is no longer being prepared: access was decided when it was closed. Ends
 * one whose sender never came back. A fault of the hub leaves it as it is, so that one upload spoils no list.
 */
export async function settleUpload(upload: BatchedUpload): Promise<BatchedUpload> {
  if (upload.status === 'open' && !(await heldNames(holdOf(upload)))) {
    return conclude(upload, { status: 'failed', message: lost().message });
  }
  if (upload.status !== 'waiting') return upload;
  return importUpload(upload).catch((error: unknown) => {
    log().error({ err: error, upload: upload.id }, 'An upload could not be imported');
    return upload;
  });
}

/** For whoever has prepared a version, or failed to. */
export async function settleUploadsTo(ref: string): Promise<void> {
  for (const upload of await db().batchedUpload.findMany({ where: { status: 'waiting', target: ref } })) {
    await settleUpload(upload);
  }
}

/** Throws where the rollouts cannot be imported. */
export async function closeUpload(caller: Caller, id: string, { claimed }: UploadDetails = {}): Promise<BatchedUpload> {
  const upload = await ownUpload(caller, id);
  await db().batchedUpload.updateMany({
    where: { id, status: 'open' },
    data: { status: 'waiting', claimed, closedBy: closerSchema.parse(caller) },
  });
  const now = await reread(upload);
  const settled = now.status === 'waiting' ? await importUpload(now) : now;
  if (settled.status === 'waiting' || settled.status === 'imported') return settled;
  throw new HubError('invalid_results', settled.message ?? 'The upload failed.');
}
