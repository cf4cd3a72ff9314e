// A version appears whole or not at all: its files are stored first, and one transaction then writes every row.
import pLimit from 'p-limit';
import type { OnProgress } from '@/lib/core/api/progress';
import type { Publication } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { formatRef, newId, type Visibility } from '@/lib/core/names';
import { storableText } from '@/lib/core/text';
import { compareVersions } from '@/lib/core/version-order';
import { checkManifest, taskChecker } from '@/lib/engine/check';
import { adapt } from '@/lib/formats/bundle/adapt';
import { openBundle, type Bundle } from '@/lib/formats/bundle/bundle';
import { markedFiles, readDataset } from '@/lib/formats/bundle/dataset';
import { digestOf, harnessHash, saltedHash, scoringHash, type HashedFile } from '@/lib/formats/bundle/digest';
import type { BundleFile } from '@/lib/formats/bundle/files';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import { archiveTooLarge, unpackArchive } from '@/lib/formats/bundle/unpack';
import type { Bytes } from '@/lib/formats/bytes';
import { LIMITS } from '@/lib/formats/limits';
import { PROJECT_FILE } from '@/lib/formats/python/project';
import { keepBlobs, withStaging } from '@/lib/infra/blobs';
import { db, noteNewRows, type Db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { shared } from '@/lib/infra/shared';
import { requireStanding } from '../access';
import { auditNewVersion } from '../audits/queueing';
import { spareBlobs } from '../expiry/blobs';
import { queueImageOf } from '../images/queueing';
import { packageState } from '../packages/state';
import { refreshCatalogue } from '../search/entries';
import { recordActivity } from '../teams/activity';
import { ownerFor } from '../teams/owners';
import { requireQuota } from '../teams/quotas';
import { carryOnPublish } from '../versions/regrade';
import { whileFrozen } from './frozen';
import { storedSplits, WITH_OWNER, type OwnedEnvironment } from './resolve';
import { checkStagedTasks, stageTasks, withTaskStaging } from './staged-tasks';
import { chooseLatest, lockEnvironment } from './versions';

const CHECKS = { checkManifest, taskChecker };

// Each holds a database connection for as long as it reads rows, and pages need the others.
const writers = shared('publishers', () => pLimit(3));

/** Enough for the largest dataset on a busy machine. */
const WRITE_MS = 30 * 60 * 1000;

interface Target {
  /** Null for the hub itself, which has no quota and keeps no log. */
  caller: Caller | null;
  namespaceId: string;
  /** Of an environment that this creates. */
  visibility: Visibility;
  /** Refuse where the environment exists with another visibility, rather than publish to more or fewer than meant. */
  insist: boolean;
  /** The version that an environment which this creates was forked from. */
  forkedFromId?: string | undefined;
  onProgress?: OnProgress | undefined;
}

/** With hashes that cannot confirm a guess at what is withheld. */
function salted({ salt }: OwnedEnvironment, files: Bundle['files']): HashedFile[] {
  return files.map((file) => (file.hidden ? { ...file, hash: saltedHash(file.hash, salt) } : file));
}

function refIn({ namespace, name }: OwnedEnvironment, version?: string): string {
  return formatRef({ owner: namespace.name, name, version });
}

function taskCount({ splits }: Pick<Publication, 'splits'>): number {
  return splits.reduce((sum, { tasks }) => sum + tasks, 0);
}

// These are pages of the hub, and `admin` is also a user.
export const PAGE_ADDRESSES = new Set([
  'admin/signup',
  'admin/endpoints',
  'admin/quotas',
  'admin/takedowns',
  'admin/system',
]);

function refuseMisfit(environment: OwnedEnvironment, target: Target): void {
  const name = refIn(environment);
  if (target.caller) requireStanding(environment);
  if (environment.resultsOnly || PAGE_ADDRESSES.has(name)) {
    const use = environment.resultsOnly ? 'holds imported results' : "is one of the hub's own pages";
    throw new HubError('name_taken', `${name} ${use}. Choose another name in ${MANIFEST_FILE}.`);
  }
  if (target.insist && target.visibility !== environment.visibility) {
    const fix = `Run \`envhub visibility ${name} ${target.visibility}\` first, or push without a visibility.`;
    throw new HubError('invalid_state', `${name} is ${environment.visibility}, and so are all its versions. ${fix}`);
  }
}

/** What is already published under the bundle's version, if it is this very content. Refuses other content. */
async function findPublished(
  client: Db,
  environment: OwnedEnvironment,
  { manifest, files }: Bundle,
): Promise<Publication | null> {
  const taken = await client.version.findMany({ where: { environmentId: environment.id }, select: { version: true } });
  const { version } = taken.find((one) => compareVersions(one.version, manifest.version) === 0) ?? manifest;
  const earlier = await client.version.findUnique({
    where: { environmentId_version: { environmentId: environment.id, version } },
    select: {
      digest: true,
      splits: true,
      yankedAt: true,
      files: { where: { withheld: true }, select: { path: true } },
    },
  });
  if (!earlier) return null;
  const ref = refIn(environment, version);
  // The same files withhold the same ones, so no row need be read to tell.
  const withheld = new Set(earlier.files.map(({ path }) => path));
  const marked = files.map((file) => ({ ...file, hidden: withheld.has(file.path) }));
  if (earlier.digest !== digestOf(salted(environment, marked))) {
    const message = `${ref} is already published with other content, and a version never changes.`;
    throw HubError.of('version_conflict', [
      { file: manifest.package ? PROJECT_FILE : MANIFEST_FILE, field: 'version', message, fix: 'Raise the version.' },
    ]);
  }
  return {
    ref,
    digest: earlier.digest,
    created: false,
    visibility: environment.visibility,
    splits: storedSplits(earlier.splits),
    columns: {},
    warnings: earlier.yankedAt ? [{ message: `${ref} is yanked.`, fix: `\`envhub unyank ${ref}\` restores it.` }] : [],
  };
}

async function fitQuota(client: Db, { caller, namespaceId }: Target, { manifest, files }: Bundle): Promise<void> {
  if (!caller) return;
  const existing = await client.environment.count({ where: { namespaceId, name: manifest.name } });
  const blobs = files.map(({ hash, size }) => ({ blob: hash, size }));
  await requireQuota(client, namespaceId, { environments: 1 - existing, files: blobs });
}

async function claimEnvironment(tx: Db, target: Target, name: string): Promise<OwnedEnvironment> {
  const { namespaceId, visibility, forkedFromId } = target;
  const { count } = await tx.environment.createMany({
    data: { id: newId(), namespaceId, name, visibility, forkedFromId },
    skipDuplicates: true,
  });
  if (forkedFromId && count === 0)
    throw new HubError('name_taken', `The name "${name}" is taken. Give the fork another.`);
  const where = { namespaceId_name: { namespaceId, name } };
  await lockEnvironment(tx, (await tx.environment.findUniqueOrThrow({ where, select: { id: true } })).id);
  return tx.environment.findUniqueOrThrow({ where, include: WITH_OWNER });
}

async function writeVersion(tx: Db, bundle: Bundle, target: Target): Promise<Publication> {
  const { manifest, readme } = bundle;
  const id = newId();
  const tasks = stageTasks(tx, id);
  const report = await readDataset(bundle, CHECKS, tasks.add, target.onProgress);
  await tasks.finish();
  const files = markedFiles(bundle, report);
  target.onProgress?.({ stage: 'storing', fraction: null, tasks: taskCount(report) });
  await fitQuota(tx, target, bundle);
  const environment = await claimEnvironment(tx, target, manifest.name);
  refuseMisfit(environment, target);
  // Asked under the lock, since another push may have come first while the rows were read.
  const earlier = await findPublished(tx, environment, bundle);
  if (earlier) {
    await tx.versionTask.deleteMany({ where: { versionId: id } });
    return earlier;
  }

  const hashed = salted(environment, files);
  const digest = digestOf(hashed);
  await spareBlobs(
    tx,
    files.map(({ hash }) => hash),
  );
  await keepBlobs(files);
  const { splits, columns } = report;
  await tx.version.createMany({
    data: {
      id,
      environmentId: environment.id,
      version: manifest.version,
      digest,
      harnessHash: harnessHash(manifest, hashed),
      scoringHash: scoringHash(manifest, hashed),
      manifest: JSON.stringify(manifest),
      description: storableText(manifest.description),
      tags: manifest.tags,
      license: manifest.license === undefined ? null : storableText(manifest.license),
      readme: readme && storableText(readme),
      splits,
    },
  });
  await tx.versionFile.createMany({
    data: files.map(({ path, hash, size, executable, hidden }) => ({
      versionId: id,
      path,
      blob: hash,
      size,
      executable,
      withheld: hidden,
    })),
  });
  // Before the change of the latest version, which holds up the environment's launches until the commit.
  await checkStagedTasks(tx);
  const latestVersionId = await chooseLatest(tx, environment.id);
  await tx.environment.update({ where: { id: environment.id }, data: { latestVersionId, updatedAt: new Date() } });

  const ref = refIn(environment, manifest.version);
  if (target.caller) {
    const change = { namespaceId: target.namespaceId, subject: ref, path: `/${refIn(environment)}` };
    await recordActivity(tx, target.caller, {
      ...change,
      action: target.forkedFromId ? 'environment.forked' : 'environment.published',
    });
  }
  const warnings = [...bundle.warnings, ...report.warnings];
  return { ref, digest, created: true, visibility: environment.visibility, splits, columns, warnings };
}

/** The version stands whatever happens here: otherwise its first run builds the image, and a worker finds it unaudited. */
async function startWork({ caller, namespaceId }: Target, { manifest }: Bundle): Promise<void> {
  const { name, version } = manifest;
  try {
    const where = { version, environment: { namespaceId, name } };
    const { id } = await db().version.findFirstOrThrow({ where, select: { id: true } });
    // A package is audited once it has tasks.
    if (manifest.package) return void (await packageState({ id, manifest }));
    if (manifest.image && caller) await queueImageOf(id);
    await auditNewVersion(id, { background: !caller });
  } catch (error) {
    log().warn({ err: error, name, version }, 'An image or an audit could not be queued');
  }
}

async function publishBundle(bundle: Bundle, target: Target): Promise<Publication> {
  const environment = await db().environment.findUnique({
    where: { namespaceId_name: { namespaceId: target.namespaceId, name: bundle.manifest.name } },
    include: WITH_OWNER,
  });
  if (environment) {
    refuseMisfit(environment, target);
    const earlier = await findPublished(db(), environment, bundle);
    if (earlier) return earlier;
  }
  // Asked again where it counts. Here it spares reading the rows.
  await fitQuota(db(), target, bundle);
  if (writers().activeCount >= writers().concurrency)
    target.onProgress?.({ stage: 'waiting', fraction: null, tasks: 0 });
  const published = await writers()(() => withTaskStaging((tx) => writeVersion(tx, bundle, target), WRITE_MS));
  await noteNewRows(taskCount(published), ['VersionTask']);
  if (!published.created) return published;
  await refreshCatalogue();
  await startWork(target, bundle);
  if (target.caller) await carryOnPublish(target.caller, published);
  return published;
}

async function publish(files: BundleFile[], target: Target): Promise<Publication> {
  return whileFrozen(await openBundle(files, CHECKS), target, (bundle) => publishBundle(bundle, target));
}

export interface PublishOptions extends Pick<Target, 'forkedFromId' | 'onProgress'> {
  /** A user or a team. Default: the caller. */
  owner?: string | undefined;
  /** Default: public, or what the environment already is. */
  visibility?: Visibility | undefined;
}

async function targetOf(
  caller: Caller,
  { owner, visibility, forkedFromId, onProgress }: PublishOptions,
): Promise<Target> {
  const namespace = await ownerFor(caller, owner?.toLowerCase(), 'publish');
  const insist = visibility !== undefined;
  return { caller, namespaceId: namespace.id, visibility: visibility ?? 'public', insist, forkedFromId, onProgress };
}

/** Each file's `location` is in the blob store already, or in a staging folder, from which it is moved there. */
export async function publishFiles(
  caller: Caller,
  files: BundleFile[],
  options: PublishOptions = {},
): Promise<Publication> {
  return publish(files, await targetOf(caller, options));
}

/** `size` is what the sender declares, so that too much is refused before it is read. */
export async function publishArchive(
  caller: Caller,
  archive: Bytes,
  { size = 0, ...options }: PublishOptions & { size?: number } = {},
): Promise<Publication> {
  const target = await targetOf(caller, options);
  if (size > LIMITS.packedBytes) throw archiveTooLarge();
  return withStaging(async (staging) => {
    const { files, warnings } = await adapt(await unpackArchive(archive, staging), { staging });
    const published = await publish(files, target);
    return { ...published, warnings: [...warnings, ...published.warnings] };
  });
}

/** For folders that the hub itself ships. It checks no access, and an existing environment keeps its visibility. */
export async function publishFolder(namespaceId: string, dir: string, visibility: Visibility): Promise<Publication> {
  const { files } = await readFolder(dir);
  // Packed and unpacked, since publishing moves the files that it is given.
  return withStaging(async (staging) =>
    publish(await unpackArchive(packFiles(files), staging), { caller: null, namespaceId, visibility, insist: false }),
  );
}
