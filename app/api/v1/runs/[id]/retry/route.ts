import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { retryRun } from '@/lib/services/runs/control';

export const POST = route(api.retryRun, ({ caller, params, body }) => retryRun(caller, params.id, body));
