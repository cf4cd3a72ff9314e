import * as api from '@/lib/core/api/uploads';
import { route } from '@/lib/http/route';
import { uploadOf } from '@/lib/http/upload';
import { importResults } from '@/lib/services/uploads/import';

export const POST = route(api.importResults, ({ caller, params, query, request }) =>
  importResults(caller, { ...params, version: query.version }, uploadOf(request), query),
);
