import { z } from 'zod';
import { rangeSchema } from '../figures';
import { boardQuery, boardSetupSchema } from './leaderboards';
import { operation } from './operation';

const recordSchema = z.object({
  games: z.int(),
  wins: z.int().describe('Games in which the agent earned more than every other seat.'),
  draws: z.int().describe('Games in which it earned as much as the best of them.'),
  losses: z.int(),
  reward: z.number().describe("The agent's mean reward."),
  othersReward: z.number().describe('The mean reward of the other seats.'),
});
export type MatchRecord = z.infer<typeof recordSchema>;

export const matchSchema = boardSetupSchema.extend({
  ...recordSchema.shape,
  against: z.array(z.string()).describe('Who played the other seats: a model and its host, or "script".'),
  winRate: z.number().nullable().describe('The mean over tasks of the share of games won.'),
  interval: rangeSchema.nullable().describe('95%, of winRate.'),
  bySeat: z.array(recordSchema.extend({ seat: z.string() })).describe('By the seat that the agent had.'),
  runIds: z.array(z.string()).describe('The runs that are pooled, newest first.'),
});
export type Match = z.infer<typeof matchSchema>;

export const matchesSchema = z.object({
  ref: z.string(),
  split: z.string(),
  goal: z.enum(['compete', 'cooperate']).nullable().describe('Null for an environment without seats.'),
  matches: z.array(matchSchema),
});
export type Matches = z.infer<typeof matchesSchema>;

export const getMatches = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/matches',
  summary: 'Get the head-to-head results of an environment with several seats',
  scope: null,
  query: boardQuery,
  reply: matchesSchema,
});
