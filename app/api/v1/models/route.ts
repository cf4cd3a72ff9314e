import * as api from '@/lib/core/api/models';
import { route } from '@/lib/http/route';
import { createModel, listModels } from '@/lib/services/models/saved';

export const GET = route(api.listModels, ({ caller, query }) => listModels(caller, query));
export const POST = route(api.createModel, ({ caller, body }) => createModel(caller, body));
