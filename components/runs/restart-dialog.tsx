'use client';

import type { ReactElement, ReactNode } from 'react';
import { resumeRun, retryRun, RUN_LIMITS, type ResumeRequest, type RunSummary } from '@/lib/core/api/runs';
import { formatUsd, plural } from '@/lib/core/format';
import { callApi } from '../api';
import { numberIn, textIn } from '../form-values';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input } from '../ui/input';

interface RestartDialogProps {
  run: RunSummary;
  kind: 'resume' | 'retry';
  trigger: ReactElement;
}

function changesOf(form: FormData, run: RunSummary): ResumeRequest {
  const text = (name: string): string | undefined => textIn(form, name);
  const budgetUsd = numberIn(form, 'budgetUsd') ?? null;
  return {
    apiKey: text('apiKey'),
    judgeApiKey: text('judgeApiKey'),
    panelApiKeys: run.setup.panel?.map((_, index) => text(`panelApiKey${index}`) ?? null),
    castApiKeys: Object.fromEntries(
      Object.keys(run.setup.cast ?? {}).flatMap((role) => {
        const key = text(`cast.${role}`);
        return key ? [[role, key]] : [];
      }),
    ),
    budgetUsd: form.has('budgetUsd') && budgetUsd !== run.budgetUsd ? budgetUsd : undefined,
    concurrency: numberIn(form, 'concurrency') ?? run.concurrency,
  };
}

function KeyField({ name, label }: { name: string; label: string }): ReactNode {
  return (
    <Field label={label} hint="For this run only. Leave it empty to keep the key it has.">
      <Input name={name} type="password" autoComplete="new-password" />
    </Field>
  );
}

export function RestartDialog({ run, kind, trigger }: RestartDialogProps): ReactNode {
  const { total, scored, errored } = run.rollouts;
  const left = total - scored - errored;
  const alsoResumes =
    left > 0 && run.status !== 'running' ? ` The ${plural(left, 'unfinished rollout')} go on too.` : '';
  const words =
    kind === 'resume'
      ? {
          title: 'Resume this run',
          description: `It goes on with ${plural(left, 'unfinished rollout')}. What is scored stays as it is.`,
          confirmLabel: 'Resume run',
        }
      : {
          title: `Retry ${plural(errored, 'errored rollout')}`,
          description: `Where only the grading failed, the saved transcript is graded again.${alsoResumes}`,
          confirmLabel: 'Retry',
        };
  return (
    <ConfirmDialog
      {...words}
      trigger={trigger}
      onConfirm={(form) =>
        callApi(kind === 'resume' ? resumeRun : retryRun, { params: { id: run.id }, body: changesOf(form, run) })
      }
    >
      {run.setup.agent.kind === 'model' && <KeyField name="apiKey" label="New API key" />}
      {run.setup.judge && <KeyField name="judgeApiKey" label="New key for the judge" />}
      {run.setup.panel?.map(({ model }, index) => (
        <KeyField key={index} name={`panelApiKey${index}`} label={`New key for the judge ${model}`} />
      ))}
      {Object.keys(run.setup.cast ?? {}).map((role) => (
        <KeyField key={role} name={`cast.${role}`} label={`New key for the ${role}`} />
      ))}
      <div className="grid gap-4 sm:grid-cols-2">
        {run.budgetUsd !== null && (
          <Field
            label="Budget (USD)"
            hint={`For the whole run. Spent: ${formatUsd(run.source ? run.source.billedUsd : run.costUsd)}. Empty lifts it.`}
          >
            <Input name="budgetUsd" type="number" min={0} step="any" defaultValue={run.budgetUsd} />
          </Field>
        )}
        <Field label="Concurrency" hint="Rollouts in flight at once.">
          <Input name="concurrency" type="number" min={1} max={RUN_LIMITS.concurrency} defaultValue={run.concurrency} />
        </Field>
      </div>
    </ConfirmDialog>
  );
}
