import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { Readable } from 'node:stream';
import type { Command } from 'commander';
import { deleteUpload, IMPORT_LIMITS, importResults, RESULTS_TYPE, type ImportReport } from '@/lib/core/api/uploads';
import { HubError } from '@/lib/core/errors';
import { formatBytes, formatCount, formatInterval, formatPercent, formatTrials } from '@/lib/core/format';
import { describeFile, describeTarget } from '@/lib/core/import-text';
import { parseRef } from '@/lib/core/names';
import { capped } from '@/lib/formats/bytes';
import { RUN, SPLIT } from '../arguments';
import { call, type Upload } from '../client';
import { readCredentials } from '../credentials';
import { numberOption } from '../options';
import { print, table, warn } from '../output';
import { addExportCommands } from './results-export';

interface ImportFlags {
  env: string;
  model?: string;
  map?: string;
  split?: string;
  scorer?: string;
  encoding?: string;
  sheet?: string;
  owner?: string;
  pass?: number;
  claimed?: number;
  private?: boolean;
  dryRun?: boolean;
}

function describeImport(report: ImportReport): string {
  const { models, runs, columns, dryRun } = report;
  const rows = models.map((model, index) => [
    model.model,
    formatCount(model.tasks),
    formatTrials(model.trials),
    `${formatCount(model.rollouts.passed)} of ${formatCount(model.rollouts.scored)}`,
    formatPercent(model.passRate),
    formatInterval(model.interval),
    model.existingRun ? `${model.existingRun} (already imported)` : (runs[index]?.id ?? ''),
  ]);
  const { owner, name, version } = parseRef(report.environment);
  const board = `${readCredentials().url}/${owner}/${name}/leaderboard?version=${version}&split=${report.split}`;
  const read = Object.entries(columns).map(([field, column]) => `${field}=${column}`);
  return [
    describeFile(report),
    `Read as ${read.join(', ')}.`,
    describeTarget(report),
    '',
    table(['MODEL', 'TASKS', 'TRIALS', 'PASSED', 'PASS RATE', '95% INTERVAL', 'RUN'], rows),
    '',
    dryRun ? 'This was a dry run: nothing is stored.' : `Leaderboard: ${board}`,
  ].join('\n');
}

/** A pipe gives its bytes once, so they are kept in case they have to be sent again. */
async function kept(pipe: Readable): Promise<Upload> {
  const chunks: Uint8Array[] = [];
  const tooLarge = (): Error =>
    new HubError('too_large', `Results can be ${formatBytes(IMPORT_LIMITS.bytes)} at most.`);
  for await (const chunk of capped(pipe, IMPORT_LIMITS.bytes, tooLarge)) chunks.push(chunk);
  return () => Readable.from(chunks);
}

async function uploadOf(file: string): Promise<Upload> {
  if (file === '-') return kept(process.stdin);
  const info = await stat(file).catch(() => null);
  if (!info) throw new HubError('invalid_request', `There is no file ${file}. Check the path.`);
  const { packResultFolder, packWithMetadata } = await import('@/lib/formats/results/folder');
  if (info.isDirectory()) return () => packResultFolder(file);
  if (!info.isFile()) return kept(createReadStream(file));
  return async () => (await packWithMetadata(file)) ?? createReadStream(file);
}

async function importFile(
  file: string,
  { env, private: hidden, ...flags }: ImportFlags,
  command: Command,
): Promise<void> {
  const { version, ...params } = parseRef(env);
  const fileName = file === '-' ? 'stdin' : basename(resolve(file));
  const report = await call(importResults, {
    params,
    query: { ...flags, fileName, version, visibility: hidden ? 'private' : 'public' },
    upload: { contentType: RESULTS_TYPE, data: await uploadOf(file) },
  });
  print(command, report, describeImport);
  warn(report.warnings);
}

export function addResultCommands(program: Command): void {
  const results = program.command('results').description('import results from other tools, and export tables');
  results
    .command('import')
    .description(
      'import CSV, xlsx, Parquet, JSON Lines, tau-bench or verifiers results, a Harbor job or an Inspect log, as one run a model',
    )
    .argument('<file>', "or an eval's or a job's folder, or - for standard input")
    .requiredOption('--env <ref>', 'owner/name[@version]; an unknown one is created as results-only')
    .option('--model <name>', 'names the model; from a file of several, picks one')
    .option('--map <pairs>', 'which column holds what: task=COLUMN,reward=COLUMN,…', (pairs, earlier?: string) =>
      earlier ? `${earlier},${pairs}` : pairs,
    )
    .option(...SPLIT)
    .option('--scorer <name>', "which of an Inspect log's scorers, or of a Harbor job's rewards, gives the reward")
    .option('--pass <reward>', 'the pass threshold of a new environment; default 1', numberOption)
    .option('--claimed <score>', 'a published score to check against the rows', numberOption)
    .option('--encoding <name>', 'such as windows-1251; default: detected')
    .option('--sheet <name>', 'of a workbook; default: its only sheet with results')
    .option('--owner <team>', 'who owns the runs (default: you)')
    .option('--private', 'keep the runs, and a new environment, private')
    .option('--dry-run', 'show what would be imported, and store nothing')
    .action(importFile);

  addExportCommands(results);

  results
    .command('delete')
    .description('delete an imported run')
    .argument(...RUN)
    .action(async (id: string, _flags: object, command: Command) => {
      print(command, await call(deleteUpload, { params: { id } }), ({ deleted, environment }) =>
        environment ? `Deleted ${deleted}.` : `Deleted ${deleted}, and its environment, which held nothing else.`,
      );
    });
}
