import * as api from '@/lib/core/api/registry';
import { downloadResponse } from '@/lib/http/download';
import { route } from '@/lib/http/route';
import { readFile } from '@/lib/services/registry/files';

export const GET = route(api.readFile, async ({ caller, params, query }) =>
  downloadResponse(await readFile(caller, { ...params, version: query.version }, query.path)),
);
