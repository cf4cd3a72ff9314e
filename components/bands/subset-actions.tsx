'use client';

import { Snowflake, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { createSubset, deleteSubset, type SubsetRequest } from '@/lib/core/api/bands';
import { parseRef } from '@/lib/core/names';
import { callApi } from '../api';
import { OwnerField } from '../teams/owner-field';
import { Button } from '../ui/button';
import { ConfirmDialog, Dialog, DialogFooter } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';

interface FreezeProps {
  environment: string;
  choice: Pick<SubsetRequest, 'split' | 'run' | 'setup' | 'band'>;
  /** What would be frozen, in words. */
  summary: string;
}

export function FreezeButton({ environment, choice, summary }: FreezeProps): ReactNode {
  const router = useRouter();
  const { version, ...params } = parseRef(environment);
  const [frozen, setFrozen] = useState(false);
  const freeze = useAction(
    async (form: FormData) => {
      const visibility = form.has('private') ? 'private' : undefined;
      const name = String(form.get('name')).trim();
      const owner = String(form.get('owner') ?? '') || undefined;
      const { id } = await callApi(createSubset, { params, body: { ...choice, version, name, owner, visibility } });
      setFrozen(true);
      router.push(`/subsets/${id}`);
    },
    { refresh: false },
  );
  const nameError = freeze.fieldError('name');
  return (
    <Dialog
      title="Freeze as a subset"
      description={`${summary} A subset never changes, and can be run, shared and pulled.`}
      onOpenChange={freeze.reset}
      trigger={
        <Button variant="primary">
          <Snowflake /> Freeze as subset
        </Button>
      }
    >
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          void freeze.run(new FormData(event.currentTarget));
        }}
      >
        <Field label="Name" hint="Lowercase letters, digits, dots, hyphens and underscores." error={nameError}>
          <Input
            name="name"
            required
            maxLength={64}
            autoComplete="off"
            autoCapitalize="none"
            placeholder="worth-training"
          />
        </Field>
        <OwnerField />
        <Checkbox name="private" label="Private" hint="Otherwise it is as visible as its tasks and its runs are." />
        {freeze.error && !nameError && <Notice tone="fail">{freeze.error}</Notice>}
        <DialogFooter>
          <Button type="submit" variant="primary" pending={freeze.pending || frozen}>
            Freeze
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

export function DeleteSubsetButton({ id, afterwards }: { id: string; afterwards: string }): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      danger
      title="Delete this subset?"
      description="Links to it stop working. Its tasks and the runs that it came from stay."
      confirmLabel="Delete subset"
      trigger={
        <Button variant="danger">
          <Trash2 /> Delete
        </Button>
      }
      onConfirm={() => callApi(deleteSubset, { params: { id } }).then(() => router.replace(afterwards))}
    />
  );
}
