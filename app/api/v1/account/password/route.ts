import * as api from '@/lib/core/api/accounts';
import { clientAddress } from '@/lib/http/auth-origin';
import { route } from '@/lib/http/route';
import { changePassword } from '@/lib/services/accounts/passwords';

export const PUT = route(api.changePassword, ({ caller, body, request }) =>
  changePassword(caller, body, clientAddress(request.headers)),
);
