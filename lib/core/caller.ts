// Who is asking. Every service takes a Caller first.
import { z } from 'zod';

/** read: private things. publish: environments. run: runs and models. account: tokens. admin: the hub. */
export const scopeSchema = z.enum(['read', 'publish', 'run', 'account', 'admin']);
export type Scope = z.infer<typeof scopeSchema>;

export interface UserCaller {
  kind: 'user';
  userId: string;
  /** The user's own namespace, and its name. */
  namespaceId: string;
  name: string;
  admin: boolean;
  /** A browser session has them all. */
  scopes: readonly Scope[];
}

export type Caller = UserCaller | { kind: 'anonymous' };

export const ANONYMOUS: Caller = { kind: 'anonymous' };
