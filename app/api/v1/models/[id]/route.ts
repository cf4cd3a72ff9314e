import * as api from '@/lib/core/api/models';
import { route } from '@/lib/http/route';
import { deleteModel, getModel, updateModel } from '@/lib/services/models/saved';

export const GET = route(api.getModel, ({ caller, params }) => getModel(caller, params.id));
export const PATCH = route(api.updateModel, ({ caller, params, body }) => updateModel(caller, params.id, body));
export const DELETE = route(api.deleteModel, ({ caller, params }) => deleteModel(caller, params.id));
