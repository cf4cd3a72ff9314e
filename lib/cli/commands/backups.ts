// These run where the hub's data is, with the hub's own settings, and so need no token.
import type { Command } from 'commander';
import { plural } from '@/lib/core/format';
import { sizeText } from '@/lib/formats/limits';
import type { BackupReport } from '@/lib/launcher/backup/backup';
import type { RestoreReport } from '@/lib/launcher/backup/restore';
import { print, printable } from '../output';

const visit = { variables: process.env, say: (text: string) => void process.stderr.write(`${printable(text)}\n`) };

const contents = ({ rows, files }: { rows: number; files: number }): string =>
  `${plural(rows, 'row')} and ${plural(files, 'file')}`;

function describeBackup(report: BackupReport): string {
  const secret = report.holdsSecret
    ? "It holds the hub's secret, and so opens every saved key. Keep it private."
    : "It lacks the hub's secret, which a restored hub needs to read saved keys.";
  return `Wrote ${contents(report)} to ${report.file} (${sizeText(report.bytes)}).\n${secret}`;
}

function describeRestore(report: RestoreReport): string {
  return [
    `Restored ${contents(report)}, as they were at ${report.createdAt} under Envhub ${report.release}.`,
    ...(report.migrated.length > 0 ? [`Applied the later migrations ${report.migrated.join(', ')}.`] : []),
    'Start the hub with the same settings.',
  ].join('\n');
}

function warn({ warnings }: { warnings: string[] }): void {
  for (const warning of warnings) visit.say(`warning: ${warning}`);
}

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description("write a whole hub, running or stopped, to one file; run it with the hub's settings")
    .argument('<file>', 'such as hub.tar.gz')
    .option('--no-secret', "leave out the hub's secret")
    .option('--force', 'replace the file if it exists', false)
    .action(async (file: string, options: { secret: boolean; force: boolean }, command: Command) => {
      const { backUp } = await import('@/lib/launcher/backup/backup');
      const report = await backUp({ ...visit, ...options, file });
      print(command, report, describeBackup);
      warn(report);
    });

  program
    .command('restore')
    .description('make a new hub from a backup, in an unused data folder or an empty database')
    .argument('<file>', 'as "envhub backup" wrote it')
    .action(async (file: string, _options: unknown, command: Command) => {
      const { restore } = await import('@/lib/launcher/backup/restore');
      const report = await restore({ ...visit, file });
      print(command, report, describeRestore);
      warn(report);
    });
}
