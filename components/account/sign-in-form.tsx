'use client';

import type { ReactNode } from 'react';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { useAction } from '../use-action';
import { describeSignInFault, signInWithPassword } from './browser-session';
import { PasswordForm } from './password-form';

/** `fault` is the code that an earlier try at GitHub or OIDC came back with. */
export function SignInForm({ returnTo, fault }: { returnTo: string; fault?: string }): ReactNode {
  const signIn = useAction(signInWithPassword);
  return (
    <PasswordForm
      wide
      submitLabel="Sign in"
      pending={signIn.pending}
      error={signIn.error ?? (fault && !signIn.pending ? describeSignInFault(fault) : null)}
      onSubmit={(value) => signIn.run(value('username'), value('password'), returnTo)}
    >
      <Field label="Username">
        <Input name="username" autoComplete="username" autoCapitalize="none" spellCheck={false} required autoFocus />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
    </PasswordForm>
  );
}
