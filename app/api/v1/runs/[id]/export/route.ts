import { exportRun } from '@/lib/core/api/uploads';
import { exportResponse } from '@/lib/http/export';
import { route } from '@/lib/http/route';
import { runTable } from '@/lib/services/exports/run';

export const GET = route(exportRun, async ({ caller, params, query }) =>
  exportResponse(await runTable(caller, params.id, query.table), query),
);
