import { createSubset, listSubsets } from '@/lib/core/api/bands';
import { route } from '@/lib/http/route';
import { readSubsets } from '@/lib/services/subsets/find';
import { freezeSubset } from '@/lib/services/subsets/freeze';

export const GET = route(listSubsets, ({ caller, params, query }) =>
  readSubsets(caller, { ...params, version: query.version }, query),
);

export const POST = route(createSubset, ({ caller, params, body }) =>
  freezeSubset(caller, { ...params, version: body.version }, body),
);
