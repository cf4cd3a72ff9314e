// The launcher is loaded only by the commands that use it, so that the others start quickly.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { Diagnosis } from '@/lib/launcher/doctor';
import { projectRoot } from '@/lib/launcher/folders';
import { addServeOptions } from '@/lib/launcher/options';
import { print } from '../output';

function describeDiagnosis({ ok, checks }: Diagnosis): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, status, detail }) => {
    const label = `${status.padEnd('warning'.length)}  ${name.padEnd(width)}  `;
    return label + detail.replaceAll('\n', `\n${' '.repeat(label.length)}`);
  });
  return [...lines, '', ok ? 'A hub can run here.' : 'A hub cannot run here until the failures are fixed.'].join('\n');
}

export function addHubCommands(program: Command): void {
  addServeOptions(program.command('start')).action(async () => {
    // The script of `npm start` builds what is stale, then reads these same options.
    process.argv.splice(2, process.argv.indexOf('start', 2) - 1);
    await import(pathToFileURL(join(projectRoot(), 'scripts/start.mjs')).href);
  });

  program
    .command('doctor')
    .description('report what works on this machine, and how to fix what does not')
    .action(async (_options: unknown, command: Command) => {
      const { diagnose } = await import('@/lib/launcher/doctor');
      const diagnosis = await diagnose();
      print(command, diagnosis, describeDiagnosis);
      if (!diagnosis.ok) process.exitCode = 1;
    });
}
