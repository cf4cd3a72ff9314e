import { listTasksOp } from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { filterTasks } from '@/lib/services/bands/tasks';

export const GET = route(listTasksOp, ({ caller, params, query }) =>
  filterTasks(caller, { ...params, version: query.version }, query),
);
