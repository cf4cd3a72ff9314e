// Who may sign up: ENVHUB_SIGNUP if set, else the admin's choice, else open only where no other machine can reach.
import type { SignupMode, SignupPolicy } from '@/lib/core/api/accounts';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { isLoopbackHost } from '@/lib/infra/addresses';
import { config } from '@/lib/infra/config';
import { db, type Db } from '@/lib/infra/db';
import { requireAdmin } from '../access';

export async function signupPolicy(tx: Db = db()): Promise<SignupPolicy> {
  const { ENVHUB_SIGNUP, ENVHUB_HOST, ENVHUB_PUBLIC_URL } = config();
  if (ENVHUB_SIGNUP) return { mode: ENVHUB_SIGNUP, setBy: 'ENVHUB_SIGNUP' };
  const chosen = (await tx.hubSettings.findFirst())?.signup;
  if (chosen) return { mode: chosen, setBy: 'admin' };
  // A proxy in front lets the world reach a hub that itself listens on loopback.
  const proxied = ENVHUB_PUBLIC_URL !== undefined && !isLoopbackHost(new URL(ENVHUB_PUBLIC_URL).hostname);
  return { mode: isLoopbackHost(ENVHUB_HOST) && !proxied ? 'open' : 'invitation', setBy: 'default' };
}

export async function setSignupMode(caller: Caller, mode: SignupMode): Promise<SignupPolicy> {
  requireAdmin(caller);
  const fixed = config().ENVHUB_SIGNUP;
  if (fixed && fixed !== mode) {
    throw new HubError('invalid_state', `ENVHUB_SIGNUP fixes sign-up as "${fixed}". Unset it and restart the hub.`);
  }
  await db().hubSettings.upsert({ where: { id: 1 }, create: { id: 1, signup: mode }, update: { signup: mode } });
  return signupPolicy();
}
