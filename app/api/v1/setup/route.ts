import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { completeSetup } from '@/lib/services/accounts/bootstrap';

export const POST = route(api.completeSetup, ({ body }) => completeSetup(body));
