import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/uploads';
import { parseRef } from '@/lib/core/names';
import { OUTPUT, REF, RUN, SPLIT } from '../arguments';
import { call } from '../client';
import { writeDownload } from '../download';
import { BAND_HELP, withSourceOptions } from './bands-options';
import { withRunFilter } from './runs';

type Flags = Record<string, string | undefined>;

/** Gives the subcommand, for its own arguments and options. */
function addTable(
  parent: Command,
  name: string,
  download: (args: string[], query: Flags) => Promise<Response>,
): Command {
  const command = parent
    .command(name)
    .addOption(
      new Option('--format <format>', 'default: by the ending of the file, else csv').choices(
        api.exportFormatSchema.options,
      ),
    )
    .option(...OUTPUT)
    .option('--bom', 'start a CSV file with the mark by which Excel knows UTF-8');
  return command.action(async () => {
    const { output, format, ...query } = command.opts<Flags>();

    const chosen = format ?? (/\.(jsonl|ndjson)$/i.test(output ?? '') ? 'jsonl' : 'csv');
    await writeDownload(command, () => download(command.args, { ...query, format: chosen }), { format: chosen });
  });
}

function ofEnvironment(table: 'leaderboard' | 'tasks'): (args: string[], query: Flags) => Promise<Response> {
  return ([ref = ''], query) => {
    const { version, ...params } = parseRef(ref);
    return call(api.exportEnvironment, { params, query: { ...query, table, version } });
  };
}

export function addExportCommands(results: Command): void {
  const tables = results.command('export').description('export a table as CSV or JSON Lines');
  addTable(tables, 'run', ([id = ''], query) => call(api.exportRun, { params: { id }, query }))
    .description("a run's rollouts, results by task or transcripts")
    .argument(...RUN)
    .addOption(
      new Option('--table <table>', 'a row for each of these').choices(api.runTableSchema.options).default('rollouts'),
    );
  withRunFilter(
    addTable(tables, 'runs', (_, { env, ...query }) => call(api.exportRuns, { query: { ...query, environment: env } })),
  ).description('the list of runs');
  addTable(tables, 'leaderboard', ofEnvironment('leaderboard'))
    .description("an environment's leaderboard")
    .argument(...REF)
    .option(...SPLIT);
  withSourceOptions(addTable(tables, 'tasks', ofEnvironment('tasks')))
    .description("an environment's tasks, or those of a band or a subset")
    .argument(...REF)
    .option('--band <band>', BAND_HELP)
    .option('--subset <id>', "only a subset's tasks");
  addTable(tables, 'compare', ([a, b], query) => call(api.exportComparison, { query: { ...query, a, b } }))
    .description('how two runs did on each task')
    .argument('<run-a>', 'the candidate')
    .argument('<run-b>', 'what it is held against');
  addTable(tables, 'collection', ([ref = ''], query) => call(api.exportCollection, { params: parseRef(ref), query }))
    .description("a collection's board")
    .argument('<collection>', 'owner/name');
}
