import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { listRollouts } from '@/lib/services/runs/rollouts';

export const GET = route(api.listRollouts, ({ caller, params, query }) => listRollouts(caller, params.id, query));
