import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/datasets';
import { HubError } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { bodyBytes } from '@/lib/formats/bytes';
import { call } from '../client';
import { integerOption, numberOption } from '../options';
import { print, wantsJson } from '../output';
import { save } from './results-export';

type Options<Query> = Partial<Query> & { output?: string };

const KINDS: Record<api.ExampleKind, string> = {
  sft: "write a run's passing transcripts, for distillation",
  dpo: "write pairs of a run's passing and failing transcripts, for preference training",
};

async function write(command: Command, output: string | undefined, download: () => Promise<Response>): Promise<void> {
  if (!output && wantsJson(command)) {
    throw new HubError('invalid_request', 'A dataset is not one JSON value. Leave --json out, or add --output FILE.');
  }
  const response = await download();
  if (!output) return pipeline(bodyBytes(response), process.stdout, { end: false });
  await save(response, output);
  print(command, { file: output }, ({ file }) => `Wrote ${file}.`);
}

function exportTasks(ref: string, { output, ...query }: Options<api.DatasetQuery>, command: Command): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const format = query.format ?? (/\.parquet$/i.test(output ?? '') ? 'parquet' : 'jsonl');
  if (format === 'parquet' && !output && process.stdout.isTTY) {
    throw new HubError('invalid_request', 'Parquet is not text. Add --output FILE.');
  }
  return write(command, output, () => call(api.downloadDataset, { params, query: { ...query, version, format } }));
}

export function addTrainingDataCommands(program: Command): void {
  const data = program.command('export').description('write tasks or transcripts as training data');
  data
    .command('tasks')
    .description('write a split or a subset in the shape that a trainer reads')
    .argument('<ref>', 'owner/name[@version]')
    .option('--split <name>', 'default: test, or else the first visible split')
    .option('--subset <id>', "only a subset's tasks")
    .addOption(new Option('--shape <shape>', 'whose columns').choices(api.shapeSchema.options).default('plain'))
    .addOption(
      new Option('--format <format>', 'default: by the ending of the file, else jsonl').choices(
        api.datasetFormatSchema.options,
      ),
    )
    .option('--with-quarantined', 'keep quarantined tasks')
    .option('-o, --output <file>', 'default: standard output')
    .action(exportTasks);
  for (const kind of api.exampleKindSchema.options) {
    data
      .command(kind)
      .description(KINDS[kind])
      .argument('<run>', "the run's id")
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
        return write(command, output, () =>
          call(api.downloadRunExamples, { params: { id }, query: { ...query, kind } }),
        );
      });
  }
}
