import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { estimateRun } from '@/lib/services/runs/estimate';

export const POST = route(api.estimateRun, ({ caller, body }) => estimateRun(caller, body));
