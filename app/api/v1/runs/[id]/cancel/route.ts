import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { cancelRun } from '@/lib/services/runs/control';

export const POST = route(api.cancelRun, ({ caller, params }) => cancelRun(caller, params.id));
