import { InvalidArgumentError, Option, type Command } from 'commander';
import type { BodyOf } from '@/lib/core/api/operation';
import * as api from '@/lib/core/api/teams';
import { TEAM } from '../arguments';
import { call } from '../client';
import { integerOption } from '../options';
import { day, print, remark, table } from '../output';
import { allPages } from '../pages';

type TokenRequest = BodyOf<typeof api.createTeamToken>;
type CreateOptions = Pick<TokenRequest, 'role'> & { scopes?: TokenRequest['scopes']; days?: number };

function scopesOption(text: string): TokenRequest['scopes'] {
  const scopes = api.createTeamToken.body.shape.scopes.safeParse(text.split(/[\s,]+/).filter(Boolean)).data;
  if (!scopes) throw new InvalidArgumentError(`Choose from ${api.TEAM_SCOPES.join(', ')}.`);
  return scopes;
}

export function addTeamTokenCommands(tokens: Command): void {
  tokens
    .command('list')
    .description("list a team's tokens")
    .argument(...TEAM)
    .action(async (team: string, _options: object, command: Command) => {
      const reply = await allPages('tokens', (query) => call(api.listTeamTokens, { params: { team }, query }));
      const rows = reply.tokens.map(({ id, name, role, scopes, createdBy, status, lastUsedAt, expiresAt }) => [
        ...[id, name, role, scopes.join(','), createdBy, day(lastUsedAt)],
        status === 'expired' ? 'expired' : day(expiresAt),
      ]);
      print(command, reply, () => table(['ID', 'NAME', 'ROLE', 'SCOPES', 'MADE BY', 'LAST USED', 'EXPIRES'], rows));
    });

  tokens
    .command('create')
    .description('create a token, and print it this once')
    .argument(...TEAM)
    .argument('<name>', 'what it is for')
    .addOption(new Option('--role <role>', 'what it may do').choices(api.tokenRoleSchema.options).default('reader'))
    .option('--scopes <list>', `comma-separated, from ${api.TEAM_SCOPES.join(', ')} (default: read)`, scopesOption)
    .option('--days <n>', 'expire after this many days', integerOption)
    .action(async (team: string, name: string, { role, scopes, days }: CreateOptions, command: Command) => {
      const body = { name, role, scopes, expiresInDays: days };
      const created = await call(api.createTeamToken, { params: { team }, body });
      const facts = `Role: ${role}. Scopes: ${created.scopes.join(', ')}. Expires: ${day(created.expiresAt)}.`;
      remark(command, `${facts} It is shown only now.`);
      print(command, created, ({ token }) => token);
    });

  tokens
    .command('revoke')
    .description('revoke a token')
    .argument(...TEAM)
    .argument('<id>', 'from "envhub teams tokens list"')
    .action(async (team: string, id: string, _options: object, command: Command) => {
      print(command, await call(api.revokeTeamToken, { params: { team, id } }), ({ name }) => `Revoked "${name}".`);
    });
}
