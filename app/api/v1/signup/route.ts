import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { setSignupMode, signupPolicy } from '@/lib/services/accounts/signup-policy';

export const GET = route(api.getSignupPolicy, () => signupPolicy());
export const PUT = route(api.setSignupPolicy, ({ caller, body }) => setSignupMode(caller, body.mode));
