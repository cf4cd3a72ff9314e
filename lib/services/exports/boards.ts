// Boards as tables. What does not rank is exported too, with the reason, as the page shows it.
import type { CollectionRow } from '@/lib/core/api/collections';
import type { BoardSetup, Entry, UnrankedRun } from '@/lib/core/api/leaderboards';
import type { Caller } from '@/lib/core/caller';
import { parseRef, type Ref } from '@/lib/core/names';
import { tableOf, type Columns, type Table } from '@/lib/formats/export';
import { readCollectionBoard } from '../collections/board';
import { readLeaderboard } from '../leaderboards/board';
import { allItems } from './pages';

const SETUP_COLUMNS: Columns<Omit<BoardSetup, 'setupHash'>> = {
  model: ({ model }) => model,
  origin: ({ origin }) => origin,
  host: ({ host }) => host,
  uploader: ({ uploader }) => uploader,
  settings: ({ settings }) => (Object.keys(settings).length > 0 ? settings : null),
};

type Line = Entry | UnrankedRun;

function ranked(value: (entry: Entry) => unknown): (line: Line) => unknown {
  return (line) => ('runs' in line ? value(line) : null);
}

const BOARD_COLUMNS: Columns<Line> = {
  rank: ranked(({ rank }) => rank),
  ...SETUP_COLUMNS,
  pass_rate: ({ passRate }) => passRate,
  interval_low: ranked(({ interval }) => interval[0]),
  interval_high: ranked(({ interval }) => interval[1]),
  standard_error: ranked(({ standardError }) => standardError),
  mean_reward: ranked(({ meanReward }) => meanReward),
  min_trials: ranked(({ trials }) => trials.min),
  max_trials: ranked(({ trials }) => trials.max),
  rollouts: ({ rollouts }) => rollouts.total,
  scored: ({ rollouts }) => rollouts.scored,
  passes: ({ rollouts }) => rollouts.passed,
  cost_per_task_usd: ranked(({ costPerTask }) => costPerTask),
  tokens_per_task: ranked(({ tokensPerTask }) => tokensPerTask),
  unranked_because: (line) => ('runs' in line ? null : line.explanation),
  run_ids: (line) => ('runs' in line ? line.runs.map(({ id }) => id).join(' ') : line.runId),
  setup_hash: ({ setupHash }) => setupHash,
};

const REVIEWED_COLUMNS: Columns<Line> = {
  reviewed_pass_rate: ({ reviewed }) => reviewed.passRate,
  reviewed_interval_low: ranked(({ reviewed }) => reviewed.interval?.[0]),
  reviewed_interval_high: ranked(({ reviewed }) => reviewed.interval?.[1]),
  reviewed_standard_error: ranked(({ reviewed }) => reviewed.standardError),
  reviewed_mean_reward: ranked(({ reviewed }) => reviewed.meanReward),
  confirmed_hacks: ({ reviewed }) => reviewed.confirmed,
  open_flags: ({ reviewed }) => reviewed.open,
};

export async function leaderboardTable(caller: Caller, ref: Ref, split?: string): Promise<Table> {
  const first = await readLeaderboard(caller, ref, { split, limit: 1000 });
  const pinned = parseRef(first.ref);
  const lines = allItems(
    first,
    (cursor) => readLeaderboard(caller, pinned, { split, cursor, limit: 1000 }),
    (page): Line[] => [
      ...(page === first ? [...page.entries, ...page.uploads, ...page.baselines] : []),
      ...page.unranked,
    ],
  );
  const columns = { ...BOARD_COLUMNS, environment: () => first.ref, split: () => first.split, ...REVIEWED_COLUMNS };
  return tableOf(`${pinned.name}-${first.split}-leaderboard`, columns, lines);
}

export async function collectionTable(caller: Caller, name: { owner: string; name: string }): Promise<Table> {
  const board = await readCollectionBoard(caller, name);
  const rates = board.columns.map(
    ({ environment }, index) => [environment, ({ cells }: CollectionRow) => cells[index]?.passRate] as const,
  );
  const columns: Columns<CollectionRow> = {
    ...SETUP_COLUMNS,
    mean: ({ mean }) => mean,
    interval_low: ({ interval }) => interval?.[0],
    interval_high: ({ interval }) => interval?.[1],
    ...Object.fromEntries(rates),
  };
  return tableOf(`${board.collection.name}-board`, columns, board.rows);
}
