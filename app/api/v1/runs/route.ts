import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { createRun } from '@/lib/services/runs/create';
import { listRuns } from '@/lib/services/runs/read';

export const GET = route(api.listRuns, ({ caller, query }) => listRuns(caller, query));
export const POST = route(api.createRun, ({ caller, body }) => createRun(caller, body));
