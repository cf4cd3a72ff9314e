import * as api from '@/lib/core/api/models';
import { route } from '@/lib/http/route';
import { testModel } from '@/lib/services/models/connection-test';

export const POST = route(api.testModel, ({ caller, params, body }) => testModel(caller, params.id, body));
