import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { setRunVisibility } from '@/lib/services/runs/control';
import { getRun } from '@/lib/services/runs/read';

export const GET = route(api.getRun, ({ caller, params }) => getRun(caller, params.id));
export const PATCH = route(api.updateRun, ({ caller, params, body }) =>
  setRunVisibility(caller, params.id, body.visibility),
);
