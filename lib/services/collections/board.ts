// The board over a collection. A row has a mean only when it has a ranked result in every environment: a mean over
// the ones it happens to have would reward skipping the hard ones.
import { ranElsewhere } from '@/lib/core/api/leaderboards';
import type { CollectionBoard, CollectionRow } from '@/lib/core/api/collections';
import type { BoardSetup, Entry } from '@/lib/core/api/leaderboards';
import type { Caller } from '@/lib/core/caller';
import { averageRates } from '@/lib/stats/average';
import { rankBoard } from '../leaderboards/ranking';
import { describeSetup, withDifferences } from '../leaderboards/setups';
import { defaultSplit, storedSplits } from '../registry/resolve';
import { setupHash } from '../runs/setup-hash';
import { describeCollection, findCollection, type CollectionName } from './collections';

/** A row is an agent, not a whole setup, because each environment brings its own judge and limits. */
interface AgentResults extends BoardSetup {
  byColumn: Map<number, Entry>;
}

export async function readCollectionBoard(caller: Caller, name: CollectionName): Promise<CollectionBoard> {
  const stored = await findCollection(caller, name);
  const columns: CollectionBoard['columns'] = [];
  const agents = new Map<string, AgentResults>();

  for (const [column, { environment }] of stored.members.entries()) {
    const version = environment.latestVersion;
    // A package has none until it is prepared.
    const split = version && defaultSplit(storedSplits(version.splits));
    columns.push({
      environment: `${environment.namespace.name}/${environment.name}`,
      version: version?.version ?? null,
      split: split?.name ?? null,
    });
    if (!version || !split) continue;

    const board = await rankBoard(caller, { versionId: version.id, split: split.name, tasks: split.tasks });
    const agentOf = new Map(board.runs.map((run) => [run.setupHash, run.setup.agent]));
    for (const entry of [...board.entries, ...board.uploads]) {
      const agent = agentOf.get(entry.setupHash);
      if (!agent) continue;
      const hash = setupHash({ agent });
      const results = agents.get(hash) ?? {
        ...describeSetup({ setup: { agent }, setupHash: hash, model: entry.model }, board.verified),
        byColumn: new Map<number, Entry>(),
      };
      agents.set(hash, results);
      // Of two setups of one agent the better measured one stands, never the luckier.
      const rival = results.byColumn.get(column);
      const lead = rival ? entry.rollouts.scored - rival.rollouts.scored : 1;
      if (lead > 0 || (lead === 0 && rival && entry.setupHash < rival.setupHash)) results.byColumn.set(column, entry);
    }
  }

  const rows = withDifferences([...agents.values()]).map((results) => rowOf(results, columns));
  rows.sort(
    (a, b) =>
      Number(ranElsewhere(a.origin)) - Number(ranElsewhere(b.origin)) ||
      a.missing.length - b.missing.length ||
      (b.mean ?? 0) - (a.mean ?? 0) ||
      a.model.localeCompare(b.model),
  );
  return { collection: describeCollection(caller, stored), columns, rows };
}

function rowOf(
  { byColumn, setupHash: agentHash, ...setup }: AgentResults,
  columns: CollectionBoard['columns'],
): CollectionRow {
  const missing = columns.filter((_, column) => !byColumn.has(column)).map(({ environment }) => environment);
  const average = missing.length === 0 ? averageRates([...byColumn.values()]) : null;
  return {
    ...setup,
    // One unverified judge is enough to lose the label.
    origin: [...byColumn.values()].some(({ origin }) => origin === 'custom') ? 'custom' : setup.origin,
    agentHash,
    cells: columns.map((_, column) => {
      const entry = byColumn.get(column);
      if (!entry) return null;
      const { passRate, interval, rank, runs } = entry;
      return { passRate, interval, rank, runs };
    }),
    mean: average?.passRate ?? null,
    interval: average?.interval ?? null,
    missing,
  };
}
