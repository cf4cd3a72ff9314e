'use client';

import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/registry';
import { callApi } from '../api';
import { textIn } from '../form-values';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input } from '../ui/input';

interface YankButtonProps {
  owner: string;
  name: string;
  version: string;
  yanked: boolean;
}

export function YankButton({ yanked, ...params }: YankButtonProps): ReactNode {
  const verb = yanked ? 'Restore' : 'Yank';
  function confirm(form: FormData): Promise<unknown> {
    const reason = textIn(form, 'reason');
    return callApi(api.setYanked, { params, body: { yanked: !yanked, reason } });
  }
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" aria-label={`${verb} ${params.version}`}>
          {verb}
        </Button>
      }
      title={`${verb} version ${params.version}?`}
      description={
        yanked
          ? 'It can be the latest version again, and its warning goes away.'
          : 'It will never be chosen as the latest version. Its files and its runs are kept, and you can restore it.'
      }
      confirmLabel={verb}
      danger={!yanked}
      onConfirm={confirm}
    >
      {!yanked && (
        <Field label="Reason" hint="Optional. Shown to everyone who opens this version.">
          <Input name="reason" maxLength={500} autoComplete="off" />
        </Field>
      )}
    </ConfirmDialog>
  );
}
