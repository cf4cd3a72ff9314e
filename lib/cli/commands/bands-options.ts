import type { Command } from 'commander';

export const BAND_HELP = 'pass rates as low:high, such as 0.1:0.7, or sweet-spot or has-signal';

/** The options that say which results difficulty is derived from. */
export function withSourceOptions(command: Command): Command {
  return command
    .option('--run <id>', 'measure difficulty by this run, in its version and split')
    .option(
      '--setup <setup>',
      "by all runs of a setup (its hash or its model), or by 'all' (default: the best measured)",
    )
    .option('--split <name>', "default: the run's, or else test, or else the first visible split");
}
