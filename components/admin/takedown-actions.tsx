'use client';

import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/admin';
import { parseRef } from '@/lib/core/names';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input, Textarea } from '../ui/input';

/** Without an environment, it asks for one. */
export function TakeDown({ environment }: { environment?: string }): ReactNode {
  return (
    <ConfirmDialog
      danger
      trigger={
        <Button variant="danger">
          <Ban /> Take down
        </Button>
      }
      title={`Take down ${environment ?? 'an environment'}?`}
      description="Only its owner still sees it, and its unfinished runs are cancelled. Nothing is deleted, and you can restore it."
      confirmLabel="Take down environment"
      onConfirm={(form) =>
        callApi(api.takeDown, {
          params: parseRef(environment ?? String(form.get('environment'))),
          body: { reason: String(form.get('reason')) },
        })
      }
    >
      {!environment && (
        <Field label="Environment">
          <Input name="environment" required placeholder="owner/name" autoComplete="off" autoCapitalize="none" />
        </Field>
      )}
      <Field label="Reason" hint="Its owner sees it.">
        <Textarea name="reason" required rows={2} maxLength={1000} />
      </Field>
    </ConfirmDialog>
  );
}

export function RestoreEnvironment({ environment, size }: { environment: string; size?: 'sm' }): ReactNode {
  return (
    <ConfirmDialog
      trigger={
        <Button size={size} aria-label={`Restore ${environment}`}>
          Restore
        </Button>
      }
      title={`Restore ${environment}?`}
      description="It is as visible as before. The owners of its cancelled runs can resume them."
      confirmLabel="Restore environment"
      onConfirm={() => callApi(api.restoreEnvironment, { params: parseRef(environment) })}
    />
  );
}
