import * as api from '@/lib/core/api/accounts';
import { clientAddress } from '@/lib/http/auth-origin';
import { route } from '@/lib/http/route';
import { logIn } from '@/lib/services/accounts/passwords';

export const POST = route(api.logIn, ({ body, request }) => logIn(body, clientAddress(request.headers)));
