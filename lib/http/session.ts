// The caller of a page.
import { headers } from 'next/headers';
import { notFound, redirect } from 'next/navigation';
import { cache } from 'react';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { sessionCaller } from './identity';

/** Looked up once a render, however many layouts and pages ask. */
export const currentCaller: () => Promise<Caller> = cache(async () => sessionCaller(await headers()));

/** Sends a visitor to sign in, and then back to `returnTo`, a path on the hub. */
export async function signedInCaller(returnTo: string): Promise<UserCaller> {
  const caller = await currentCaller();
  if (caller.kind !== 'user') redirect(`/signin?callbackUrl=${encodeURIComponent(returnTo)}`);
  return caller;
}

/** For a page under /admin, whose layout tells other users why they cannot see it. */
export async function adminCaller(returnTo: string): Promise<UserCaller> {
  const caller = await signedInCaller(returnTo);
  if (!caller.admin) notFound();
  return caller;
}
