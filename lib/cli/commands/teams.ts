import { Argument, Option, type Command } from 'commander';
import * as api from '@/lib/core/api/teams';
import { roleSchema, type Role } from '@/lib/core/caller';
import { plural } from '@/lib/core/format';
import { TEAM, USER } from '../arguments';
import { call } from '../client';
import { integerOption } from '../options';
import { day, print, remark, table } from '../output';
import { allPages } from '../pages';
import { addOwnerCommands, ownName } from './teams-owned';
import { addTeamTokenCommands } from './teams-tokens';

function describeTeams({ teams }: { teams: api.Team[] }): string {
  if (teams.length === 0) return 'You are in no team. Create one with: envhub teams create NAME';
  const rows = teams.map((team) => [
    team.name,
    team.role ?? 'admin',
    `${team.members}`,
    `${team.environments}`,
    team.description,
  ]);
  return table(['NAME', 'YOUR ROLE', 'MEMBERS', 'ENVIRONMENTS', 'DESCRIPTION'], rows);
}

function addMemberCommands(teams: Command): void {
  teams
    .command('members')
    .description("list a team's members")
    .argument(...TEAM)
    .action(async (team: string, _options: object, command: Command) => {
      const reply = await allPages('members', (query) => call(api.listMembers, { params: { team }, query }));
      const rows = reply.members.map(({ name, role, joinedAt }) => [name, role, day(joinedAt)]);
      print(command, reply, () => table(['NAME', 'ROLE', 'JOINED'], rows));
    });

  teams
    .command('role')
    .description("change a member's role")
    .argument(...TEAM)
    .argument(...USER)
    .addArgument(new Argument('<role>', 'their new role').choices(roleSchema.options))
    .action(async (team: string, user: string, role: Role, _options: object, command: Command) => {
      const member = await call(api.setMemberRole, { params: { team, user }, body: { role } });
      print(command, member, ({ name }) => `${name} now has the role ${role} in ${team}.`);
    });

  teams
    .command('remove')
    .description('remove a member')
    .argument(...TEAM)
    .argument(...USER)
    .action(async (team: string, user: string, _options: object, command: Command) => {
      print(command, await call(api.removeMember, { params: { team, user } }), () => `Removed ${user} from ${team}.`);
    });

  teams
    .command('leave')
    .description('leave a team')
    .argument(...TEAM)
    .action(async (team: string, _options: object, command: Command) => {
      print(
        command,
        await call(api.removeMember, { params: { team, user: await ownName() } }),
        () => `You left ${team}.`,
      );
    });
}

interface InviteOptions {
  role: Role;
  days?: number;
  uses?: number;
}

function addInvitationCommands(teams: Command): void {
  teams
    .command('invite')
    .description('print a link that joins the team')
    .argument(...TEAM)
    .argument('[note]', 'who it is for')
    .addOption(new Option('--role <role>', 'what it lets them do').choices(roleSchema.options).default('reader'))
    .option('--days <n>', 'expire after this many days (default: 7)', integerOption)
    .option('--uses <n>', 'how many people can join with it (default: 1)', integerOption)
    .action(async (team: string, note: string | undefined, { role, days, uses }: InviteOptions, command: Command) => {
      const body = { role, note, expiresInDays: days, maxUses: uses };
      const link = await call(api.createTeamInvitation, { params: { team }, body });
      const people = plural(link.maxUses, 'person', 'people');
      remark(command, `${people} can join as ${role} until ${day(link.expiresAt)}. The link is shown only now.`);
      print(command, link, ({ url }) => url);
    });

  teams
    .command('invitations')
    .description("list a team's invitations")
    .argument(...TEAM)
    .action(async (team: string, _options: object, command: Command) => {
      const reply = await allPages('invitations', (query) =>
        call(api.listTeamInvitations, { params: { team }, query }),
      );
      const rows = reply.invitations.map((one) => [
        one.id,
        one.note,
        one.role,
        one.status,
        `${one.uses} of ${one.maxUses}`,
        day(one.expiresAt),
      ]);
      print(command, reply, () => table(['ID', 'FOR', 'ROLE', 'STATUS', 'JOINED', 'EXPIRES'], rows));
    });

  teams
    .command('uninvite')
    .description('revoke an invitation')
    .argument(...TEAM)
    .argument('<id>', 'from "envhub teams invitations"')
    .action(async (team: string, id: string, _options: object, command: Command) => {
      print(command, await call(api.revokeTeamInvitation, { params: { team, id } }), () => 'Revoked the invitation.');
    });

  teams
    .command('join')
    .description('join a team')
    .argument('<link>', 'the invitation link, or the code at its end')
    .action(async (link: string, _options: object, command: Command) => {
      const code = /\/join\/(\w+)/.exec(link)?.[1] ?? link;
      print(
        command,
        await call(api.joinTeam, { body: { code } }),
        ({ name, role }) => `You are in ${name} as ${role}.`,
      );
    });
}

export function addTeamCommands(program: Command): void {
  const teams = program.command('teams').description('share environments, runs and keys with others');

  teams
    .command('list', { isDefault: true })
    .description('list your teams')
    .action(async (_options: object, command: Command) => {
      print(command, await allPages('teams', (query) => call(api.listTeams, { query })), describeTeams);
    });

  teams
    .command('create')
    .description('create a team, with you as its owner')
    .argument('<name>', 'what to call it')
    .option('--description <text>', "shown on the team's page")
    .action(async (name: string, { description }: { description?: string }, command: Command) => {
      const team = await call(api.createTeam, { body: { name, description } });
      print(command, team, () => `Created ${team.name}. Invite someone with: envhub teams invite ${team.name}`);
    });

  teams
    .command('edit')
    .description("change a team's description")
    .argument(...TEAM)
    .requiredOption('--description <text>', "shown on the team's page")
    .action(async (team: string, body: { description: string }, command: Command) => {
      print(command, await call(api.updateTeam, { params: { team }, body }), (one) => describeTeams({ teams: [one] }));
    });

  teams
    .command('delete')
    .description('delete a team that has published and run nothing')
    .argument(...TEAM)
    .action(async (team: string, _options: object, command: Command) => {
      print(command, await call(api.deleteTeam, { params: { team } }), ({ deleted }) => `Deleted ${deleted}.`);
    });

  addMemberCommands(teams);
  addInvitationCommands(teams);
  addTeamTokenCommands(teams.command('tokens').description('manage tokens that act as a team'));
  addOwnerCommands(program);
}
