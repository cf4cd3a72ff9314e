'use client';

import { Globe, Lock, Plus, Trash2, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/training-jobs';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';

const EFFECTS = {
  private: "Only its owner, or the members of its team, and this hub's admins will see it.",
  public: 'Anyone who can see all of its environments will see it. Private evals stay private.',
};

type JobActionsProps = Pick<api.TrainingJob, 'id' | 'visibility'> & { afterwards: string };

export function JobActions({ id, visibility, afterwards }: JobActionsProps): ReactNode {
  const router = useRouter();
  const next = visibility === 'public' ? 'private' : 'public';
  async function remove(): Promise<void> {
    await callApi(api.deleteTrainingJob, { params: { id } });
    router.replace(afterwards);
  }
  return (
    <>
      <ConfirmDialog
        trigger={
          <Button>
            {next === 'private' ? <Lock /> : <Globe />} Make {next}
          </Button>
        }
        title={`Make this job ${next}?`}
        description={EFFECTS[next]}
        confirmLabel={`Make ${next}`}
        onConfirm={() => callApi(api.updateTrainingJob, { params: { id }, body: { visibility: next } })}
      />
      <ConfirmDialog
        trigger={
          <Button variant="danger">
            <Trash2 /> Delete
          </Button>
        }
        title="Delete this training job?"
        description="Its pass rates and charts go, and a trainer that still uses it fails. Its evals stay as runs."
        confirmLabel="Delete job"
        danger
        onConfirm={remove}
      />
    </>
  );
}

export function AddEvalForm({ id, step }: Pick<api.TrainingJob, 'id' | 'step'>): ReactNode {
  const add = useAction(async (form: HTMLFormElement) => {
    const values = new FormData(form);
    const run = String(values.get('run')).trim();
    await callApi(api.addCheckpointEval, { params: { id, run }, body: { step: Number(values.get('step')) } });
    form.reset();
  });
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        void add.run(event.currentTarget);
      }}
    >
      <div className="flex flex-wrap items-end gap-2">
        <Field label="Run id">
          <Input name="run" required pattern="\s*\w+\s*" autoComplete="off" autoCapitalize="none" />
        </Field>
        <Field label="At step">
          <Input name="step" type="number" required min={0} defaultValue={step} className="w-28" />
        </Field>
        <Button type="submit" pending={add.pending}>
          <Plus /> Add eval
        </Button>
      </div>
      {add.error && <Notice tone="fail">{add.error}</Notice>}
    </form>
  );
}

export function RemoveEvalButton({ id, run, step }: { id: string; run: string; step: number }): ReactNode {
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" aria-label={`Remove the eval of step ${step}`}>
          <X />
        </Button>
      }
      title="Remove this eval from the job?"
      description="The run stays."
      confirmLabel="Remove eval"
      onConfirm={() => callApi(api.removeCheckpointEval, { params: { id, run } })}
    />
  );
}
