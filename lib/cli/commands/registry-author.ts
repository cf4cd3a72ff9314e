// validate and push. `validate` needs no hub, and runs the checks that the hub will.
import type { Command } from 'commander';
import * as api from '@/lib/core/api/registry';
import type { Problem } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { checkManifest, taskChecker } from '@/lib/engine/check';
import { openBundle, type Bundle } from '@/lib/formats/bundle/bundle';
import { markedFiles, readDataset, type DatasetReport } from '@/lib/formats/bundle/dataset';
import { digestOf } from '@/lib/formats/bundle/digest';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import type { Naming } from '@/lib/formats/bundle/layout';
import { sizeText } from '@/lib/formats/limits';
import { call } from '../client';
import { print, table, warn } from '../output';
import { withProgressBar } from '../progress';

export interface PushOptions {
  owner?: string;
  private?: boolean;
  as?: Naming;
}

export const CHECKS = { checkManifest, taskChecker };

/** The folder as it is, where a generated split may have no file. */
export async function openSource(
  dir: string,
  naming?: Naming,
): Promise<{ bundle: Bundle; ignored: string[]; packing: Problem[] }> {
  const { files, ignored, warnings } = await readFolder(dir, naming);
  return { bundle: await openBundle(files, CHECKS), ignored, packing: warnings };
}

/** With its generated splits, which are made here unless the folder holds them frozen. */
export async function openFolder(dir: string, naming?: Naming): ReturnType<typeof openSource> {
  const source = await openSource(dir, naming);
  if (!source.bundle.manifest.dataset.generator) return source;
  const { bundle, warnings } = await (await import('../local/frozen')).freezeLocally(source.bundle, dir);
  warn(warnings);
  return { ...source, bundle };
}

function describeContent(
  { files }: Bundle,
  { splits, columns }: Pick<DatasetReport, 'splits' | 'columns'>,
  ignored: string[],
): string {
  const rows = splits.map(({ name, hidden, tasks }) => {
    const { id = '(content hash)', prompt = '(template)', answer = '(none)' } = columns[name] ?? {};
    return [hidden ? `${name} (hidden)` : name, plural(tasks, 'task'), id, prompt, answer];
  });
  const more = ignored.length > 8 ? ` and ${ignored.length - 8} more` : '';
  return [
    table(['SPLIT', 'SIZE', 'ID FROM', 'PROMPT FROM', 'ANSWER FROM'], rows),
    '',
    `${plural(files.length, 'file')}, ${sizeText(files.reduce((sum, { size }) => sum + size, 0))}`,
    ...(ignored.length > 0 ? [`Ignored: ${ignored.slice(0, 8).join(', ')}${more}`] : []),
  ].join('\n');
}

export async function validate(dir: string, command: Command): Promise<void> {
  const { bundle, ignored, packing } = await openFolder(dir);
  const report = await withProgressBar((onProgress) => readDataset(bundle, CHECKS, undefined, onProgress));
  const warnings = [...packing, ...bundle.warnings, ...report.warnings];
  const { name, version } = bundle.manifest;
  // The hashes of hidden files are salted by the hub, so only it can tell such a digest.
  const withheld = markedFiles(bundle, report).flatMap(({ path, hidden }) => (hidden ? [path] : []));
  const digest = withheld.length > 0 ? null : digestOf(bundle.files);
  const files = bundle.files.map(({ path }) => path);
  warn(warnings);
  print(
    command,
    {
      valid: true,
      name,
      version,
      digest,
      splits: report.splits,
      columns: report.columns,
      files,
      withheld,
      ignored,
      warnings,
    },
    () =>
      [`${name}@${version} is valid.`, '', describeContent(bundle, report, ignored), digest ?? []].flat().join('\n'),
  );
}

export async function push(dir: string, options: PushOptions, command: Command): Promise<void> {
  // The rows are left to the hub, since reading a large dataset twice would double the wait.
  const { bundle, ignored, packing } = await openSource(dir, options.as);
  const published = await withProgressBar((onProgress) =>
    call(api.publishEnvironment, {
      query: { owner: options.owner, visibility: options.private ? 'private' : undefined },
      upload: {
        contentType: 'application/gzip',
        data: () => packFiles(bundle.files, (fraction) => onProgress({ stage: 'uploading', fraction, tasks: 0 })),
      },
      onProgress,
    }),
  );
  const warnings = [...packing, ...published.warnings];
  warn(warnings);
  print(command, { ...published, warnings }, ({ ref, digest, created, visibility }) =>
    created && bundle.manifest.package
      ? `Published ${ref} (${visibility}).\n${digest}\n\nThe hub is preparing the package: envhub image ${ref} --follow`
      : created
        ? [
            `Published ${ref} (${visibility}).`,
            '',
            describeContent(bundle, published, ignored),
            digest,
            '',
            `Its audit has begun: envhub audit ${ref} --wait`,
          ].join('\n')
        : `${ref} is already published with this content.\n${digest}`,
  );
}
