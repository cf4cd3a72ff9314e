// The one intake. A folder on the author's machine and an upload to the hub pass the same checks here.
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Split } from '@/lib/core/api/registry';
import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { MANIFEST_FILE, type Manifest } from '@/lib/core/manifest';
import type { Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import type { Columns } from '../dataset/columns';
import { readSplit, type SplitTask } from '../dataset/split';
import { decodeText } from '../encoding';
import { Faults } from '../faults';
import { LIMITS, sizeText } from '../limits';
import { nearest } from '../manifest/hints';
import { readManifest, type ManifestReading } from '../manifest/read';
import type { Path } from '../manifest/yaml';
import { isLitter, type BundleFile } from './files';

/** The engine's checks, which this layer may not import. */
export interface ScoringChecks {
  checkScoring(scoring: Scoring, filePaths: string[]): Problem[];
  checkTask(scoring: Scoring, task: Task): Problem[];
}

export interface Bundle {
  manifest: Manifest;
  files: (BundleFile & { hidden: boolean })[];
  readme: string | null;
  warnings: Problem[];
}

export interface PlacedTask extends SplitTask {
  split: string;
  position: number;
}

type SmallFile = Pick<BundleFile, 'path' | 'size' | 'location'>;

async function readSmall({ path, size, location }: SmallFile, limit: number): Promise<Buffer> {
  if (size <= limit) return readFile(location);
  throw HubError.of('too_large', [
    { file: path, message: `It can be ${sizeText(limit)} at most.`, fix: 'Shorten it.' },
  ]);
}

export async function readBundleManifest(files: readonly SmallFile[]): Promise<ManifestReading> {
  const file = files.find(({ path }) => path === MANIFEST_FILE);
  if (file) return readManifest(await readSmall(file, LIMITS.manifestBytes));
  const stray = files.find(({ path }) => /(^|\/)envhub\.ya?ml$/i.test(path));
  const fix = stray
    ? `It has ${stray.path}: pack only that folder, with that exact name.`
    : '`envhub init` writes one.';
  throw HubError.of('invalid_manifest', [{ message: `The archive has no ${MANIFEST_FILE} at its root.`, fix }]);
}

/** Each file that the manifest names, with the field that names it. */
export function namedFiles({ dataset, scoring }: Manifest): { file: string; field: Path }[] {
  return [
    ...Object.entries(dataset.splits).map(([name, { file }]) => ({ file, field: ['dataset', 'splits', name, 'file'] })),
    ...scoring.rubric.flatMap((scorer, index) =>
      'file' in scorer ? [{ file: scorer.file, field: ['scoring', 'rubric', index, 'file'] }] : [],
    ),
  ];
}

function missingFile(file: string, paths: string[]): Problem {
  if (isLitter(file)) return { message: `A file named like ${file} is never published.`, fix: 'Rename or move it.' };
  const meant = nearest(file, paths.slice(0, 200)) ?? paths.find((path) => path.endsWith(`/${file}`));
  return {
    message: `There is no file ${file}.`,
    fix: meant ? `Did you mean ${meant}?` : 'Add it, or correct the path.',
  };
}

function splitProblems({ manifest, locate }: ManifestReading, files: BundleFile[]): Problem[] {
  const splits = Object.entries(manifest.dataset.splits);
  if (splits.length === 0 || splits.length > LIMITS.splits) {
    const fix = 'Write each like `test: { file: data/test.jsonl }`.';
    return [locate({ message: `A dataset has 1 to ${LIMITS.splits} splits.`, fix }, ['dataset', 'splits'])];
  }
  const hiddenPaths = new Set(splits.flatMap(([, { file, hidden }]) => (hidden ? [file] : [])));
  return splits.flatMap(([name, { file: path, hidden }]) => {
    const at = (problem: Problem): Problem[] => [locate(problem, ['dataset', 'splits', name, 'file'])];
    const file = files.find((candidate) => candidate.path === path);
    if (!file) {
      const problem = missingFile(
        path,
        files.map((other) => other.path),
      );
      return at(hidden ? { ...problem, fix: `${problem.fix} Only maintainers can pull a hidden split.` } : problem);
    }
    if (!hidden) return [];
    const [open] = splits.find(([, other]) => !other.hidden && other.file === path) ?? [];
    if (open)
      return at({ message: `The visible split "${open}" would give ${path} away.`, fix: 'Give each its own file.' });
    const copy = files.find((other) => other.hash === file.hash && other.size > 0 && !hiddenPaths.has(other.path));
    if (copy)
      return at({
        message: `${copy.path} is a copy of this hidden file, and would give it away.`,
        fix: 'Remove the copy.',
      });
    return [];
  });
}

/** Checks everything but the rows. */
export async function openBundle(files: BundleFile[], checks: ScoringChecks): Promise<Bundle> {
  const reading = await readBundleManifest(files);
  const { manifest, locate, warnings } = reading;
  const splits = Object.values(manifest.dataset.splits);
  const code = files.map(({ path }) => path).filter((path) => !splits.some(({ file }) => file === path));
  const faults = new Faults('invalid_manifest');
  faults.add(
    ...splitProblems(reading, files),
    ...checks.checkScoring(manifest.scoring, code).map((problem) => locate(problem)),
  );
  faults.refuseIfAny();

  const marked = files.map((file) => ({
    ...file,
    hidden: splits.some((split) => split.hidden && split.file === file.path),
  }));
  const readme = marked.find(({ path, hidden }) => /^readme\.(md|markdown)$/i.test(path) && !hidden);
  return {
    manifest,
    files: marked,
    readme: readme ? decodeText(await readSmall(readme, LIMITS.readmeBytes)) : null,
    warnings,
  };
}

export interface DatasetReport {
  splits: Split[];
  /** By split. */
  columns: Record<string, Columns>;
  warnings: Problem[];
}

/** Checks every row and hands each task to `take`. It refuses only at the end, so what was taken must be undoable. */
export async function readDataset(
  { manifest, files }: Bundle,
  checks: ScoringChecks,
  take: (task: PlacedTask) => Promise<void> | void = () => {},
): Promise<DatasetReport> {
  const report: DatasetReport = { splits: [], columns: {}, warnings: [] };
  const faults = new Faults('invalid_dataset');
  const shared = {
    manifest,
    faults,
    budget: { bytes: LIMITS.unpackedBytes },
    checkTask: (task: Task) => checks.checkTask(manifest.scoring, task),
    onWarning: (problem: Problem) => report.warnings.push(problem),
  };
  let total = 0;
  for (const [name, { file, hidden, encoding, delimiter }] of Object.entries(manifest.dataset.splits)) {
    const location = files.find(({ path }) => path === file)?.location;
    if (location === undefined) throw new Error(`The bundle was opened without ${file}.`);
    const split = { name, hidden, tasks: 0 };
    const columns = (report.columns[name] = {});
    report.splits.push(split);
    try {
      const source = { name: file, open: () => createReadStream(location) };
      for await (const task of readSplit(source, { ...shared, encoding, delimiter, columns })) {
        if (++total > LIMITS.tasks) {
          const message = `A version can have ${formatCount(LIMITS.tasks)} tasks at most.`;
          throw HubError.of('too_large', [{ file, message, fix: 'Publish a sample, or several environments.' }]);
        }
        if (faults.count === 0) await take({ ...task, split: name, position: split.tasks });
        split.tasks++;
      }
    } catch (error) {
      faults.absorb(error);
    }
  }
  faults.refuseIfAny();
  return report;
}
