// star, fork, owner and trials.
import type { Command } from 'commander';
import * as api from '@/lib/core/api/community';
import { ORIGIN_NAMES } from '@/lib/core/api/leaderboards';
import { describeProblem } from '@/lib/core/errors';
import { leftOutText } from '@/lib/core/fork-text';
import { formatReward, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { ENVIRONMENT, REF } from '../arguments';
import { call } from '../client';
import { visibilityOf, withVisibility, type VisibilityOptions } from '../options';
import { day, print, table } from '../output';
import { allPages } from '../pages';
import { addThreadCommands } from './community-threads';
import { environmentTable } from './registry-browse';

async function star(text: string, starred: boolean, command: Command): Promise<void> {
  const { owner, name } = parseRef(text);
  const state = await call(starred ? api.starEnvironment : api.unstarEnvironment, { params: { owner, name } });
  print(
    command,
    state,
    () => `${starred ? 'Starred' : 'Unstarred'} ${state.environment}, which has ${plural(state.stars, 'star')}.`,
  );
}

interface ForkOptions extends VisibilityOptions {
  owner?: string;
  name?: string;
}

async function fork(text: string, options: ForkOptions, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const body = { owner: options.owner, name: options.name, visibility: visibilityOf(options), version };
  print(command, await call(api.forkEnvironment, { params, body }), (made) =>
    [
      `Forked ${made.forkedFrom} to ${made.ref}, which is ${made.visibility}.`,
      leftOutText(made.leftOut) ?? [],
      made.warnings.map(describeProblem),
      `To change it: envhub pull ${made.ref}, edit, raise the version, and envhub push.`,
    ]
      .flat()
      .join('\n'),
  );
}

async function forks(text: string, _options: object, command: Command): Promise<void> {
  const { owner, name } = parseRef(text);
  const list = await allPages('environments', (query) => call(api.listForks, { params: { owner, name }, query }));
  print(command, list, ({ environments }) =>
    environments.length > 0
      ? environmentTable(environments)
      : `No forks yet. \`envhub fork ${owner}/${name}\` makes one.`,
  );
}

async function owner(name: string, _options: object, command: Command): Promise<void> {
  print(command, await call(api.getOwner, { params: { owner: name } }), (one) =>
    [
      `${one.name}, a ${one.kind} since ${day(one.createdAt)}`,
      one.description || [],
      `${plural(one.environments, 'environment')}: envhub list --owner ${one.name}`,
      one.kind === 'user' ? `${plural(one.stars, 'star')}: envhub list --starred-by ${one.name}` : [],
      plural(one.collections, 'collection'),
    ]
      .flat()
      .join('\n'),
  );
}

function describeTrials({ ref, split, id, setups }: api.TaskTrials): string {
  if (setups.length === 0) return `No run of ${ref} has tried the task ${id} of "${split}".`;
  const blocks = setups.map(({ model, origin, differences, passed, scored, trials }) => {
    const rows = trials.map((trial) => [
      trial.id,
      trial.status === 'scored' ? (trial.passed ? 'passed' : 'failed') : trial.status,
      trial.reward === null ? '–' : formatReward(trial.reward),
    ]);
    const setup = [ORIGIN_NAMES[origin], ...differences].join(', ');
    return `${model} (${setup}): ${passed} of ${scored} passed\n${table(['ROLLOUT', 'OUTCOME', 'REWARD'], rows)}`;
  });
  return [...blocks, '`envhub runs transcript ROLLOUT` shows one.'].join('\n\n');
}

async function trials(text: string, id: string, { split }: { split?: string }, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  print(command, await call(api.listTaskTrials, { params, query: { version, id, split } }), describeTrials);
}

export function addCommunityCommands(program: Command): void {
  program
    .command('star')
    .description('star an environment')
    .argument(...ENVIRONMENT)
    .action((ref: string, _options: object, command: Command) => star(ref, true, command));
  program
    .command('unstar')
    .description('take back a star')
    .argument(...ENVIRONMENT)
    .action((ref: string, _options: object, command: Command) => star(ref, false, command));
  withVisibility(program.command('fork'))
    .description('copy a version into an environment of your own, by default as visible as its origin')
    .argument(...REF)
    .option('--owner <team>', 'a team that you maintain (default: you)')
    .option('--name <name>', "the fork's name (default: the origin's)")

    .action(fork);
  program
    .command('forks')
    .description("list an environment's forks")
    .argument(...ENVIRONMENT)
    .action(forks);
  program
    .command('owner')
    .description('describe a user or a team')
    .argument('<name>', 'of the user or the team')
    .action(owner);
  program
    .command('trials')
    .description("list every setup's trials of one task")
    .argument(...REF)
    .argument('<task>', "the task's id")
    .option('--split <name>', 'default: the first split that has the task')
    .action(trials);
  addThreadCommands(program);
}
