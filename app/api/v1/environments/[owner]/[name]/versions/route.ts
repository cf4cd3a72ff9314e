import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { listVersions } from '@/lib/services/registry/versions';

export const GET = route(api.listVersions, ({ caller, params, query }) => listVersions(caller, params, query));
