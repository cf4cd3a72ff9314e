import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { createToken, listTokens } from '@/lib/services/accounts/tokens';

export const GET = route(api.listTokens, ({ caller, query }) => listTokens(caller, query));
export const POST = route(api.createToken, ({ caller, body }) => createToken(caller, body));
