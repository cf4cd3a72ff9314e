import { Argument, InvalidArgumentError, type Command } from 'commander';
import * as api from '@/lib/core/api/accounts';
import { scopeSchema, type Scope } from '@/lib/core/caller';
import { USER } from '../arguments';
import { call } from '../client';
import { integerOption } from '../options';
import { day, print, remark, table } from '../output';
import { allPages } from '../pages';
import { addLoginCommands } from './accounts-login';

function scopesOption(text: string): Scope[] {
  const scopes = scopeSchema.array().safeParse(text.split(/[\s,]+/).filter(Boolean)).data;
  if (!scopes) throw new InvalidArgumentError(`Choose from ${scopeSchema.options.join(', ')}.`);
  return scopes;
}

function addTokenCommands(tokens: Command): void {
  tokens
    .command('list', { isDefault: true })
    .description('list your tokens')
    .action(async (_options: object, command: Command) => {
      const { tokens: all } = await allPages('tokens', (query) => call(api.listTokens, { query }));
      const rows = all.map(({ id, name, scopes, status, lastUsedAt, expiresAt }) => [
        ...[id, name, scopes.join(','), day(lastUsedAt)],
        status === 'expired' ? 'expired' : day(expiresAt),
      ]);
      print(command, { tokens: all, nextCursor: null }, () =>
        table(['ID', 'NAME', 'SCOPES', 'LAST USED', 'EXPIRES'], rows),
      );
    });

  tokens
    .command('create')
    .description('create a token, and print it this once')
    .argument('<name>', 'what it is for')
    .option('--scopes <list>', `comma-separated, from ${scopeSchema.options.join(', ')} (default: read)`, scopesOption)
    .option('--days <n>', 'expire after this many days', integerOption)
    .action(async (name: string, { scopes, days }: { scopes?: Scope[]; days?: number }, command: Command) => {
      const created = await call(api.createToken, { body: { name, scopes, expiresInDays: days } });
      remark(
        command,
        `Scopes: ${created.scopes.join(', ')}. Expires: ${day(created.expiresAt)}. It is shown only now.`,
      );
      print(command, created, ({ token }) => token);
    });

  tokens
    .command('revoke')
    .description('revoke a token')
    .argument('<id>', 'from "envhub tokens list"')
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(api.revokeToken, { params: { id } }), ({ name }) => `Revoked "${name}".`);
    });
}

const MODES = { open: 'open', invitation: 'by invitation', closed: 'closed' };
const SOURCES = { default: 'the default', admin: 'chosen by an admin', ENVHUB_SIGNUP: 'fixed by ENVHUB_SIGNUP' };

export function addUserCommands(admin: Command): void {
  admin
    .command('signup')
    .description('show or choose who may sign up')
    .addArgument(new Argument('[mode]', 'without one, the present mode is shown').choices(api.signupModeSchema.options))
    .action(async (mode: api.SignupMode | undefined, _options: object, command: Command) => {
      const policy = await (mode ? call(api.setSignupPolicy, { body: { mode } }) : call(api.getSignupPolicy));
      print(command, policy, () => `Sign-up is ${MODES[policy.mode]} (${SOURCES[policy.setBy]}).`);
    });

  admin
    .command('invite')
    .description('print a link that lets one person sign up')
    .argument('[note]', 'who it is for')
    .option('--days <n>', 'expire after this many days (default: 7)', integerOption)
    .action(async (note: string | undefined, { days }: { days?: number }, command: Command) => {
      const invitation = await call(api.createInvitation, { body: { note, expiresInDays: days } });
      remark(command, `This link works once, until ${day(invitation.expiresAt)}. It is shown only now.`);
      print(command, invitation, ({ url }) => url);
    });

  admin
    .command('invitations')
    .description('list invitations')
    .action(async (_options: object, command: Command) => {
      const { invitations: all } = await allPages('invitations', (query) => call(api.listInvitations, { query }));
      const rows = all.map(({ id, note, status, usedBy, expiresAt }) => [
        id,
        note,
        status,
        usedBy ?? '',
        day(expiresAt),
      ]);
      print(command, { invitations: all, nextCursor: null }, () =>
        table(['ID', 'FOR', 'STATUS', 'USED BY', 'EXPIRES'], rows),
      );
    });

  admin
    .command('uninvite')
    .description('revoke an unused invitation')
    .argument('<id>', 'from "envhub admin invitations"')
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(api.revokeInvitation, { params: { id } }), () => 'Revoked the invitation.');
    });

  admin
    .command('users')
    .description('list users')
    .argument('[search]', 'part of a name')
    .action(async (q: string | undefined, _options: object, command: Command) => {
      const { users } = await allPages('users', (query) => call(api.listUsers, { query: { ...query, q } }));
      const rows = users.map((user) => [
        user.name,
        user.suspension ? 'suspended' : user.admin ? 'admin' : 'user',
        user.signIn.join(',') || 'token only',
        day(user.createdAt),
      ]);
      print(command, { users, total: users.length, nextCursor: null }, () =>
        table(['NAME', 'ROLE', 'SIGNS IN WITH', 'JOINED'], rows),
      );
    });

  admin
    .command('role')
    .description('make a user an admin, or an ordinary user again')
    .argument(...USER)
    .addArgument(new Argument('<role>', 'their new role').choices(['admin', 'user']))
    .action(async (name: string, role: string, _options: object, command: Command) => {
      const user = await call(api.updateUser, { params: { name }, body: { admin: role === 'admin' } });
      print(command, user, () => `${user.name} is now ${user.admin ? 'an admin' : 'an ordinary user'}.`);
    });
}

export function addAccountCommands(program: Command): void {
  addLoginCommands(program);
  addTokenCommands(program.command('tokens').description('manage your API tokens'));
}
