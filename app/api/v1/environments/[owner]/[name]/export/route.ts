import { exportEnvironment } from '@/lib/core/api/uploads';
import { exportResponse } from '@/lib/http/export';
import { route } from '@/lib/http/route';
import { leaderboardTable } from '@/lib/services/exports/boards';
import { tasksTable } from '@/lib/services/exports/lists';

export const GET = route(exportEnvironment, async ({ caller, params, query }) => {
  const ref = { ...params, version: query.version };
  const table = query.table === 'tasks' ? tasksTable(caller, ref, query) : leaderboardTable(caller, ref, query.split);
  return exportResponse(await table, query);
});
