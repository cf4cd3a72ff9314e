'use client';

import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { flagRollout, MAX_NOTE } from '@/lib/core/api/flags';
import { callApi } from '../api';
import { numberIn, textIn } from '../form-values';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input, Textarea } from '../ui/input';

export function FlagButton({ id, messages }: { id: string; messages: number }): ReactNode {
  const flag = (form: FormData): Promise<unknown> =>
    callApi(flagRollout, {
      params: { id },
      body: { note: textIn(form, 'note') ?? '', message: numberIn(form, 'message') },
    });
  return (
    <ConfirmDialog
      title="Flag this rollout"
      description="It joins the environment's review queue. Whoever can read the transcript can read the flag."
      confirmLabel="Add the flag"
      onConfirm={flag}
      trigger={
        <Button>
          <Flag /> Flag
        </Button>
      }
    >
      <Field label="What is wrong with it">
        <Textarea name="note" required maxLength={MAX_NOTE} />
      </Field>
      {messages > 0 && (
        <Field label="Message" hint="Optional: the number of the message that shows it.">
          <Input name="message" type="number" min={1} max={messages} />
        </Field>
      )}
    </ConfirmDialog>
  );
}
