import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { getRollout } from '@/lib/services/runs/rollouts';

export const GET = route(api.getRollout, ({ caller, params }) => getRollout(caller, params.id));
