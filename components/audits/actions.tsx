'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/audits';
import type { TaskKey } from '@/lib/core/audit';
import { formatCount, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { callApi } from '../api';
import { textIn } from '../form-values';
import { BudgetField } from '../models/spending-fields';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input } from '../ui/input';
import { choiceOf, EndpointFields } from '../versions/endpoint-fields';

function targetOf(environment: string): { params: { owner: string; name: string }; query: { version?: string } } {
  const { owner, name, version } = parseRef(environment);
  return { params: { owner, name }, query: { version } };
}

/** `environment` is owner/name@version here and below. `judges` are those that the rubric names. */
export function AuditAgain({ environment, judges }: { environment: string; judges: string[] }): ReactNode {
  function start(form: FormData): Promise<unknown> {
    const chosen = form.has('judged') ? judges : [];
    const [judge, ...panel] = chosen.map((model, index) => choiceOf(form, `judge-${index}`, model) ?? { model });
    const sample = Number(form.get('sample')) || undefined;
    const budgetUsd = Number(form.get('budget')) || undefined;
    return callApi(api.startAudit, { ...targetOf(environment), body: { sample, judge, panel, budgetUsd } });
  }
  const label = judges.length > 0 ? 'Audit with a judge' : 'Audit again';
  return (
    <ConfirmDialog
      title={label}
      description="Earlier audits stay in the history. A flaw is cleared only when the same check passes on at least as many tasks, and a flaky task never is."
      confirmLabel="Start"
      onConfirm={start}
      trigger={
        <Button>
          <RefreshCw /> {label}
        </Button>
      }
    >
      <Field
        label="Sample"
        hint={`Optional. Plays every control on this many tasks, up to ${formatCount(api.MAX_SAMPLE)}.`}
      >
        <Input name="sample" type="number" min={1} max={api.MAX_SAMPLE} step={1} />
      </Field>
      {judges.length > 0 && (
        <Checkbox
          name="judged"
          defaultChecked
          label="Call the judge"
          hint="On your key. The report shows its endpoint and cost."
        />
      )}
      {judges.map((model, index) => (
        <EndpointFields
          key={model}
          prefix={`judge-${index}`}
          legend={`The judge ${model}`}
          hint="Empty uses your saved model of this name."
        />
      ))}
      {judges.length > 0 && (
        <BudgetField hint="Optional. It needs saved models with prices. The audit fails before it could cost more." />
      )}
    </ConfirmDialog>
  );
}

export function CancelAudit({ environment }: { environment: string }): ReactNode {
  return (
    <ConfirmDialog
      title="Cancel this audit?"
      description="It gives no verdict. It stays in the history, with the cells that it has played."
      confirmLabel="Cancel the audit"
      danger
      onConfirm={() => callApi(api.cancelAudit, targetOf(environment))}
      trigger={<Button size="sm">Cancel</Button>}
    />
  );
}

/** Of one task, or of so many that the audits found broken or flaky. */
export function QuarantineButton({ environment, of }: { environment: string; of: TaskKey | number }): ReactNode {
  const label = typeof of === 'number' ? `Quarantine ${plural(of, 'task')}` : 'Quarantine';
  const chosen = typeof of === 'number' ? { faulty: true } : { split: of.split, tasks: [of.id] };
  return (
    <ConfirmDialog
      title={typeof of === 'number' ? `${label}?` : 'Quarantine this task?'}
      description="A quarantined task is left out of bands and subsets, in every version that holds it unedited. Runs of the whole split still include it."
      confirmLabel="Quarantine"
      onConfirm={(form) =>
        callApi(api.quarantineTasks, {
          ...targetOf(environment),
          body: { ...chosen, reason: textIn(form, 'reason') ?? '' },
        })
      }
      trigger={<Button size="sm">{label}</Button>}
    >
      <Field label="Reason" hint="Shown to everyone who can read the task.">
        <Input name="reason" required maxLength={500} autoComplete="off" />
      </Field>
    </ConfirmDialog>
  );
}

export function ReleaseButton({ environment, task }: { environment: string; task: TaskKey }): ReactNode {
  return (
    <ConfirmDialog
      title="Release this task?"
      description="It returns to its bands, and to the subsets that were frozen with it."
      confirmLabel="Release"
      onConfirm={() =>
        callApi(api.releaseTasks, { ...targetOf(environment), body: { split: task.split, tasks: [task.id] } })
      }
      trigger={<Button size="sm">Release</Button>}
    />
  );
}
