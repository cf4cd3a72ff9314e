import type { Command } from 'commander';
import * as api from '@/lib/core/api/admin';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { QUOTA_LABELS, QUOTA_NAMES, type Quotas } from '@/lib/core/quotas';
import { USER } from '../arguments';
import { call } from '../client';
import { integerOption } from '../options';
import { day, print, remark, table } from '../output';
import { allPages } from '../pages';
import { addUserCommands } from './accounts';
import { addStatusCommand } from './admin-status';
import { describeUsage } from './teams-owned';

type Limit = number | 'none' | 'default';
type LimitOptions = Partial<Record<keyof Quotas, Limit>>;

function limitOption(text: string): Limit {
  return text === 'none' || text === 'default' ? text : integerOption(text);
}

function changed(before: Partial<Quotas>, options: LimitOptions): Partial<Quotas> {
  const after = { ...before };
  for (const name of QUOTA_NAMES) {
    const limit = options[name];
    if (limit !== undefined) after[name] = limit === 'default' ? undefined : limit === 'none' ? null : limit;
  }
  return after;
}

function describeDefaults(defaults: Quotas): string {
  return table(
    ['DEFAULT', 'LIMIT'],
    QUOTA_NAMES.map((name) => [QUOTA_LABELS[name], String(defaults[name] ?? 'none')]),
  );
}

function addQuotaCommands(admin: Command): void {
  admin
    .command('usage')
    .description('list users and teams with what they use')
    .argument('[search]', 'part of a name')
    .action(async (q: string | undefined, _options: object, command: Command) => {
      const reply = await allPages('owners', (query) => call(api.listQuotas, { query: { ...query, q } }));
      print(command, reply, ({ defaults, owners }) => `${describeDefaults(defaults)}\n\n${describeUsage(owners)}`);
    });

  admin
    .command('quota')
    .description('set quotas: each is a number, "none", or "default" to follow the hub again')
    .argument('[owner]', "a user or a team; without one, the hub's defaults")
    .option('--environments <limit>', 'environments', limitOption)
    .option('--storage-mb <limit>', 'megabytes of published files', limitOption)
    .option('--rollouts <limit>', QUOTA_LABELS.rollouts.toLowerCase(), limitOption)
    .action(async (owner: string | undefined, options: LimitOptions, command: Command) => {
      if (!owner) {
        if (Object.values(options).includes('default')) {
          throw new HubError('invalid_request', '"default" needs an owner. To lift a default, give "none".');
        }
        return print(command, await call(api.setDefaultQuotas, { body: changed({}, options) }), describeDefaults);
      }
      const params = { owner };
      let quotas = await call(api.getQuotas, { params });
      if (Object.keys(options).length > 0)
        quotas = await call(api.setQuotas, { params, body: changed(quotas.own, options) });
      print(command, quotas, () => describeUsage([quotas]));
    });
}

function wholeEnvironment(text: string): { owner: string; name: string } {
  const { owner, name, version } = parseRef(text);
  if (version) throw new HubError('invalid_request', `A takedown covers all versions. Write ${owner}/${name}.`);
  return { owner, name };
}

function addTakedownCommands(admin: Command): void {
  admin
    .command('takedowns')
    .description('list the environments that are taken down')
    .action(async (_options: object, command: Command) => {
      const reply = await allPages('takedowns', (query) => call(api.listTakedowns, { query }));
      const rows = reply.takedowns.map(({ environment, takenDownAt, reason }) => [
        environment,
        day(takenDownAt),
        reason,
      ]);
      print(command, reply, () => table(['ENVIRONMENT', 'SINCE', 'REASON'], rows));
    });

  admin
    .command('takedown')
    .description('hide an environment from all but its owner, and cancel its unfinished runs')
    .argument('<environment>', 'owner/name')
    .requiredOption('--reason <text>', 'its owner sees it')
    .action(async (ref: string, body: { reason: string }, command: Command) => {
      const reply = await call(api.takeDown, { params: wholeEnvironment(ref), body });
      print(
        command,
        reply,
        () => `Took down ${reply.environment}, and cancelled ${plural(reply.cancelledRuns, 'run')}.`,
      );
    });

  admin
    .command('restore')
    .description('reverse a takedown')
    .argument('<environment>', 'owner/name')
    .action(async (ref: string, _options: object, command: Command) => {
      const reply = await call(api.restoreEnvironment, { params: wholeEnvironment(ref) });
      print(command, reply, ({ restored }) => `Restored ${restored}.`);
    });
}

export function addAdminCommands(program: Command): void {
  const admin = program
    .command('admin')
    .description("see the hub's state, and manage its users, sign-up, quotas and takedowns");
  addStatusCommand(admin);
  addUserCommands(admin);

  admin
    .command('reset')
    .description("print a link that sets a user's password once")
    .argument(...USER)
    .action(async (name: string, _options: object, command: Command) => {
      const link = await call(api.createPasswordReset, { params: { name } });
      remark(command, 'This link works once, for a day. It is shown only now.');
      print(command, link, ({ url }) => url);
    });

  admin
    .command('suspend')
    .description('stop a user from signing in, using tokens and running')
    .argument(...USER)
    .requiredOption('--reason <text>', 'they can read it')
    .action(async (name: string, body: { reason: string }, command: Command) => {
      print(command, await call(api.suspendUser, { params: { name }, body }), (user) => `Suspended ${user.name}.`);
    });

  admin
    .command('reinstate')
    .description('lift a suspension')
    .argument(...USER)
    .action(async (name: string, _options: object, command: Command) => {
      print(command, await call(api.reinstateUser, { params: { name } }), (user) => `Reinstated ${user.name}.`);
    });

  addQuotaCommands(admin);
  addTakedownCommands(admin);
}
