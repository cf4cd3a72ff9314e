import * as api from '@/lib/core/api/dashboards';
import { route } from '@/lib/http/route';
import { getGrid } from '@/lib/services/dashboards/grid';

export const GET = route(api.getGrid, ({ caller, params, query }) => getGrid(caller, params.id, query));
