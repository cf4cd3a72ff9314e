import type { Command } from 'commander';
import { getMatches, type Matches } from '@/lib/core/api/matches';
import { formatInterval, formatPercent, formatReward } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { REF, SPLIT } from '../arguments';
import { call } from '../client';
import { print, table } from '../output';

function describeMatches({ ref, split, goal, matches }: Matches): string {
  if (!goal) return `${ref} has only one seat.`;
  if (matches.length === 0) return `No complete run of ${ref}, split ${split}, is on the board.`;
  const competing = goal === 'compete';
  const header = ['AGENT', competing ? 'AGAINST' : 'WITH', 'GAMES', 'REWARD', "OTHERS'"];
  return table(
    competing ? [...header, 'WON-DRAWN-LOST', 'WIN RATE', '95% INTERVAL'] : header,
    matches.map(({ model, differences, against, games, wins, draws, losses, ...match }) => [
      [model, ...differences].join(', '),
      against.join(', '),
      String(games),
      formatReward(match.reward),
      formatReward(match.othersReward),
      ...(competing
        ? [`${wins}-${draws}-${losses}`, formatPercent(match.winRate), formatInterval(match.interval)]
        : []),
    ]),
  );
}

export function addMatchesCommand(program: Command): void {
  program
    .command('matches')
    .description('show the head-to-head results of an environment with several seats')
    .argument(...REF)
    .option(...SPLIT)
    .action(async (ref: string, { split }: { split?: string }, command: Command) => {
      const { version, ...params } = parseRef(ref);
      print(command, await call(getMatches, { params, query: { version, split } }), describeMatches);
    });
}
