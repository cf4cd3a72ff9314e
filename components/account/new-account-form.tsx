'use client';

import type { ReactNode } from 'react';
import { completeSetup, createAccount } from '@/lib/core/api/accounts';
import { callApi } from '../api';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { useAction } from '../use-action';
import { signInWithPassword } from './browser-session';
import { NewPasswordField, PasswordForm } from './password-form';

interface NewAccountFormProps {
  create: (account: { name: string; password: string }) => Promise<unknown>;
  submitLabel: string;
  returnTo: string;
  fixedName?: string | null;
}

function NewAccountForm({ create, submitLabel, returnTo, fixedName }: NewAccountFormProps): ReactNode {
  const join = useAction(async (name: string, password: string) => {
    await create({ name, password });
    await signInWithPassword(name, password, returnTo);
  });
  const [nameError, passwordError] = [join.fieldError('name'), join.fieldError('password')];
  return (
    <PasswordForm
      wide
      submitLabel={submitLabel}
      pending={join.pending}
      error={nameError || passwordError ? null : join.error}
      onSubmit={(value) => join.run(value('username'), value('password'))}
    >
      <Field label="Username" hint="It names what you publish, as in username/environment." error={nameError}>
        <Input
          name="username"
          autoComplete="username"
          autoCapitalize="none"
          spellCheck={false}
          required
          autoFocus={!fixedName}
          readOnly={Boolean(fixedName)}
          defaultValue={fixedName ?? ''}
          className="read-only:bg-subtle"
        />
      </Field>
      <NewPasswordField label="Password" name="password" error={passwordError} />
    </PasswordForm>
  );
}

export function SignUpForm({ invitation, returnTo }: { invitation?: string; returnTo: string }): ReactNode {
  return (
    <NewAccountForm
      create={(account) => callApi(createAccount, { body: { ...account, invitation } })}
      submitLabel="Create account"
      returnTo={returnTo}
    />
  );
}

export function SetupForm({ token, adminName }: { token: string; adminName: string | null }): ReactNode {
  return (
    <NewAccountForm
      create={(account) => callApi(completeSetup, { body: { ...account, token } })}
      submitLabel={adminName ? 'Set password' : 'Create admin'}
      returnTo="/"
      fixedName={adminName}
    />
  );
}
