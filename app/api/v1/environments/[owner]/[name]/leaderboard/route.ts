import { getLeaderboard } from '@/lib/core/api/leaderboards';
import { route } from '@/lib/http/route';
import { readLeaderboard } from '@/lib/services/leaderboards/board';

export const GET = route(getLeaderboard, ({ caller, params, query }) =>
  readLeaderboard(caller, { ...params, version: query.version }, query),
);
