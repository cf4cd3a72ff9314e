import * as api from '@/lib/core/api/dashboards';
import { route } from '@/lib/http/route';
import { getPreviews } from '@/lib/services/dashboards/grid';

export const GET = route(api.getPreviews, ({ caller, params, query }) =>
  getPreviews(caller, params.id, query.positions.split(',').map(Number)),
);
