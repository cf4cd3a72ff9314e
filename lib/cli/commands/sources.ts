import type { Command } from 'commander';
import { integerOption } from '../options';
import type { FetchFlags } from './sources-fetch';

export function addSourceCommands(program: Command): void {
  program
    .command('fetch')
    .description("download a URL or a Hugging Face dataset into an environment's folder")
    .argument('<source>', 'the address of a dataset file or an archive, or a dataset such as openai/gsm8k')
    .argument('[dir]', "the environment's folder", '.')
    .option('--list', "show the dataset's configs and splits, and download nothing")
    .option('--config <name>', 'needed where the dataset has several')
    .option('--split <names>', 'default: all', (names, earlier: string[] = []) => [...earlier, ...names.split(',')])
    .option('--rows <count>', 'take only this many from the start of each split', integerOption)
    .option('--token-env <variable>', 'holds the token for a gated dataset (default: HF_TOKEN)')
    .action(async (source: string, dir: string, flags: FetchFlags, command: Command) =>
      (await import('./sources-fetch')).fetchSource(source, dir, flags, command),
    );
}
