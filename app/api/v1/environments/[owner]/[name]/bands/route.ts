import { getBands } from '@/lib/core/api/bands';
import { route } from '@/lib/http/route';
import { readBands } from '@/lib/services/bands/bands';

export const GET = route(getBands, ({ caller, params, query }) =>
  readBands(caller, { ...params, version: query.version }, query),
);
