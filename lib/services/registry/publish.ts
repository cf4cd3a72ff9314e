// A version appears whole or not at all: its files are stored first, and one transaction then writes every row.
import pLimit from 'p-limit';
import type { Publication } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { formatRef, nameSchema, newId, type Visibility } from '@/lib/core/names';
import { excerpt, storableText } from '@/lib/core/text';
import { checkScoring, checkTask } from '@/lib/engine/scorers/check';
import { openBundle, readDataset, type Bundle } from '@/lib/formats/bundle/bundle';
import { digestOf, harnessHash, saltedHash, scoringHash } from '@/lib/formats/bundle/digest';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import { archiveTooLarge, unpackArchive } from '@/lib/formats/bundle/unpack';
import type { Bytes } from '@/lib/formats/bytes';
import { LIMITS } from '@/lib/formats/limits';
import { keepBlob, withStaging } from '@/lib/infra/blobs';
import { db, noteNewRows, type Db } from '@/lib/infra/db';
import { shared } from '@/lib/infra/shared';
import { maintains, requireUser } from '../access';
import { storedSplits, WITH_OWNER, type OwnedEnvironment } from './resolve';
import { stageTasks } from './staged-tasks';
import { chooseLatest, lockEnvironment } from './versions';

const CHECKS = { checkScoring, checkTask };

// Each holds a database connection for as long as it reads rows, and pages need the others.
const writers = shared('publishers', () => pLimit(3));

interface Target {
  namespaceId: string;
  /** Of an environment that this creates. */
  visibility: Visibility;
  /** Refuse where the environment exists with another visibility, rather than publish to more or fewer than meant. */
  insist: boolean;
}

function digestIn({ salt }: OwnedEnvironment, { files }: Bundle): string {
  return digestOf(files.map((file) => (file.hidden ? { ...file, hash: saltedHash(file.hash, salt) } : file)));
}

function refIn({ namespace, name }: OwnedEnvironment, version?: string): string {
  return formatRef({ owner: namespace.name, name, version });
}

// /admin/signup and /admin/endpoints are pages of the hub, and `admin` is also a user.
const PAGE_ADDRESSES = new Set(['admin/signup', 'admin/endpoints']);

function refuseMisfit(environment: OwnedEnvironment, target: Target): void {
  const name = refIn(environment);
  if (environment.resultsOnly || PAGE_ADDRESSES.has(name)) {
    const use = environment.resultsOnly ? 'holds imported results' : "is one of the hub's own pages";
    throw new HubError('name_taken', `${name} ${use}. Choose another name in ${MANIFEST_FILE}.`);
  }
  if (target.insist && target.visibility !== environment.visibility) {
    const fix = `Run \`envhub visibility ${name} ${target.visibility}\` first, or push without a visibility.`;
    throw new HubError('invalid_state', `${name} is ${environment.visibility}, and so are all its versions. ${fix}`);
  }
}

/** What is already published under the bundle's version, whatever its content. */
async function findPublished(
  client: Db,
  environment: OwnedEnvironment,
  { manifest }: Bundle,
): Promise<Publication | null> {
  const earlier = await client.version.findUnique({
    where: { environmentId_version: { environmentId: environment.id, version: manifest.version } },
    select: { digest: true, splits: true, yankedAt: true },
  });
  if (!earlier) return null;
  const ref = refIn(environment, manifest.version);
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

function conflict({ ref }: Publication): HubError {
  const message = `${ref} is already published with other content, and a version never changes.`;
  return HubError.of('version_conflict', [
    { file: MANIFEST_FILE, field: 'version', message, fix: 'Raise the version.' },
  ]);
}

async function claimEnvironment(tx: Db, { namespaceId, visibility }: Target, name: string): Promise<OwnedEnvironment> {
  await tx.environment.createMany({
    data: { id: newId(), namespaceId, name, visibility },
    skipDuplicates: true,
  });
  const where = { namespaceId_name: { namespaceId, name } };
  await lockEnvironment(tx, (await tx.environment.findUniqueOrThrow({ where, select: { id: true } })).id);
  return tx.environment.findUniqueOrThrow({ where, include: WITH_OWNER });
}

async function writeVersion(tx: Db, bundle: Bundle, target: Target): Promise<Publication> {
  const { manifest, files, readme } = bundle;
  const tasks = await stageTasks(tx);
  const report = await readDataset(bundle, CHECKS, tasks.add);
  const environment = await claimEnvironment(tx, target, manifest.name);
  refuseMisfit(environment, target);
  const digest = digestIn(environment, bundle);
  // Asked under the lock, since another push may have come first while the rows were read.
  const earlier = await findPublished(tx, environment, bundle);
  if (earlier?.digest === digest) return earlier;
  if (earlier) throw conflict(earlier);

  for (const { hash, location } of files) await keepBlob(hash, location);
  const id = newId();
  const { splits, columns } = report;
  await tx.version.createMany({
    data: {
      id,
      environmentId: environment.id,
      version: manifest.version,
      digest,
      harnessHash: harnessHash(manifest),
      scoringHash: scoringHash(manifest, files),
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
  await tasks.commit(id);
  const latestVersionId = await chooseLatest(tx, environment.id);
  await tx.environment.update({ where: { id: environment.id }, data: { latestVersionId, updatedAt: new Date() } });

  const ref = refIn(environment, manifest.version);
  const warnings = [...bundle.warnings, ...report.warnings];
  return { ref, digest, created: true, visibility: environment.visibility, splits, columns, warnings };
}

function publish(archive: Bytes, target: Target): Promise<Publication> {
  return withStaging(async (staging) => {
    const bundle = await openBundle(await unpackArchive(archive, staging), CHECKS);
    const environment = await db().environment.findUnique({
      where: { namespaceId_name: { namespaceId: target.namespaceId, name: bundle.manifest.name } },
      include: WITH_OWNER,
    });
    if (environment) {
      refuseMisfit(environment, target);
      const earlier = await findPublished(db(), environment, bundle);
      if (earlier?.digest === digestIn(environment, bundle)) return earlier;
    }
    const published = await writers()(() => db().$transaction((tx) => writeVersion(tx, bundle, target)));
    const tasks = published.splits.reduce((sum, split) => sum + split.tasks, 0);
    await noteNewRows(tasks, ['VersionTask']);
    return published;
  });
}

interface Upload {
  owner?: string | undefined;
  visibility?: Visibility | undefined;
  /** What the sender declares, so that too much is refused before it is read. */
  size?: number;
}

export async function publishArchive(
  caller: Caller,
  archive: Bytes,
  { owner, visibility, size = 0 }: Upload = {},
): Promise<Publication> {
  const user = requireUser(caller, 'publish');
  if (size > LIMITS.packedBytes) throw archiveTooLarge();
  const name = nameSchema.safeParse(owner?.toLowerCase() ?? user.name).data;
  const namespace = name && (await db().namespace.findUnique({ where: { name } }));
  if (!namespace || !maintains(user, namespace.id)) {
    const asked = excerpt(owner ?? user.name, 64);
    throw new HubError(
      'forbidden',
      `You cannot publish as "${asked}". Leave the owner out to publish as ${user.name}.`,
    );
  }
  return publish(archive, {
    namespaceId: namespace.id,
    visibility: visibility ?? 'public',
    insist: visibility !== undefined,
  });
}

/** For folders that the hub itself ships. It checks no access, and an existing environment keeps its visibility. */
export async function publishFolder(namespaceId: string, dir: string, visibility: Visibility): Promise<Publication> {
  const { files } = await readFolder(dir);
  return publish(packFiles(files), { namespaceId, visibility, insist: false });
}
