// A scan's progress and cost, as pages and the CLI print them.
import type { Scan } from './api/flags';
import { formatCount, formatUsd, plural } from './format';

export function scanFigures({
  done,
  total,
  onlyPassed,
  flagged,
  unreadable,
  expired,
  model,
  tokens,
  costUsd,
  budgetUsd,
}: Scan): string[] {
  return [
    `${formatCount(done)} of ${plural(Math.max(done, total), onlyPassed ? 'passing rollout' : 'rollout')} read`,
    `${formatCount(flagged)} flagged`,
    unreadable > 0 && `${formatCount(unreadable)} without a readable answer`,
    expired > 0 && `${formatCount(expired)} more had expired`,
    model !== null && plural(tokens.input + tokens.output, 'token'),
    model !== null && `cost ${formatUsd(costUsd)}${budgetUsd === null ? '' : ` of ${formatUsd(budgetUsd)}`}`,
  ].filter((figure) => figure !== false);
}
