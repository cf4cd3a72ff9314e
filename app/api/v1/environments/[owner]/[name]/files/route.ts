import * as api from '@/lib/core/api/registry';
import { route } from '@/lib/http/route';
import { listFiles } from '@/lib/services/registry/files';

export const GET = route(api.listFiles, ({ caller, params, query }) =>
  listFiles(caller, { ...params, version: query.version }),
);
