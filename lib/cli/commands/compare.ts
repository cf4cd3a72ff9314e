import type { Command } from 'commander';
import { compareRuns, type Comparison } from '@/lib/core/api/comparisons';
import { formatP, formatPointRange, TESTS, unsignedPoints } from '@/lib/core/comparison-text';
import { formatCount, formatPercent, formatPoints } from '@/lib/core/format';
import { call } from '../client';
import { readCredentials } from '../credentials';
import { print, table } from '../output';

function describeComparison(compared: Comparison): string {
  const { a, b, passRates, won, lost, tied, detectable, settings } = compared;
  const differing = settings.map((setting) => [setting.name, setting.a, setting.b]);
  return [
    compared.summary,
    `  Difference   ${formatPoints(compared.difference)} points (95% interval ${formatPointRange(compared.interval)})`,
    `  p            ${formatP(compared.p)}, ${TESTS[compared.test]}`,
    `  Detectable   ${detectable === null ? 'unknown' : unsignedPoints(detectable)}`,
    `  Tasks        ${formatCount(won)} won, ${formatCount(lost)} lost, ${formatCount(tied)} tied`,
    `  Page         ${readCredentials().url}/compare?a=${a.id}&b=${b.id}`,
    '',
    table(
      ['', 'A', 'B'],
      [['run', a.id, b.id], ['pass rate', formatPercent(passRates.a), formatPercent(passRates.b)], ...differing],
    ),
    ...compared.caveats.map((caveat) => `Note: ${caveat}`),
  ].join('\n');
}

/** A gate must not pass on results that are missing. */
function gateFailure({ verdict, complete }: Comparison): string | null {
  if (verdict === 'worse') return 'A is worse than B.';
  return complete
    ? null
    : 'Not every rollout is scored, so a regression cannot be ruled out. Finish or retry the runs.';
}

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('compare two runs, task by task; the difference is A minus B')
    .argument('<run-a>', 'the candidate')
    .argument('<run-b>', 'what it is held against')
    .option('--fail-if-worse', 'exit with 1 if A is significantly worse than B, or if either run is incomplete')
    .action(async (a: string, b: string, { failIfWorse }: { failIfWorse?: boolean }, command: Command) => {
      const compared = await call(compareRuns, { query: { a, b } });
      print(command, compared, describeComparison);
      const failure = failIfWorse && gateFailure(compared);
      if (!failure) return;
      process.stderr.write(`The gate fails. ${failure}\n`);
      process.exitCode = 1;
    });
}
