import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { setYanked } from '@/lib/services/registry/versions';

export const PATCH = route(api.setYanked, ({ caller, params, body }) => setYanked(caller, params, body));
