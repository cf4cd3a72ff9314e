// Drafts in the database. A change is made on one revision and lands only on that one, so no tab undoes another's work.
import { DRAFT_LIMITS, type Draft, type DraftSummary } from '@/lib/core/api/drafts';
import type { Caller, PersonCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { newId } from '@/lib/core/names';
import { excerpt, storableText } from '@/lib/core/text';
import { collisions, fileCounter } from '@/lib/formats/bundle/files';
import { sizeText } from '@/lib/formats/limits';
import { pruneDraftBlobs, removeDraftBlobs, touchDraftBlob } from '@/lib/infra/blobs';
import { db, type Db, type Row } from '@/lib/infra/db';
import { maintains, requirePerson } from '../access';
import { WITH_OWNER } from '../registry/resolve';
import { DraftTree, type TreeFile } from './tree';

type DraftRow = Row.Draft & { namespace: { name: string } };
export type Settings = Partial<Pick<Row.Draft, 'namespaceId' | 'visibility' | 'basedOn'>>;

export interface OpenDraft {
  row: DraftRow;
  tree: DraftTree;
}

function noDraft(): HubError {
  return new HubError('not_found', 'There is no such draft. It may have been published or deleted.');
}

function summaryOf({ id, namespace, name, version, visibility, basedOn, revision, updatedAt }: DraftRow): DraftSummary {
  return {
    id,
    owner: namespace.name,
    name,
    version,
    visibility,
    basedOn,
    revision,
    updatedAt: updatedAt.toISOString(),
  };
}

function describeDraft({ row, tree }: OpenDraft): Draft {
  const published = new Set(tree.published.map(({ path }) => path));
  const { hidden } = tree;
  const files = tree.files.map(({ path, size, executable, hash, dataset, madeFrom }) => ({
    ...{ path, size, executable, hash, dataset },
    published: published.has(path),
    hidden: hidden.has(path),
    madeFrom: madeFrom[0] ?? null,
  }));
  return { ...summaryOf(row), manifest: tree.manifestText, files };
}

/** Only its author opens a draft, and only while they could publish it: it may hold a team's hidden splits. */
export async function openDraft(caller: Caller, id: string): Promise<OpenDraft> {
  const user = requirePerson(caller, 'publish');
  const where = { id: storableText(id), userId: user.userId };
  // The files are read in a second statement, which must see the same revision.
  const found = await db().$transaction(
    (tx) => tx.draft.findFirst({ where, include: { ...WITH_OWNER, files: { omit: { draftId: true } } } }),
    { isolationLevel: 'RepeatableRead' },
  );
  if (!found || !maintains(user, found.namespaceId)) throw noDraft();
  const { files, ...row } = found;
  return { row, tree: await DraftTree.open(row.id, files) };
}

export async function getDraft(caller: Caller, id: string): Promise<Draft> {
  return describeDraft(await openDraft(caller, id));
}

async function draftsOf(client: Db, user: PersonCaller): Promise<DraftRow[]> {
  const rows = await client.draft.findMany({
    where: { userId: user.userId },
    include: WITH_OWNER,
    orderBy: { updatedAt: 'desc' },
  });
  return rows.filter(({ namespaceId }) => maintains(user, namespaceId));
}

export async function listDrafts(caller: Caller): Promise<{ drafts: DraftSummary[] }> {
  return { drafts: (await draftsOf(db(), requirePerson(caller, 'publish'))).map(summaryOf) };
}

/** With a revision, only if the draft is still at that one. */
export async function discardDraft(id: string, revision?: number): Promise<void> {
  if ((await db().draft.deleteMany({ where: { id, revision } })).count > 0) await removeDraftBlobs(id);
}

export async function deleteDraft(caller: Caller, id: string): Promise<{ deleted: string }> {
  await discardDraft((await openDraft(caller, id)).row.id);
  return { deleted: id };
}

/** Marks the files that splits name, checks the limits, and gives what a list shows. */
function settle(tree: DraftTree): Pick<Row.Draft, 'name' | 'version'> {
  for (const { file } of tree.splits) if (tree.has(file) && !tree.get(file).dataset) tree.mark(file, { dataset: true });
  const count = fileCounter();
  for (const { path, size } of tree.published) count(path, size);
  const clashes = collisions(tree.files);
  if (clashes.length > 0) throw HubError.of('invalid_request', clashes);
  return { name: excerpt(tree.manifest.text(['name']), 80), version: excerpt(tree.manifest.text(['version']), 80) };
}

async function requireRoom(tx: Db, user: PersonCaller): Promise<void> {
  const ids = (await draftsOf(tx, user)).map(({ id }) => id);
  const { _sum } = await tx.draftFile.aggregate({ where: { draftId: { in: ids } }, _sum: { size: true } });
  const fix = 'Publish or delete one first.';
  if (ids.length > DRAFT_LIMITS.drafts) throw tooManyDrafts();
  if ((_sum.size ?? 0) > DRAFT_LIMITS.bytes) {
    throw new HubError('quota_exceeded', `Your drafts can hold ${sizeText(DRAFT_LIMITS.bytes)} together. ${fix}`);
  }
}

function tooManyDrafts(): HubError {
  return new HubError('quota_exceeded', `You can keep ${DRAFT_LIMITS.drafts} drafts. Publish or delete one first.`);
}

/** `fill` puts the files in. If it fails, nothing is left. */
export async function insertDraft(
  user: PersonCaller,
  settings: Settings & { namespaceId: string },
  fill: (tree: DraftTree) => Promise<void>,
): Promise<Draft> {
  if ((await draftsOf(db(), user)).length >= DRAFT_LIMITS.drafts) throw tooManyDrafts();
  const tree = await DraftTree.open(newId(), []);
  try {
    await fill(tree);
    const data = { id: tree.id, userId: user.userId, ...settings, ...settle(tree) };
    const row = await db().$transaction(async (tx) => {
      const created = await tx.draft.create({ data, include: WITH_OWNER });
      await tx.draftFile.createMany({ data: tree.files.map((file) => ({ ...file, draftId: tree.id })) });
      await requireRoom(tx, user);
      return created;
    });
    return describeDraft({ row, tree });
  } catch (error) {
    await removeDraftBlobs(tree.id);
    throw error;
  }
}

export function editConflict(): HubError {
  return new HubError('edit_conflict', 'The draft was changed elsewhere in the meantime. Load it again.');
}

export async function reviseDraft(
  caller: Caller,
  { id, revision }: { id: string; revision: number },
  change: (draft: OpenDraft) => Promise<Settings | void>,
): Promise<Draft> {
  const user = requirePerson(caller, 'publish');
  const draft = await openDraft(user, id);
  if (draft.row.revision !== revision) throw editConflict();
  const { tree } = draft;
  const before = tree.files;
  const settings = (await change(draft)) ?? {};
  const data = { ...settings, ...settle(tree), revision: revision + 1, updatedAt: new Date() };

  const [old, current] = [new Set(before), new Set(tree.files)];
  const [gone, added] = [before.filter((file) => !current.has(file)), tree.files.filter((file) => !old.has(file))];
  const bytes = (files: TreeFile[]): number => files.reduce((sum, { size }) => sum + size, 0);
  for (const { hash } of gone) await touchDraftBlob(id, hash);
  const row = await db().$transaction(async (tx) => {
    if ((await tx.draft.updateMany({ where: { id, revision }, data })).count === 0) throw editConflict();
    await tx.draftFile.deleteMany({ where: { draftId: id, path: { in: gone.map(({ path }) => path) } } });
    await tx.draftFile.createMany({ data: added.map((file) => ({ ...file, draftId: id })) });
    if (bytes(added) > bytes(gone)) await requireRoom(tx, user);
    return tx.draft.findUniqueOrThrow({ where: { id }, include: WITH_OWNER });
  });
  await pruneDraftBlobs(id, new Set(tree.files.map(({ hash }) => hash)));
  return describeDraft({ row, tree });
}
