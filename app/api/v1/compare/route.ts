import * as api from '@/lib/core/api/comparisons';
import { route } from '@/lib/http/route';
import { compareRuns } from '@/lib/services/comparisons/compare';

export const GET = route(api.compareRuns, ({ caller, query }) => compareRuns(caller, query));
