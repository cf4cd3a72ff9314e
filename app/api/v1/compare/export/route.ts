import { exportComparison } from '@/lib/core/api/uploads';
import { exportResponse } from '@/lib/http/export';
import { route } from '@/lib/http/route';
import { comparisonTable } from '@/lib/services/exports/lists';

export const GET = route(exportComparison, async ({ caller, query }) =>
  exportResponse(await comparisonTable(caller, query), query),
);
