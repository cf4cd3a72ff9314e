// Boards as a terminal shows them.
import { MEAN_RULE, type Collection, type CollectionBoard } from '@/lib/core/api/collections';
import {
  RANK_RULE,
  ORIGIN_NAMES,
  type BoardModel,
  type BoardSetup,
  type Entry,
  type Leaderboard,
  type Standing,
} from '@/lib/core/api/leaderboards';
import { formatCoverage, formatRank, formatTokens, provenance, runCounts, withheldNote } from '@/lib/core/board-text';
import { hasFlags, REVIEWED_RULE, reviewCounts } from '@/lib/core/flag';
import { formatCount, formatInterval, formatPercent, formatTrials, formatUsd, plural } from '@/lib/core/format';
import { table } from '../output';

type Described = Omit<BoardSetup, 'setupHash'>;

const FIGURES = ['SCORE', '95% INTERVAL', 'TRIALS', 'COVERAGE', 'COST/TASK', 'TOKENS/TASK', 'RUNS', 'NEWEST RUN'];

function nameOf({ model, differences }: Described): string {
  return differences.length > 0 ? `${model} (${differences.join(', ')})` : model;
}

function originOf(setup: Described): string {
  return [ORIGIN_NAMES[setup.origin], provenance(setup)].filter(Boolean).join(' ');
}

function figuresOf(entry: Entry): string[] {
  const usage = (value: number | null, text: string): string =>
    value === null && entry.origin === 'baseline' ? '–' : text;
  return [
    formatPercent(entry.passRate),
    formatInterval(entry.interval),
    formatTrials(entry.trials),
    formatCoverage(entry.rollouts),
    usage(entry.costPerTask, formatUsd(entry.costPerTask)),
    usage(entry.tokensPerTask, formatTokens(entry.tokensPerTask)),
    runCounts(entry).join(', '),
    entry.runs[0]?.id ?? '',
  ];
}

function entryTable(entries: Entry[]): string {
  const rows = entries.map((entry) => [
    formatRank(entry, entries),
    nameOf(entry),
    originOf(entry),
    ...figuresOf(entry),
  ]);
  return table(['RANK', 'SETUP', 'ORIGIN', ...FIGURES], rows);
}

/** Only for boards that have flags. */
function reviewedTable({ entries, uploads, baselines, unranked }: Leaderboard): string | false {
  const rows = [...entries, ...uploads, ...baselines, ...unranked]
    .filter(({ reviewed }) => hasFlags(reviewed))
    .map((line) => [
      'runId' in line ? `${nameOf(line)}, unranked run ${line.runId}` : nameOf(line),
      formatPercent(line.passRate),
      formatPercent(line.reviewed.passRate),
      formatInterval(line.reviewed.interval),
      reviewCounts(line.reviewed).join(', '),
    ]);
  return rows.length > 0 && `${REVIEWED_RULE}\n${table(['SETUP', 'RAW', 'REVIEWED', '95% INTERVAL', 'FLAGGED'], rows)}`;
}

function paragraphs(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function describeLeaderboard(board: Leaderboard): string {
  const { ref, split, entries, uploads, baselines, unranked, ownPrivateRuns } = board;
  const ranked = entries.length + uploads.length > 0;
  const unrankedRows = unranked.map((run) => [run.runId, nameOf(run), originOf(run), run.explanation]);
  const nextStep = board.resultsOnly
    ? 'Upload a public set of results that covers every task.'
    : `Start a run: envhub eval ${ref} --split ${split} --model NAME --base-url URL`;
  return paragraphs(
    `${ref}, split ${split}: ${plural(board.tasks, 'task')}`,
    !ranked && `No model has a rank yet. ${nextStep}`,
    entries.length + baselines.length > 0 && entryTable([...entries, ...baselines]),
    uploads.length > 0 && `Uploaded results, ranked among themselves\n${entryTable(uploads)}`,
    ranked && RANK_RULE,
    reviewedTable(board),
    unranked.length > 0 && `Unranked runs\n${table(['RUN', 'SETUP', 'ORIGIN', 'WHY'], unrankedRows)}`,
    ownPrivateRuns > 0 && `This board leaves out ${plural(ownPrivateRuns, 'private run')} of yours.`,
  );
}

export function describeModels({ models }: { models: BoardModel[] }): string {
  if (models.length === 0) return 'No model has a public run yet. Start one with envhub eval.';
  return table(
    ['MODEL', 'ENVIRONMENTS', 'RUNS', 'RESULTS FROM'],
    models.map(({ model, environments, runs, origins }) => [
      model,
      formatCount(environments),
      formatCount(runs),
      origins.map((origin) => ORIGIN_NAMES[origin]).join(', '),
    ]),
  );
}

export function describeStandings({ model, standings }: { model: string; standings: Standing[] }): string {
  const rows = standings.flatMap(({ ref, split, entries, unrankedRuns }) => {
    if (entries.length === 0) return [[ref, split, '–', plural(unrankedRuns, 'unranked run')]];
    return entries.map((entry) => {
      const setup = [originOf(entry), ...entry.differences].join(', ');
      return [ref, split, `${entry.tied ? '=' : ''}${entry.rank} of ${entry.of}`, setup, ...figuresOf(entry)];
    });
  });
  return paragraphs(model, table(['ENVIRONMENT', 'SPLIT', 'RANK', 'SETUP', ...FIGURES], rows));
}

export function describeCollection({ owner, name, visibility, environments }: Collection): string {
  return `${owner}/${name} (${visibility}): ${environments.join(', ')}`;
}

export function describeCollections({ collections }: { collections: Collection[] }): string {
  if (collections.length === 0)
    return 'No collections yet. Make one: envhub collections create NAME OWNER/ENVIRONMENT…';
  return table(
    ['COLLECTION', 'VISIBILITY', 'ENVIRONMENTS', 'DESCRIPTION'],
    collections.map(({ owner, name, visibility, environments, withheld, description }) => [
      `${owner}/${name}`,
      visibility,
      formatCount(environments.length + withheld),
      description,
    ]),
  );
}

export function describeCollectionBoard({ collection, columns, rows }: CollectionBoard): string {
  const lines = rows.map((row) => [
    nameOf(row),
    originOf(row),
    row.mean === null ? `${row.missing.length} of ${columns.length} missing` : formatPercent(row.mean),
    formatInterval(row.interval),
    ...row.cells.map((cell) => formatPercent(cell?.passRate ?? null)),
  ]);
  const header = ['SETUP', 'ORIGIN', 'MEAN', '95% INTERVAL', ...columns.map(({ environment }) => environment)];
  return paragraphs(
    describeCollection(collection),
    collection.withheld > 0 && withheldNote(collection.withheld),
    rows.length > 0 ? paragraphs(table(header, lines), MEAN_RULE) : 'No model has a rank in these environments yet.',
  );
}
