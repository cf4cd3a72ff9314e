// A board's figures in the words that its page and the CLI share.
import { getBadge, type BoardSetup, type Entry } from './api/leaderboards';
import { operationUrl } from './api/operation';
import { formatCount, plural } from './format';
import type { Ref } from './names';

/** "=2" when another entry of the field has the same rank. */
export function formatRank({ rank }: Pick<Entry, 'rank'>, field: readonly Pick<Entry, 'rank'>[]): string {
  if (rank === null) return '–';
  return `${field.filter((entry) => entry.rank === rank).length > 1 ? '=' : ''}${rank}`;
}

export function formatTokens(tokens: number | null): string {
  return tokens === null ? 'unknown' : formatCount(Math.round(tokens));
}

export function formatCoverage({ scored, total }: Entry['rollouts']): string {
  return `${formatCount(scored)}/${formatCount(total)}`;
}

/** "2 runs", "1 cancelled", "1 incomplete": the pooled runs, then those that were left out. */
export function runCounts({ runs, cancelledRuns, incompleteRuns }: Entry): string[] {
  return [
    plural(runs.length, 'run'),
    ...(cancelledRuns > 0 ? [`${formatCount(cancelledRuns)} cancelled`] : []),
    ...(incompleteRuns > 0 ? [`${formatCount(incompleteRuns)} incomplete`] : []),
  ];
}

/** Where the results came from: a host, or an uploader. */
export function provenance({ host, uploader }: Pick<BoardSetup, 'host' | 'uploader'>): string | null {
  return host ?? (uploader && `by ${uploader}`);
}

/** The badge's path on the hub, and Markdown that shows it as a link to the board. */
export function badgeLinks(
  hub: string,
  { owner, name, version }: Ref,
  { split, model }: { split?: string | undefined; model?: string | undefined },
): { image: string; markdown: string } {
  const image = operationUrl(getBadge, { owner, name }, { version, split, model });
  const search = new URLSearchParams({ ...(version && { version }), ...(split && { split }) });
  const page = `/${owner}/${name}/leaderboard${search.size > 0 ? `?${search}` : ''}`;
  return { image, markdown: `[![Best score on ${owner}/${name}](${hub}${image})](${hub}${page})` };
}

export function withheldNote(count: number): string {
  return `The columns and the means leave out ${plural(count, 'private environment')} that you cannot see.`;
}
