// yank, unyank and visibility.
import { Argument, type Command } from 'commander';
import * as api from '@/lib/core/api/registry';
import { HubError } from '@/lib/core/errors';
import { parseRef, visibilitySchema, type Visibility } from '@/lib/core/names';
import { ENVIRONMENT } from '../arguments';
import { call } from '../client';
import { print } from '../output';

async function setYanked(text: string, body: { yanked: boolean; reason?: string }, command: Command): Promise<void> {
  const { owner, name, version } = parseRef(text);
  if (!version) throw new HubError('invalid_request', `Name the version, as in ${owner}/${name}@1.0.0.`);
  print(command, await call(api.setYanked, { params: { owner, name, version }, body }), ({ ref, yanked }) =>
    yanked ? `Yanked ${ref}. It can still be pulled by its number, but is never the latest.` : `Restored ${ref}.`,
  );
}

async function setVisibility(text: string, visibility: Visibility, _options: object, command: Command): Promise<void> {
  const { owner, name, version } = parseRef(text);
  if (version) throw new HubError('invalid_request', `All versions share one visibility. Write ${owner}/${name}.`);
  const environment = await call(api.setVisibility, { params: { owner, name }, body: { visibility } });
  print(command, environment, () => `${owner}/${name} is now ${environment.visibility}.`);
}

export function addMaintainCommands(program: Command): void {
  program
    .command('yank')
    .description('withdraw a version without breaking those who pinned it')
    .argument('<ref>', 'owner/name@version')
    .option('--reason <text>', 'shown beside the version')
    .action((ref: string, options: { reason?: string }, command: Command) =>
      setYanked(ref, { ...options, yanked: true }, command),
    );
  program
    .command('unyank')
    .description('restore a yanked version')
    .argument('<ref>', 'owner/name@version')
    .action((ref: string, _options: object, command: Command) => setYanked(ref, { yanked: false }, command));
  program
    .command('visibility')
    .description('make an environment public or private')
    .argument(...ENVIRONMENT)
    .addArgument(new Argument('<visibility>', 'who sees it').choices(visibilitySchema.options))
    .action(setVisibility);
}
