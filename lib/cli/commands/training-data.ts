import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/datasets';
import { HubError } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { OUTPUT, REF, RUN, SPLIT } from '../arguments';
import { call } from '../client';
import { writeDownload } from '../download';
import { integerOption, numberOption } from '../options';

type Options<Query> = Partial<Query> & { output?: string };

const KINDS: Record<api.ExampleKind, string> = {
  sft: "write a run's passing transcripts, for distillation",
  dpo: "write pairs of a run's passing and failing transcripts, for preference training",
};

function exportTasks(ref: string, { output, ...query }: Options<api.DatasetQuery>, command: Command): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const format = query.format ?? (/\.parquet$/i.test(output ?? '') ? 'parquet' : 'jsonl');
  if (format === 'parquet' && !output && process.stdout.isTTY) {
    throw new HubError('invalid_request', 'Parquet is not text. Add --output FILE.');
  }
  return writeDownload(command, () => call(api.downloadDataset, { params, query: { ...query, version, format } }));
}

export function addTrainingDataCommands(program: Command): void {
  const data = program.command('export').description('write tasks or transcripts as training data');
  data
    .command('tasks')
    .description('write a split or a subset in the shape that a trainer reads')
    .argument(...REF)
    .option(...SPLIT)
    .option('--subset <id>', "only a subset's tasks")
    .addOption(new Option('--shape <shape>', 'whose columns').choices(api.shapeSchema.options).default('plain'))
    .addOption(
      new Option('--format <format>', 'default: by the ending of the file, else jsonl').choices(
        api.datasetFormatSchema.options,
      ),
    )
    .option('--with-quarantined', 'keep quarantined tasks')
    .option(...OUTPUT)
    .action(exportTasks);
  for (const kind of api.exampleKindSchema.options) {
    data
      .command(kind)
      .description(KINDS[kind])
      .argument(...RUN)
      .option('--min-reward <n>', "what counts as passing (default: the version's threshold)", numberOption)
      .option('--per-task <n>', 'at most so many rows of one task, the best first', integerOption)
      .option('--with-hacks', 'keep confirmed hacks')
      .option('--with-quarantined', 'keep quarantined tasks')
      .option('--skip-expired', 'export what is left, where some transcripts have expired')
      .option('-o, --output <file>', 'JSON Lines (default: standard output)')
      .action((id: string, { output, ...query }: Options<api.RunExamplesQuery>, command: Command) => {
        if (/\.parquet$/i.test(output ?? '')) {
          throw new HubError('invalid_request', 'Transcripts are written as JSON Lines. End the name in .jsonl.');
        }
        return writeDownload(command, () =>
          call(api.downloadRunExamples, { params: { id }, query: { ...query, kind } }),
        );
      });
  }
}
