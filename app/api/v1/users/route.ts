import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { signUp } from '@/lib/services/accounts/signup';
import { listUsers } from '@/lib/services/accounts/users';

export const GET = route(api.listUsers, ({ caller, query }) => listUsers(caller, query));
export const POST = route(api.signUp, ({ body }) => signUp(body));
