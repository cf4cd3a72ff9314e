'use client';

import { useSyncExternalStore, type ReactNode } from 'react';
import { MIN_PASSWORD_LENGTH } from '@/lib/core/api/accounts';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { Notice } from '../ui/notice';

/** Gives a field's value by its name. */
export type FormValues = (name: string) => string;

interface PasswordFormProps {
  /** Resolves to whether it succeeded. */
  onSubmit: (value: FormValues) => Promise<boolean>;
  submitLabel: string;
  pending: boolean;
  error: string | null;
  /** The button fills the form's width. */
  wide?: boolean;
  children: ReactNode;
}

const subscribeToNothing = () => (): void => undefined;

/** Cannot be submitted until its script has loaded: the browser itself would send the password to the page's URL. */
export function PasswordForm({ onSubmit, submitLabel, pending, error, wide, children }: PasswordFormProps): ReactNode {
  const ready = useSyncExternalStore(
    subscribeToNothing,
    () => true,
    () => false,
  );
  return (
    <form
      method="post"
      className="space-y-4"
      onSubmit={async (event) => {
        event.preventDefault();
        const form = event.currentTarget;
        const values = new FormData(form);
        if (await onSubmit((name) => String(values.get(name) ?? ''))) form.reset();
      }}
    >
      {children}
      {error && <Notice tone="fail">{error}</Notice>}
      <Button type="submit" variant="primary" className={wide ? 'w-full' : ''} disabled={!ready} pending={pending}>
        {submitLabel}
      </Button>
    </form>
  );
}

export function NewPasswordField({ label, name, error }: { label: string; name: string; error?: string }): ReactNode {
  return (
    <Field label={label} hint={`${MIN_PASSWORD_LENGTH} characters or more.`} error={error}>
      <Input name={name} type="password" autoComplete="new-password" required minLength={MIN_PASSWORD_LENGTH} />
    </Field>
  );
}
