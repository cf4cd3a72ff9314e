import { exportCollection } from '@/lib/core/api/uploads';
import { exportResponse } from '@/lib/http/export';
import { route } from '@/lib/http/route';
import { collectionTable } from '@/lib/services/exports/boards';

export const GET = route(exportCollection, async ({ caller, params, query }) =>
  exportResponse(await collectionTable(caller, params), query),
);
