import type { Command } from 'commander';
import { getLeaderboard, getStandings, listBoardModels } from '@/lib/core/api/leaderboards';
import { badgeLinks } from '@/lib/core/board-text';
import { HubError } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { REF, SPLIT } from '../arguments';
import { call } from '../client';
import { readCredentials } from '../credentials';
import { print } from '../output';
import { addCollectionCommands } from './leaderboards-collections';
import { allPages } from '../pages';
import { describeLeaderboard, describeModels, describeStandings } from './leaderboards-text';
import { addMatchesCommand } from './matches';

export function addLeaderboardCommands(program: Command): void {
  program
    .command('leaderboard')
    .description("show an environment's leaderboard")
    .argument(...REF)
    .option(...SPLIT)
    .action(async (ref: string, { split }: { split?: string }, command: Command) => {
      const { version, ...params } = parseRef(ref);
      const board = await allPages('unranked', (page) =>
        call(getLeaderboard, { params, query: { version, split, ...page } }),
      );
      print(command, board, describeLeaderboard);
    });

  program
    .command('standings')
    .description("show a model's place on every leaderboard, or list the models that have one")
    .argument('[model]', 'the exact name')
    .action(async (model: string | undefined, _options: unknown, command: Command) => {
      if (model === undefined) {
        print(command, await allPages('models', (query) => call(listBoardModels, { query })), describeModels);
      } else {
        const reply = await allPages('standings', (page) => call(getStandings, { query: { model, ...page } }));
        print(command, reply, describeStandings);
      }
    });

  program
    .command('badge')
    .description("print the Markdown of a badge with an environment's best public score")
    .argument(...REF)
    .option(...SPLIT)
    .option('--model <name>', "show this model's score instead of the best")
    .action(async (text: string, options: { split?: string; model?: string }, command: Command) => {
      const ref = parseRef(text);
      const { version, ...params } = ref;
      const board = await call(getLeaderboard, { params, query: { version, split: options.split, limit: 1 } });
      if (board.visibility === 'private') {
        throw new HubError('invalid_state', `${board.ref} is private, and a badge shows only what is public.`);
      }
      const { url } = readCredentials();
      const { image, markdown } = badgeLinks(url, ref, options);
      print(command, { url: url + image, markdown }, () => markdown);
    });

  addMatchesCommand(program);
  addCollectionCommands(program);
}
