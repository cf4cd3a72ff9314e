import type { Command } from 'commander';
import * as api from '@/lib/core/api/artifacts';
import { formatCount } from '@/lib/core/format';
import { OUTPUT, ROLLOUT } from '../arguments';
import { call } from '../client';
import { writeDownload } from '../download';
import { print, table } from '../output';

function describe({ artifacts }: { artifacts: api.ListedArtifact[] }): string {
  if (artifacts.length === 0) return 'This rollout has no artifacts.';
  const rows = artifacts.map(({ name, mediaType, size, withheld }) => [
    name,
    withheld ? 'withheld' : mediaType,
    formatCount(size),
  ]);
  return table(['NAME', 'TYPE', 'BYTES'], rows);
}

export function addArtifactCommands(program: Command): void {
  const artifacts = program.command('artifacts').description('what an agent left: its patch, files or end state');
  artifacts
    .command('list')
    .description("list a rollout's artifacts")
    .argument(...ROLLOUT)
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(api.listArtifacts, { params: { id } }), describe);
    });
  artifacts
    .command('get')
    .description('download an artifact')
    .argument(...ROLLOUT)
    .argument('<name>', 'such as patch.diff or files.tar.gz')
    .option('--path <path>', 'one file of files.tar.gz, such as /work/report.txt')
    .option(...OUTPUT)
    .action((id: string, name: string, { path }: { path?: string }, command: Command) =>
      writeDownload(command, () => call(api.downloadArtifact, { params: { id }, query: { name, path } })),
    );
}
