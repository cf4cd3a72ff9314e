import { z } from 'zod';
import { roleSchema, scopeSchema, type Scope } from '../caller';
import { nameSchema } from '../names';
import { storableText } from '../text';
import { nextCursor, operation, pageQuery, timestamp } from './operation';

export const MIN_PASSWORD_LENGTH = 8;
const MAX_PASSWORD_LENGTH = 256;

export const SCOPE_MEANINGS: Record<Scope, string> = {
  read: 'Read all that you can, private things included. Every token has it.',
  publish: 'Push, change and yank your environments.',
  run: 'Start and manage runs, and use your saved models and their keys.',
  account: 'Manage your tokens, password and teams.',
  admin: "Act as the hub's admin.",
};

export const SIGN_IN_LABELS = { password: 'Password', github: 'GitHub', oidc: 'Single sign-on' };

export const newName = z.string().trim().toLowerCase().pipe(nameSchema).describe('Capitals are folded to lowercase.');
const givenPassword = z.string().max(MAX_PASSWORD_LENGTH, `Use ${MAX_PASSWORD_LENGTH} characters at most.`);
export const newPassword = givenPassword.min(MIN_PASSWORD_LENGTH, `Use ${MIN_PASSWORD_LENGTH} characters or more.`);
export const label = z.string().trim().max(100, 'Use 100 characters at most.').overwrite(storableText);
const tokenName = label.min(1, 'Say what the token is for, such as "laptop".');
export const linkCode = z.string().trim().max(200);
export const secretToken = z.string().describe('The API token. It is shown only this once.');

export const userSchema = z
  .object({
    name: z.string(),
    admin: z.boolean(),
    signIn: z.array(z.enum(['password', 'github', 'oidc'])).describe('How the user can sign in with a browser.'),
    suspension: z.object({ since: timestamp, reason: z.string() }).nullable(),
    createdAt: timestamp,
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof userSchema>;

export const apiTokenSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    scopes: z.array(scopeSchema),
    status: z.enum(['active', 'expired', 'revoked']),
    createdAt: timestamp,
    lastUsedAt: timestamp.nullable().describe('To within five minutes. Null if never used.'),
    expiresAt: timestamp.nullable().describe('Null if it never expires.'),
  })
  .meta({ id: 'ApiToken' });
export type ApiToken = z.infer<typeof apiTokenSchema>;

export const invitationSchema = z
  .object({
    id: z.string(),
    note: z.string(),
    status: z.enum(['pending', 'used', 'expired', 'revoked']),
    usedBy: z.string().nullable(),
    createdAt: timestamp,
    expiresAt: timestamp,
  })
  .meta({ id: 'Invitation' });
export type Invitation = z.infer<typeof invitationSchema>;

export const signupModeSchema = z.enum(['open', 'invitation', 'closed']);
export type SignupMode = z.infer<typeof signupModeSchema>;

export const signupPolicySchema = z
  .object({
    mode: signupModeSchema,
    setBy: z.enum(['default', 'admin', 'ENVHUB_SIGNUP']),
  })
  .meta({ id: 'SignupPolicy' });
export type SignupPolicy = z.infer<typeof signupPolicySchema>;

const newAccount = z.strictObject({
  name: newName,
  password: newPassword,
  invitation: linkCode.optional().describe('The code in an invitation link.'),
});

export const signUp = operation({
  method: 'POST',
  path: '/users',
  summary: 'Sign up, and get a first API token',
  scope: null,
  body: newAccount,
  reply: z.object({ user: userSchema, token: secretToken }),
  status: 201,
});

export const createAccount = operation({
  method: 'POST',
  path: '/account',
  summary: 'Sign up without making an API token',
  scope: null,
  body: newAccount,
  reply: z.object({ user: userSchema }),
  status: 201,
});

export const completeSetup = operation({
  method: 'POST',
  path: '/setup',
  summary: 'Create the first admin with the set-up link',
  scope: null,
  body: z.strictObject({ token: linkCode.describe('From the set-up link.'), name: newName, password: newPassword }),
  reply: z.object({ user: userSchema }),
  status: 201,
});

export const logIn = operation({
  method: 'POST',
  path: '/logins',
  summary: 'Exchange a name and password for an API token',
  scope: null,
  body: z.strictObject({ name: z.string().max(200), password: givenPassword, tokenName: tokenName.default('Log-in') }),
  reply: z.object({ user: userSchema, token: secretToken, tokenId: z.string() }),
  status: 201,
});

export const getAccount = operation({
  method: 'GET',
  path: '/account',
  summary: 'Who the caller is, and what they may do',
  scope: 'read',
  reply: z.object({
    user: userSchema.describe('For a team token, the team.'),
    scopes: z.array(scopeSchema),
    teamToken: z.object({ name: z.string(), role: roleSchema }).optional(),
  }),
});

export const changePassword = operation({
  method: 'PUT',
  path: '/account/password',
  summary: 'Change your password, and end your other sessions',
  scope: 'account',
  body: z.strictObject({
    currentPassword: givenPassword.optional().describe('Needed when the account has a password.'),
    newPassword,
  }),
  reply: z.object({ endedSessions: z.int() }),
});

export const listTokens = operation({
  method: 'GET',
  path: '/tokens',
  summary: 'List your API tokens that are not revoked, newest first',
  scope: 'account',
  query: pageQuery,
  reply: z.object({ tokens: z.array(apiTokenSchema), nextCursor }),
});

export const newTokenSchema = z.strictObject({
  name: tokenName,
  scopes: z.array(scopeSchema).max(20).default(['read']).describe('Every token has `read`.'),
  expiresInDays: z
    .int()
    .min(1)
    .max(3650)
    .optional()
    .describe('Default: when the token that asks expires, or else never.'),
});

export const createToken = operation({
  method: 'POST',
  path: '/tokens',
  summary: 'Create an API token',
  scope: 'account',
  body: newTokenSchema,
  reply: apiTokenSchema.extend({ token: secretToken }),
  status: 201,
});

export const revokeToken = operation({
  method: 'DELETE',
  path: '/tokens/{id}',
  summary: 'Revoke one of your API tokens',
  scope: 'account',
  reply: apiTokenSchema,
});

export const listUsers = operation({
  method: 'GET',
  path: '/users',
  summary: 'List users by name',
  scope: 'admin',
  query: pageQuery.extend({ q: z.string().max(100).optional().describe('Part of a name.') }),
  reply: z.object({ users: z.array(userSchema), total: z.int(), nextCursor }),
});

export const updateUser = operation({
  method: 'PATCH',
  path: '/users/{name}',
  summary: 'Make a user an admin, or an ordinary user again',
  scope: 'admin',
  body: z.strictObject({ admin: z.boolean() }),
  reply: userSchema,
});

export const getSignupPolicy = operation({
  method: 'GET',
  path: '/signup',
  summary: 'Who may sign up',
  scope: null,
  reply: signupPolicySchema,
});

export const setSignupPolicy = operation({
  method: 'PUT',
  path: '/signup',
  summary: 'Choose who may sign up',
  scope: 'admin',
  body: z.strictObject({ mode: signupModeSchema }),
  reply: signupPolicySchema,
});

export const listInvitations = operation({
  method: 'GET',
  path: '/invitations',
  summary: 'List invitations, newest first',
  scope: 'admin',
  query: pageQuery,
  reply: z.object({ invitations: z.array(invitationSchema), nextCursor }),
});

export const createInvitation = operation({
  method: 'POST',
  path: '/invitations',
  summary: 'Create a link that lets one person sign up',
  scope: 'admin',
  body: z.strictObject({
    note: label.default('').describe('Who it is for.'),
    expiresInDays: z.int().min(1).max(90).default(7),
  }),
  reply: invitationSchema.extend({
    code: z.string().describe('For `invitation` in a sign-up. It is shown only this once.'),
    url: z.string().describe('The link to send.'),
  }),
  status: 201,
});

export const revokeInvitation = operation({
  method: 'DELETE',
  path: '/invitations/{id}',
  summary: 'Revoke an unused invitation',
  scope: 'admin',
  reply: invitationSchema,
});
