import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { revokeToken } from '@/lib/services/accounts/tokens';

export const DELETE = route(api.revokeToken, ({ caller, params }) => revokeToken(caller, params.id));
