import { listTasksOp } from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { listTasks } from '@/lib/services/registry/tasks';

export const GET = route(listTasksOp, ({ caller, params, query }) =>
  listTasks(caller, { ...params, version: query.version }, query),
);
