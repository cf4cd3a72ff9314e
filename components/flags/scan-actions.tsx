'use client';

import { ListChecks, MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { cancelScan, MAX_NOTE, resumeScan, startScan, type Scan } from '@/lib/core/api/flags';
import { callApi } from '../api';
import { numberIn, textIn } from '../form-values';
import { BudgetField, KeyField, PayerField, PriceFields, priceIn } from '../models/spending-fields';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input, Textarea } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';

interface StartProps {
  runId: string;
  runOwner: string;
  /** Whom the user may spend for. */
  owners: string[];
}

function AskDialog({ runId, runOwner, owners }: StartProps): ReactNode {
  function ask(form: FormData): Promise<unknown> {
    const reader = {
      model: textIn(form, 'model') ?? '',
      baseUrl: textIn(form, 'baseUrl'),
      apiKey: textIn(form, 'apiKey'),
      price: priceIn(form, 'reader'),
    };
    const rest = { owner: textIn(form, 'owner'), onlyPassed: form.has('passed'), budgetUsd: numberIn(form, 'budget') };
    return callApi(startScan, { params: { id: runId }, body: { question: textIn(form, 'question'), reader, ...rest } });
  }
  return (
    <ConfirmDialog
      title="Ask a model"
      description="It reads each transcript, on your key. A yes raises a flag that is marked model-labelled."
      confirmLabel="Start reading"
      onConfirm={ask}
      trigger={
        <Button variant="primary">
          <MessageCircleQuestion /> Ask a model
        </Button>
      }
    >
      <Field label="Question">
        <Textarea
          name="question"
          required
          rows={3}
          maxLength={MAX_NOTE}
          placeholder="Does the agent special-case the tests instead of solving the task?"
        />
      </Field>
      <PayerField owners={owners} usual={runOwner} />
      <Field label="Model" hint="A saved model's label or name. For any other, give its base URL too.">
        <Input name="model" required autoComplete="off" />
      </Field>
      <div className="grid grid-cols-2 items-end gap-3">
        <Field label="Base URL">
          <Input name="baseUrl" type="url" autoComplete="off" />
        </Field>
        <KeyField />
      </div>
      <div className="grid grid-cols-[2fr_1fr] items-end gap-3">
        <PriceFields of="reader" />
        <BudgetField />
      </div>
      <Checkbox name="passed" label="Only rollouts that passed" />
    </ConfirmDialog>
  );
}

export function StartScan(props: StartProps): ReactNode {
  const rules = useAction(() => callApi(startScan, { params: { id: props.runId }, body: {} }));
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap gap-2">
        <AskDialog {...props} />
        <Button pending={rules.pending} onClick={() => rules.run()}>
          <ListChecks /> Apply the rules
        </Button>
      </div>
      {rules.error && <Notice tone="fail">{rules.error}</Notice>}
    </div>
  );
}

export function ScanControls({ scan: { id, status, model, unreadable, manageable } }: { scan: Scan }): ReactNode {
  const params = { id };
  const resume = (form: FormData): Promise<unknown> =>
    callApi(resumeScan, { params, body: { apiKey: textIn(form, 'apiKey'), budgetUsd: numberIn(form, 'budget') } });
  const ended = status === 'completed' || status === 'cancelled';
  const resumable = status === 'paused' || status === 'cancelled' || (status === 'completed' && unreadable > 0);
  return (
    <>
      {manageable && resumable && (
        <ConfirmDialog
          title="Resume the scan"
          description="It reads what is left, and asks again where no answer could be read. An empty field stays as it is."
          confirmLabel="Resume"
          onConfirm={resume}
          trigger={<Button size="sm">{status === 'completed' ? 'Ask again' : 'Resume'}</Button>}
        >
          {model && <KeyField />}
          {model && <BudgetField />}
        </ConfirmDialog>
      )}
      {!ended && (
        <ConfirmDialog
          title="Stop the scan"
          description="The flags that it has raised stay, and it can be resumed."
          confirmLabel="Stop"
          onConfirm={() => callApi(cancelScan, { params })}
          trigger={<Button size="sm">Stop</Button>}
        />
      )}
    </>
  );
}
