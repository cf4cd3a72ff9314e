'use client';

import { useState, type ReactNode } from 'react';
import { changePassword } from '@/lib/core/api/accounts';
import { HubError } from '@/lib/core/errors';
import { callApi } from '../api';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';
import { NewPasswordField, PasswordForm, type FormValues } from './password-form';

const FIELDS = ['currentPassword', 'newPassword', 'repeated'];

export function ChangePassword({ name, hasPassword }: { name: string; hasPassword: boolean }): ReactNode {
  const [saved, setSaved] = useState(false);
  const save = useAction(async (value: FormValues) => {
    setSaved(false);
    const newPassword = value('newPassword');
    if (value('repeated') !== newPassword) {
      throw HubError.of('invalid_request', [{ field: 'repeated', message: 'The two new passwords differ.' }]);
    }
    await callApi(changePassword, { body: { currentPassword: value('currentPassword'), newPassword } });
    setSaved(true);
  });
  return (
    <PasswordForm
      submitLabel={hasPassword ? 'Change password' : 'Set password'}
      pending={save.pending}
      error={FIELDS.some(save.fieldError) ? null : save.error}
      onSubmit={save.run}
    >
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly name="username" autoComplete="username" value={name} />
      {hasPassword && (
        <Field label="Current password" error={save.fieldError('currentPassword')}>
          <Input name="currentPassword" type="password" autoComplete="current-password" required />
        </Field>
      )}
      <NewPasswordField label="New password" name="newPassword" error={save.fieldError('newPassword')} />
      <Field label="Repeat it" error={save.fieldError('repeated')}>
        <Input name="repeated" type="password" autoComplete="new-password" required />
      </Field>
      {saved && <Notice tone="pass">Password saved. Other browsers are signed out.</Notice>}
    </PasswordForm>
  );
}
