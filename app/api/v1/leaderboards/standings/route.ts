import { getStandings } from '@/lib/core/api/leaderboards';
import { route } from '@/lib/http/route';
import { readStandings } from '@/lib/services/leaderboards/models';

export const GET = route(getStandings, ({ caller, query }) => readStandings(caller, query));
