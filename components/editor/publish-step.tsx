'use client';

import { CircleCheck, Rocket } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { publishDraft, type DraftChange } from '@/lib/core/api/drafts';
import type { Progress } from '@/lib/core/api/progress';
import { plural } from '@/lib/core/format';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Field } from '../ui/field';
import { Checkbox, Select } from '../ui/input';
import { Notice } from '../ui/notice';
import { hrefWith } from '../ui/query';
import { useAction } from '../use-action';
import { useEditor } from './context';
import { ListField, TextField } from './fields';
import { ProblemList } from './problems';
import { WorkProgress } from './work-progress';

const VISIBILITIES = [
  { value: 'public', label: 'Public', hint: 'Anyone can see it, pull it and run it.' },
  { value: 'private', label: 'Private', hint: "Only you, or the team's members." },
] as const;

type Audience = Pick<DraftChange, 'owner' | 'visibility'>;

function AudienceFields({ owners }: { owners: string[] }): ReactNode {
  const { store, draft } = useEditor();
  const [asked, setAsked] = useState<Audience>({});
  const saving = useAction(
    async (change: Audience) => {
      setAsked((before) => ({ ...before, ...change }));
      await store.patch(change).finally(() => setAsked({}));
    },
    { refresh: false },
  );
  const { owner, visibility } = { ...draft, ...asked };
  return (
    <>
      <Field
        label="Owner"
        error={saving.error}
        hint={draft.basedOn ? `This follows ${draft.basedOn}.` : 'You, or a team that you maintain.'}
      >
        <Select
          value={owner}
          disabled={draft.basedOn !== null}
          onChange={({ target }) => saving.run({ owner: target.value })}
        >
          {[...new Set([...owners, draft.owner])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <fieldset className="min-w-0 space-y-1.5">
        <legend className="mb-1.5 font-medium">Visibility</legend>
        {VISIBILITIES.map(({ value, label, hint }) => (
          <Checkbox
            key={value}
            type="radio"
            name="visibility"
            label={label}
            hint={hint}
            checked={visibility === value}
            onChange={() => saving.run({ visibility: value })}
          />
        ))}
      </fieldset>
    </>
  );
}

export function PublishStep({ owners }: { owners: string[] }): ReactNode {
  const { store, state, draft, manifest, check } = useEditor();
  const router = useRouter();
  const [step, setStep] = useState<Progress | null>(null);
  const [done, setDone] = useState(false);
  const publishing = useAction(
    async () => {
      setStep(null);
      const { ref } = await store.afterSaving((revision) =>
        callApi(publishDraft, { params: store.params, body: { revision }, onProgress: setStep }),
      );
      setDone(true);
      router.replace(hrefWith('/publish/done', { ref }));
    },
    { refresh: false },
  );
  const busy = publishing.pending || done;
  const stale = check.loading || state.unsaved.size > 0;
  const { problems = [], warnings = [], splits = [] } = check.value ?? {};
  const files = draft.files.filter(({ published }) => published);
  const left = draft.files.filter(({ published }) => !published).map(({ path }) => path);

  return (
    <fieldset disabled={busy} className="min-w-0 space-y-4">
      <Card>
        <CardHeader title="About" description="How people find it in the catalogue." />
        <CardBody className="grid gap-x-4 gap-y-3.5 sm:grid-cols-2">
          <TextField path={['name']} label="Name" mono hint="Lowercase letters, digits and hyphens." />
          <TextField path={['version']} label="Version" mono hint="Once published, a version never changes." />
          <TextField
            path={['description']}
            label="Description"
            placeholder="What it measures, in a sentence"
            className="sm:col-span-2"
          />
          <ListField path={['tags']} label="Tags" commas placeholder="math, reasoning" />
          <TextField path={['license']} label="License" placeholder="MIT, CC-BY-4.0…" />
          <AudienceFields owners={owners} />
        </CardBody>
      </Card>
      <Card role="region" aria-label="Checks">
        <CardHeader
          title="Checks"
          description={stale ? 'Checking…' : 'Every row has been read as publishing will read it.'}
        />
        <div className="divide-y">
          {check.error && <ProblemList problems={[{ message: check.error.message }]} />}
          {problems.length + warnings.length > 0 && <ProblemList problems={problems} warnings={warnings} />}
          {check.value && problems.length === 0 && (
            <div className="flex gap-2.5 px-4 py-2.5">
              <CircleCheck className="text-pass mt-0.5" />
              <p className="min-w-0 wrap-anywhere">
                {splits
                  .map(({ name, tasks, hidden }) => `${plural(tasks, 'task')} in ${name}${hidden ? ' (hidden)' : ''}`)
                  .join(', ')}
                ; {plural(files.length, 'file')}.
                {left.length > 0 && <span className="text-muted block">Not published: {left.join(', ')}</span>}
              </p>
            </div>
          )}
          <CardBody className="bg-subtle space-y-3">
            {publishing.error && <Notice tone="fail">{publishing.error}</Notice>}
            {busy && <WorkProgress step={step} label="Publishing" />}
            <div className="flex flex-wrap items-center justify-between gap-3">
              <p className="min-w-0 wrap-anywhere">
                <span className="font-mono text-[13px] font-medium">{`${draft.owner}/${manifest.text(['name'])}@${manifest.text(['version'])}`}</span>
                <span className="text-muted block text-xs">
                  {problems.length > 0
                    ? `Put ${problems.length === 1 ? 'the problem' : 'the problems'} right first.`
                    : `It will be ${draft.visibility}.`}
                </span>
              </p>
              <Button variant="primary" pending={busy} disabled={stale || problems.length > 0} onClick={publishing.run}>
                <Rocket /> Publish
              </Button>
            </div>
          </CardBody>
        </div>
      </Card>
    </fieldset>
  );
}
