'use client';

// The Import button stands only under a preview of exactly what it would send: any change takes the preview away.
import { useRouter } from 'next/navigation';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import { importResults, RESULTS_TYPE, type ImportReport } from '@/lib/core/api/uploads';
import { plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { callApi } from '../api';
import { environmentHref } from '../environment/links';
import { OwnerField } from '../teams/owner-field';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Checkbox, Input } from '../ui/input';
import { Notice } from '../ui/notice';
import { Summary } from '../ui/summary';
import { useAction } from '../use-action';
import { FileDrop } from './file-drop';
import { Preview } from './preview';

const TEXT_FIELDS = ['model', 'map', 'split', 'scorer', 'pass', 'claimed', 'encoding', 'sheet', 'owner'] as const;
type TextField = (typeof TEXT_FIELDS)[number] | 'environment';
type Draft = Partial<Record<TextField, string>> & { file: File | null; hidden: boolean };

function send(draft: Draft, file: File, dryRun: boolean): Promise<ImportReport> {
  const { version, ...params } = parseRef(draft.environment ?? '');
  const given = Object.fromEntries(TEXT_FIELDS.map((name) => [name, draft[name]?.trim() || undefined]));
  return callApi(importResults, {
    params,
    query: { ...given, version, dryRun, fileName: file.name, visibility: draft.hidden ? 'private' : 'public' },
    upload: { contentType: RESULTS_TYPE, data: file },
  });
}

function nameFrom({ name }: File): string {
  const stem = name.toLowerCase().replace(/(\.\w{2,6})?(\.gz)?$/, '');
  return (
    stem
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 64)
      .replace(/^-|-$/g, '') || 'results'
  );
}

function destination({ runs, environment, split }: ImportReport): string {
  const [only] = runs;
  return only && runs.length === 1
    ? `/runs/${only.id}`
    : environmentHref(parseRef(environment), 'leaderboard', { split });
}

export function ImportForm({ user, ...start }: { user: string; environment: string; split: string }): ReactNode {
  const router = useRouter();
  const [draft, setDraft] = useState<Draft>({ ...start, file: null, hidden: false });
  const [previewed, setPreviewed] = useState<{ draft: Draft; report: ImportReport } | null>(null);
  const [leaving, setLeaving] = useState(false);
  const preview = useAction(
    async (asked: Draft) => asked.file && setPreviewed({ draft: asked, report: await send(asked, asked.file, true) }),
    { refresh: false },
  );
  const commit = useAction(
    async (file: File) => {
      router.push(destination(await send(draft, file, false)));
      setLeaving(true);
    },
    { refresh: false },
  );

  function change(changes: Partial<Draft>): Draft {
    const next = { ...draft, ...changes };
    setDraft(next);
    commit.reset();
    return next;
  }
  function choose(chosen: File): void {
    // A name that was only suggested follows the file.
    const suggested = !draft.environment || (draft.file && draft.environment === `${user}/${nameFrom(draft.file)}`);
    void preview.run(
      change({ file: chosen, sheet: '', ...(suggested && { environment: `${user}/${nameFrom(chosen)}` }) }),
    );
  }
  const bound = (name: TextField): { value: string; onChange: (event: ChangeEvent<HTMLInputElement>) => void } => ({
    value: draft[name] ?? '',
    onChange: ({ target }) => void change({ [name]: target.value }),
  });

  const { file } = draft;
  const report = previewed?.draft === draft ? previewed.report : null;
  const fresh = report?.models.filter(({ existingRun }) => existingRun === null).length;
  const error = commit.error ?? (report ? null : preview.error);
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        void preview.run(draft);
      }}
    >
      <FileDrop file={file} onFile={choose} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Environment" hint="One that does not exist yet is created, to hold results only.">
          <Input required placeholder={`${user}/my-benchmark`} {...bound('environment')} />
        </Field>
        <Field label="Model" hint="If the file names none. From a file of several, it picks one.">
          <Input placeholder="As the file has it" {...bound('model')} />
        </Field>
        {file && /\.xls[xm]$/i.test(file.name) && (
          <Field label="Sheet" hint="If the workbook has several with results.">
            <Input placeholder="Detected" {...bound('sheet')} />
          </Field>
        )}
        <OwnerField value={draft.owner ?? ''} onChange={(owner) => void change({ owner })} />
      </div>
      <Field label="Columns" hint="Only where a name is not recognised, as in task=problem,reward=is_right.">
        <Input className="font-mono" placeholder="Detected" {...bound('map')} />
      </Field>
      <details open={start.split !== '' || undefined}>
        <Summary className="font-medium">More options</Summary>
        <div className="mt-3 grid gap-4 sm:grid-cols-2">
          <Field label="Split">
            <Input placeholder="test" {...bound('split')} />
          </Field>
          <Field label="Inspect scorer" hint="Which one gives the reward. Or one of a Harbor job's rewards.">
            <Input placeholder="The log's first" {...bound('scorer')} />
          </Field>
          <Field label="Pass threshold" hint="For a new environment: a reward at or above this passes.">
            <Input inputMode="decimal" placeholder="1" {...bound('pass')} />
          </Field>
          <Field label="Claimed score" hint="A published figure, to be checked against the rows.">
            <Input inputMode="decimal" {...bound('claimed')} />
          </Field>
          <Field label="Encoding">
            <Input placeholder="Detected" {...bound('encoding')} />
          </Field>
        </div>
      </details>
      <Checkbox
        label="Private"
        hint="Only their owner sees the runs, and the environment if it is new."
        checked={draft.hidden}
        onChange={({ target }) => void change({ hidden: target.checked })}
      />
      {report && <Preview report={report} />}
      {error && (
        <Notice tone="fail" title="Nothing was imported">
          {error}
        </Notice>
      )}
      {report && file ? (
        <Button
          key="import"
          variant="primary"
          pending={commit.pending || leaving}
          onClick={() => void commit.run(file)}
        >
          {fresh ? `Import ${plural(fresh, 'run')}` : 'Show the earlier import'}
        </Button>
      ) : (
        <Button key="preview" type="submit" variant="primary" pending={preview.pending} disabled={!file}>
          Preview
        </Button>
      )}
    </form>
  );
}
