import { exportRuns } from '@/lib/core/api/uploads';
import { exportResponse } from '@/lib/http/export';
import { route } from '@/lib/http/route';
import { runsTable } from '@/lib/services/exports/lists';

export const GET = route(exportRuns, async ({ caller, query }) =>
  exportResponse(await runsTable(caller, query), query),
);
