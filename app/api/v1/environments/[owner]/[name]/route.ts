import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { getEnvironment, setVisibility } from '@/lib/services/registry/environments';

export const GET = route(api.getEnvironment, ({ caller, params, query }) =>
  getEnvironment(caller, { ...params, version: query.version }),
);

export const PATCH = route(api.setVisibility, ({ caller, params, body }) =>
  setVisibility(caller, params, body.visibility),
);
