import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { resumeRun } from '@/lib/services/runs/control';

export const POST = route(api.resumeRun, ({ caller, params, body }) => resumeRun(caller, params.id, body));
