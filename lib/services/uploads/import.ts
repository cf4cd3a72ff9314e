// An import appears whole or not at all: the file is saved and checked to its end before one transaction writes it.
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { IMPORT_LIMITS, type ImportedModel, type ImportQuery, type ImportReport } from '@/lib/core/api/uploads';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, type Problem } from '@/lib/core/errors';
import type { Ref } from '@/lib/core/names';
import { capped, type Bytes } from '@/lib/formats/bytes';
import { sizeText } from '@/lib/formats/limits';
import { openResults } from '@/lib/formats/results/open';
import type { ReadOptions, ResultFile, ResultSource } from '@/lib/formats/results/result';
import { surveyResults } from '@/lib/formats/results/survey';
import { fileSource } from '@/lib/formats/tables/row';
import { withStaging } from '@/lib/infra/blobs';
import { noteNewRows, type Db } from '@/lib/infra/db';
import { shared } from '@/lib/infra/shared';
import { requireUser } from '../access';
import { getRun } from '../runs/read';
import { ownerFor, requireSeenByTeam, within } from '../teams/owners';
import { withTaskStaging } from '../registry/staged-tasks';
import { planImport, plannedRef, type Plan } from './plan';
import { storeImport } from './store';
import { findTarget, lockUploads } from './target';

/** Enough for the largest file on a busy machine. */
const STORE_MS = 30 * 60 * 1000;

// Each holds its file's rewards in memory and a database connection, and pages need the others.
const importers = shared('importers', () => pLimit(2));

function rowsOf(models: ImportedModel[]): number {
  return models.reduce((sum, { rollouts }) => sum + rollouts.total, 0);
}

type Opener = (source: ResultSource, options: ReadOptions) => ResultFile | Promise<ResultFile>;

async function importFile(
  user: UserCaller,
  ref: Ref,
  source: ResultSource,
  query: ImportQuery,
  open: Opener,
): Promise<ImportReport> {
  const warnings = new Map<string, Problem>();
  const options = { ...query, onWarning: (problem: Problem) => void warnings.set(problem.message, problem) };
  const file = await open(source, options);
  const survey = await surveyResults(file, options);

  const store = async (tx: Db): Promise<Plan> => {
    // Planned under the lock, so that of two imports at once the second sees what the first has stored.
    await lockUploads(tx, ref);
    const planned = await planImport(user, ref, query, survey);
    await storeImport(tx, user, planned, file, query);
    return planned;
  };
  const plan = await (query.dryRun ? planImport(user, ref, query, survey) : withTaskStaging(store, STORE_MS));

  const { target, added } = plan;
  const models = plan.runs.map(({ summary }) => summary);
  const stored = query.dryRun ? [] : models.filter(({ existingRun }) => existingRun === null);
  await noteNewRows(rowsOf(stored), ['Rollout', 'VersionTask', 'Grading', 'Score']);
  const runs = [];
  for (const { id } of query.dryRun ? [] : plan.runs) runs.push(await getRun(user, id));
  return {
    runs,
    dryRun: query.dryRun,
    environment: plannedRef(plan),
    split: target.split.name,
    change: !target.version ? 'created' : added.size > 0 ? 'extended' : 'none',
    pass: plan.pass,
    format: file.format,
    errorRule: file.errorRule ?? null,
    columns: file.columns,
    rows: rowsOf(models),
    transcripts: survey.transcripts,
    tasks: target.split.tasks + added.size,
    newTasks: added.size,
    models,
    warnings: [...warnings.values(), ...plan.warnings],
  };
}

/** `size` is what the sender declares, so that too much is refused before it is read. `open` is for a known format. */
export async function importResults(
  caller: Caller,
  ref: Ref,
  { bytes, size = 0 }: { bytes: Bytes; size?: number },
  query: ImportQuery,
  open: Opener = openResults,
): Promise<ImportReport> {
  const user = requireUser(caller, 'run');
  const message = `A file of results can be ${sizeText(IMPORT_LIMITS.bytes)} at most.`;
  const tooLarge = (): Error => HubError.of('too_large', [{ file: query.fileName, message, fix: 'Gzip or split it.' }]);
  if (size > IMPORT_LIMITS.bytes) throw tooLarge();
  const { owner, name, namespaceId, version } = await findTarget(user, ref, query);
  requireSeenByTeam(within(user, await ownerFor(user, query.owner, 'run')), {
    ref: `${owner}/${name}`,
    environment: version?.environment ?? { namespaceId, visibility: query.visibility },
  });

  return withStaging(async (folder) => {
    const path = join(folder, 'results');
    await pipeline(capped(bytes, IMPORT_LIMITS.bytes, tooLarge), createWriteStream(path));
    const source = fileSource(query.fileName, path);
    return importers()(() => importFile(user, ref, source, query, open)).catch((error: unknown) => {
      // The row reader speaks of datasets.
      const ofRows = error instanceof HubError && error.code === 'invalid_dataset';
      throw ofRows ? HubError.of('invalid_results', error.problems) : error;
    });
  });
}
