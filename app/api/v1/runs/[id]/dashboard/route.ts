import * as api from '@/lib/core/api/dashboards';
import { route } from '@/lib/http/route';
import { getDashboard } from '@/lib/services/dashboards/dashboard';

export const GET = route(api.getDashboard, ({ caller, params, query }) => getDashboard(caller, params.id, query));
