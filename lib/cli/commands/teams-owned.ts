// What a user and a team both have: secrets, an activity log and quotas.
import type { Command } from 'commander';
import { ACTIVITY_KINDS, activityPhrase } from '@/lib/core/activity';
import { getAccount } from '@/lib/core/api/accounts';
import { getQuotas, type OwnerQuotas } from '@/lib/core/api/admin';
import * as api from '@/lib/core/api/teams';
import { parseRef } from '@/lib/core/names';
import { QUOTA_LABELS, QUOTA_NAMES, usageText } from '@/lib/core/quotas';
import { call } from '../client';
import { integerOption } from '../options';
import { day, minute, print, table } from '../output';
import { ask, readStdin } from './accounts-prompt';

const PLACE = ['--for <place>', 'a team, or one environment as owner/name (default: all of your own)'] as const;

export async function ownName(): Promise<string> {
  return (await call(getAccount)).user.name;
}

async function placeOf({ for: place }: { for?: string }): Promise<{ owner: string; environment?: string }> {
  if (!place?.includes('/')) return { owner: place ?? (await ownName()) };
  const { owner, name } = parseRef(place);
  return { owner, environment: name };
}

export function describeUsage(owners: OwnerQuotas[]): string {
  const rows = owners.map(({ owner, usage, limits }) => [
    owner,
    ...QUOTA_NAMES.map((name) => usageText(usage[name], limits[name])),
  ]);
  return table(['OWNER', ...QUOTA_NAMES.map((name) => QUOTA_LABELS[name].toUpperCase())], rows);
}

function addSecretCommands(secrets: Command): void {
  secrets
    .command('list', { isDefault: true })
    .description('list the names of secrets')
    .option(...PLACE)
    .action(async (options: { for?: string }, command: Command) => {
      const { owner, environment } = await placeOf(options);
      const reply = await call(api.listSecrets, { params: { owner }, query: { environment } });
      const rows = reply.secrets.map((one) => [
        one.name,
        one.environment ?? '(all)',
        day(one.updatedAt),
        one.updatedBy,
      ]);
      print(command, reply, () =>
        rows.length > 0
          ? table(['NAME', 'ENVIRONMENT', 'SET', 'BY'], rows)
          : 'No secrets. Add one with: envhub secrets set NAME',
      );
    });

  secrets
    .command('set')
    .description('set a secret from standard input or a hidden prompt, so that it stays out of your history')
    .argument('<name>', "the secret's, such as SEARCH_API_KEY")
    .option(...PLACE)
    .action(async (name: string, options: { for?: string }, command: Command) => {
      const { owner, environment } = await placeOf(options);
      const value = await (process.stdin.isTTY ? ask('Value: ', { hidden: true }) : readStdin());
      const secret = await call(api.setSecret, { params: { owner, name }, query: { environment }, body: { value } });
      print(
        command,
        secret,
        () => `Set ${name} for ${environment ? `${owner}/${environment}` : `all environments of ${owner}`}.`,
      );
    });

  secrets
    .command('delete')
    .description('delete a secret')
    .argument('<name>', "the secret's, such as SEARCH_API_KEY")
    .option(...PLACE)
    .action(async (name: string, options: { for?: string }, command: Command) => {
      const { owner, environment } = await placeOf(options);
      const reply = await call(api.deleteSecret, { params: { owner, name }, query: { environment } });
      print(command, reply, ({ deleted }) => `Deleted ${deleted}.`);
    });
}

export function addOwnerCommands(program: Command): void {
  addSecretCommands(program.command('secrets').description("keep values for environments' tools and scorers"));

  program
    .command('activity')
    .description('show who changed what, newest first')
    .argument('[owner]', 'one of your teams (default: you)')
    .option('--kind <kind>', `one of ${ACTIVITY_KINDS.join(', ')}`)
    .option('--limit <n>', 'how many to show (default: 100)', integerOption)
    .action(async (owner: string | undefined, query: { kind?: string; limit?: number }, command: Command) => {
      const reply = await call(api.listActivity, { params: { owner: owner ?? (await ownName()) }, query });
      const rows = reply.activity.map(({ createdAt, actor, byToken, action, subject, detail }) => [
        minute(createdAt),
        byToken ? `${actor} (token)` : actor,
        `${activityPhrase(action)} ${subject} ${detail ?? ''}`,
      ]);
      print(command, reply, () => table(['WHEN (UTC)', 'WHO', 'WHAT'], rows));
    });

  program
    .command('usage')
    .description('show what you use, and your quotas')
    .argument('[owner]', 'one of your teams (default: you)')
    .action(async (owner: string | undefined, _options: object, command: Command) => {
      const quotas = await call(getQuotas, { params: { owner: owner ?? (await ownName()) } });
      print(command, quotas, () => describeUsage([quotas]));
    });
}
