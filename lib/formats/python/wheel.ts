// A wheel is installed in place of the files that a version shows, so it has to be what its name says, and made of them.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { messageOf, type Problem } from '@/lib/core/errors';
import type { Manifest } from '@/lib/core/manifest';
import { normalPythonName } from '@/lib/core/python-names';
import { excerpt, lastSegment } from '@/lib/core/text';
import { isSamePythonVersion, normalPythonVersion } from '@/lib/core/version-order';
import type { BundleFile } from '../bundle/files';
import { isAttributed } from '../faults';
import { LIMITS } from '../limits';
import { openZipArchive, type ZipEntry } from '../zip';

const WHEEL_NAME = /^(\w[\w.]*)-([\w.!+]+)(?:-\d\w*)?(?:-[\w.]+){3}\.whl$/;
const METADATA = /^[^/]+\.dist-info\/METADATA$/;
/** It holds the README. */
const METADATA_BYTES = 4 * LIMITS.readmeBytes;

export interface Release {
  name: string;
  version: string;
}

/** Null for what is not named like a wheel. */
export function wheelRelease(path: string): Release | null {
  const fileName = lastSegment(path);
  const [, name, written] = (fileName.length <= 200 && WHEEL_NAME.exec(fileName)) || [];
  const version = written && normalPythonVersion(written);
  return name && version ? { name, version } : null;
}

function isSameRelease(a: Release, b: Release): boolean {
  return normalPythonName(a.name) === normalPythonName(b.name) && isSamePythonVersion(a.version, b.version);
}

async function declaredRelease(entry: ZipEntry): Promise<Release> {
  const text = (await buffer(entry.open())).toString();
  const header = (key: string): string => new RegExp(`^${key}:(.*)`, 'mi').exec(text)?.[1]?.trim() ?? '';
  return { name: header('Name'), version: header('Version') };
}

async function isCopyOf(entry: ZipEntry, source: BundleFile): Promise<boolean> {
  if (entry.size !== source.size) return false;
  const hash = createHash('sha256');
  for await (const chunk of entry.open()) hash.update(chunk);
  return hash.digest('hex') === source.hash;
}

async function contentFault(wheel: BundleFile, named: Release, files: readonly BundleFile[]): Promise<string | null> {
  // Build tools write _version.py themselves.
  const modules = files.filter(({ path }) => path.endsWith('.py') && !path.endsWith('_version.py'));
  const sources = new Map(modules.map((file) => [file.path, file]));
  const zip = await openZipArchive(wheel.location);
  try {
    if (zip.count > LIMITS.entries) return 'It holds too many files.';
    let declared: Release | undefined;
    const seen = new Set<string>();
    for await (const entry of zip.entries()) {
      if (seen.has(entry.name)) return `It holds ${excerpt(entry.name, 200)} twice.`;
      seen.add(entry.name);
      if (METADATA.test(entry.name) && entry.size <= METADATA_BYTES) declared ??= await declaredRelease(entry);
      const source = sources.get(`src/${entry.name}`) ?? sources.get(entry.name);
      if (source && !(await isCopyOf(entry, source))) return `It was built from another ${source.path} than this one.`;
    }
    if (!declared) return 'It has no METADATA, and so is not a wheel.';
    return isSameRelease(declared, named) ? null : 'Its METADATA gives another name or version than its file name.';
  } finally {
    zip.close();
  }
}

/** Of the wheel that a manifest names, if it names one. */
export async function wheelProblems(
  { package: spec, version }: Manifest,
  files: readonly BundleFile[],
): Promise<Problem[]> {
  if (spec?.wheel === undefined) return [];
  const wheel = files.find(({ path }) => path === spec.wheel);
  const named = wheelRelease(spec.wheel);
  let fault: string | null;
  if (!wheel) fault = 'There is no such file.';
  else if (!named) fault = 'It is not named like a wheel.';
  else if (!isSameRelease(named, { name: spec.name, version })) fault = `It is not of ${spec.name} ${version}.`;
  else {
    fault = await contentFault(wheel, named, files).catch((error: unknown) => {
      if (isAttributed(error)) throw error;
      return `It is damaged (${excerpt(messageOf(error), 120)}).`;
    });
  }
  const fix = 'Build it again, or push the package without envhub.yaml and dist/.';
  return fault ? [{ field: 'package.wheel', message: `${spec.wheel}: ${fault}`, fix }] : [];
}
