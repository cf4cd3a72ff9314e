import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { updateUser } from '@/lib/services/accounts/users';

export const PATCH = route(api.updateUser, ({ caller, params, body }) => updateUser(caller, params.name, body));
