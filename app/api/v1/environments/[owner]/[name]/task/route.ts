import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { getTask } from '@/lib/services/registry/tasks';

export const GET = route(api.getTask, ({ caller, params, query }) =>
  getTask(caller, { ...params, version: query.version }, query),
);
