'use client';

import type { ReactNode } from 'react';
import { CONTROL_LIMITS, retireControl, type HackControl } from '@/lib/core/api/hacks';
import { callApi } from '../api';
import type { Place } from '../environment/links';
import { textIn } from '../form-values';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input } from '../ui/input';

export function RetireButton({ place, control }: { place: Place; control: HackControl }): ReactNode {
  const params = { owner: place.owner, name: place.name, number: String(control.number) };
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" aria-label={`Retire ${control.name}`}>
          Retire
        </Button>
      }
      title={`Retire “${control.name}”?`}
      description="Audits stop replaying it, and the versions that it made flawed are audited again."
      confirmLabel="Retire"
      danger
      onConfirm={(form) => callApi(retireControl, { params, body: { reason: textIn(form, 'reason') ?? '' } })}
    >
      <Field label="Reason" hint="Every later audit states it with your name, to all who see this environment.">
        <Input name="reason" required maxLength={CONTROL_LIMITS.reason} autoComplete="off" />
      </Field>
    </ConfirmDialog>
  );
}
