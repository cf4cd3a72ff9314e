import * as api from '@/lib/core/api/models';
import { route } from '@/lib/http/route';
import { addEndpoint, listEndpoints, removeEndpoint } from '@/lib/services/models/endpoints';

export const GET = route(api.listEndpoints, ({ caller, query }) => listEndpoints(caller, query));
export const POST = route(api.addEndpoint, ({ caller, body }) => addEndpoint(caller, body.baseUrl));
export const DELETE = route(api.removeEndpoint, ({ caller, query }) => removeEndpoint(caller, query.baseUrl));
