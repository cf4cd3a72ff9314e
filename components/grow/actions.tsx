'use client';

import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { acceptVariants, cancelGrowth, growthRoleSchema, resumeGrowth, type Growth } from '@/lib/core/api/growths';
import { HubError } from '@/lib/core/errors';
import { callApi } from '../api';
import { numberIn, textIn } from '../form-values';
import { BudgetField, KeyField } from '../models/spending-fields';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input, Select } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';

export function GrowthControls({ growth: { id, status, manageable, models } }: { growth: Growth }): ReactNode {
  const params = { id };
  function resume(form: FormData): Promise<unknown> {
    const keyFor = growthRoleSchema.parse(textIn(form, 'keyFor'));
    const body = { budgetUsd: numberIn(form, 'budget'), apiKey: textIn(form, 'apiKey'), keyFor };
    return callApi(resumeGrowth, { params, body });
  }
  if (status === 'completed' || status === 'cancelled') return null;
  return (
    <>
      {manageable && status === 'paused' && (
        <ConfirmDialog
          title="Resume the growth"
          description="It goes on where it stopped. An empty field stays as it is."
          confirmLabel="Resume"
          onConfirm={resume}
          trigger={<Button size="sm">Resume</Button>}
        >
          <BudgetField />
          <KeyField />
          <Field label="The key is for">
            <Select name="keyFor">
              {growthRoleSchema.options.map((role) => (
                <option key={role} value={role}>
                  The {role}, {models[role]}
                </option>
              ))}
            </Select>
          </Field>
        </ConfirmDialog>
      )}
      <ConfirmDialog
        title="Stop the growth"
        description="It cannot be resumed. The variants that have passed can still be accepted."
        confirmLabel="Stop"
        onConfirm={() => callApi(cancelGrowth, { params })}
        trigger={<Button size="sm">Stop</Button>}
      />
    </>
  );
}

/** `children` hold a checkbox named "variant" for each that has passed. */
export function AcceptForm({ growth, children }: { growth: Growth; children: ReactNode }): ReactNode {
  const router = useRouter();
  const accept = useAction(
    async (form: FormData) => {
      const variants = form.getAll('variant').map(Number);
      if (variants.length === 0) throw new HubError('invalid_request', 'Tick at least one variant.');
      const body = { variants, into: textIn(form, 'into') };
      router.push(`/publish/${(await callApi(acceptVariants, { params: { id: growth.id }, body })).draftId}`);
    },
    { refresh: false },
  );
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        void accept.run(new FormData(event.currentTarget));
      }}
    >
      {children}
      {accept.error && <Notice tone="fail">{accept.error}</Notice>}
      <div className="flex flex-wrap items-end gap-3">
        <Field label="Into the split" className="w-48">
          <Input name="into" defaultValue={growth.into} required />
        </Field>
        <Button type="submit" variant="primary" pending={accept.pending}>
          Accept into a draft
        </Button>
      </div>
      <p className="text-muted text-xs">
        A model that is trained on these can no longer be fairly measured on their parents in &ldquo;{growth.split}
        &rdquo;.
      </p>
    </form>
  );
}
