import { deleteSubset, getSubset } from '@/lib/core/api/bands';
import { route } from '@/lib/http/route';
import { readSubset } from '@/lib/services/subsets/find';
import { removeSubset } from '@/lib/services/subsets/freeze';

export const GET = route(getSubset, ({ caller, params }) => readSubset(caller, params.id));

export const DELETE = route(deleteSubset, ({ caller, params }) => removeSubset(caller, params.id));
