import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { filterTasks } from '@/lib/services/bands/tasks';

export const GET = route(api.listTasks, ({ caller, params, query }) =>
  filterTasks(caller, { ...params, version: query.version }, query),
);
