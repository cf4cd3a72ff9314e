import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { createAccount } from '@/lib/services/accounts/signup';
import { getAccount } from '@/lib/services/accounts/users';

export const GET = route(api.getAccount, ({ caller }) => getAccount(caller));
export const POST = route(api.createAccount, ({ body }) => createAccount(body));
