import * as api from '@/lib/core/api/models';
import { route } from '@/lib/http/route';
import { testConnection } from '@/lib/services/models/connection-test';

export const POST = route(api.testConnection, ({ caller, body }) => testConnection(caller, body));
