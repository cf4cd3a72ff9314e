// harbor: tasks and transcripts in Harbor's formats. `push` and `results import` read them.
import type { Command } from 'commander';
import * as api from '@/lib/core/api/harbor';
import { plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { OUTPUT, REF, ROLLOUT, SPLIT } from '../arguments';
import { call } from '../client';
import { downloadInto, writeDownload } from '../download';
import { print, wantsJson } from '../output';

async function exportTasks(
  ref: string,
  target: string | undefined,
  { split }: { split?: string },
  command: Command,
): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const dir = target ?? `${params.name}-harbor`;
  const response = await call(api.exportHarborTasks, { params, query: { version, split } });
  const tasks = (await downloadInto(dir, response)).flatMap((path) => /^([^/]+)\/task\.toml$/.exec(path)?.[1] ?? []);
  print(command, { dir, tasks }, () => `Wrote ${plural(tasks.length, 'Harbor task')} into ${dir}.`);
}

async function exportTrajectory(id: string, { output }: { output?: string }, command: Command): Promise<void> {
  const download = (): Promise<Response> => call(api.exportTrajectory, { params: { id } });
  // A trajectory is one JSON value.
  if (!output && wantsJson(command)) process.stdout.write(await (await download()).text());
  else await writeDownload(command, download);
}

export function addHarborCommands(program: Command): void {
  const harbor = program.command('harbor').description("export tasks and transcripts in Harbor's formats");
  harbor
    .command('tasks')
    .description("write a terminal environment's tasks as Harbor task folders")
    .argument(...REF)
    .argument('[dir]', 'default: NAME-harbor')
    .option(...SPLIT)
    .action(exportTasks);
  harbor
    .command('atif')
    .description("write a rollout's transcript as an ATIF trajectory")
    .argument(...ROLLOUT)
    .option(...OUTPUT)
    .action(exportTrajectory);
}
