// A run in words.
import type { Command } from 'commander';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCount, formatInterval, formatPercent, formatUsd, plural } from '@/lib/core/format';
import { PAUSES } from '@/lib/core/run-text';
import { readCredentials } from './credentials';
import { print } from './output';
import { followRun } from './run-progress';

/** Powers of two, and the largest k. */
function someK(byK: Record<string, number>, sign: string): string {
  const entries = Object.entries(byK);
  return entries
    .filter(([k], index) => Number.isInteger(Math.log2(Number(k))) || index === entries.length - 1)
    .map(([k, value]) => `${sign}${k} ${formatPercent(value)}`)
    .join('  ');
}

function nextStep({ id, status, pause, waiting, rollouts, upload }: RunSummary): string | false {
  if (upload) return false;
  if (pause)
    return `${PAUSES[pause.reason].title}. ${pause.message}\n${PAUSES[pause.reason].fix} (envhub runs resume ${id})`;
  if (status === 'running') return `${waiting ? `${waiting}\n` : ''}Follow it with: envhub runs show ${id} --wait`;
  if (status === 'cancelled') return `Resume it with: envhub runs resume ${id}`;
  return rollouts.errored > 0 && `Errors are not counted as failures. Try them again with: envhub runs retry ${id}`;
}

export function describeRun(run: RunSummary): string {
  const { total, scored, errored, passed } = run.rollouts;
  const several = Object.keys(run.passAtK).length > 1;
  const rows: ([string, string] | false)[] = [
    [
      'Rollouts',
      `${formatCount(scored)} of ${formatCount(total)} scored, ${formatCount(passed)} passed, ${formatCount(errored)} errored`,
    ],
    scored > 0 && ['Pass rate', `${formatPercent(run.passRate)} (95% interval ${formatInterval(run.interval)})`],
    scored > 0 && scored < total && ['Bounds', `${formatInterval(run.bounds)}, if what is missing fails or passes`],
    run.meanReward !== null && ['Mean reward', run.meanReward.toFixed(4)],
    several && ['pass@k', someK(run.passAtK, '@')],
    several && ['pass^k', someK(run.passAllK, '^')],
    ['Tokens', `${formatCount(run.tokens.input)} in, ${formatCount(run.tokens.output)} out`],
    ['Cost', `${formatUsd(run.costUsd)}${run.budgetUsd === null ? '' : ` of ${formatUsd(run.budgetUsd)}`}`],
    ['Page', `${readCredentials().url}/runs/${run.id}`],
  ];
  return [
    `Run ${run.id}: ${run.status}`,
    `${run.model} (${run.origin}) on ${run.environment}, ${run.split}: ${plural(run.tasks, 'task')} × ${plural(run.trials, 'trial')}`,
    ...rows.map((row) => row && `  ${row[0].padEnd(12)}${row[1]}`),
    run.upload?.disagrees && `The file claims a score of ${run.upload.claimed}, which its rows do not bear out.`,
    nextStep(run),
  ]
    .filter(Boolean)
    .join('\n');
}

/** With `wait`, exits with 1 if the run ends up paused or cancelled. */
export async function reportRun(command: Command, started: RunSummary, wait = false): Promise<void> {
  if (wait && started.status === 'running') process.stderr.write(`Run ${started.id}. Ctrl-C leaves it running.\n`);
  const run = wait && started.status !== 'completed' ? await followRun(started) : started;
  print(command, run, describeRun);
  if (wait && run.status !== 'completed') process.exitCode = 1;
}
