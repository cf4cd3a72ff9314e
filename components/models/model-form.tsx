'use client';

import { PlugZap } from 'lucide-react';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import * as api from '@/lib/core/api/models';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { DialogFooter } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input, Select } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';
import { choiceOf, CHOICES, connectionOf, draftOf, modelOf, withChoice, type Draft } from './draft';
import { TestResult } from './test-result';

type TextField = Exclude<keyof Draft, 'choice' | 'removeKey'>;

const PRICES = [
  ['input', 'Input price'],
  ['output', 'Output price'],
  ['cachedInput', 'Cached price'],
  ['cacheWrite', 'Cache write price'],
] as const;
const RATES = [
  ['requestsPerMinute', 'Requests a minute'],
  ['tokensPerMinute', 'Tokens a minute'],
] as const;
const FIELDS = [
  'baseUrl',
  'model',
  'apiKey',
  'label',
  ...PRICES.map(([name]) => `price.${name}`),
  ...RATES.map(([name]) => `rateLimit.${name}`),
];
const VERBATIM = { autoComplete: 'off', autoCapitalize: 'none', spellCheck: false } as const;

interface ModelFormProps {
  /** The model to edit. Without it, the form adds one. */
  saved?: api.SavedModel;
  /** The team to add it to. */
  owner?: string;
  onSaved: (model: api.SavedModel) => void;
}

export function ModelForm({ saved, owner, onSaved }: ModelFormProps): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(saved));
  // Held with what was tested, so that a late result is never shown beside other settings.
  const [tested, setTested] = useState<{ connection: string; result: api.ConnectionTest } | null>(null);
  const choice = choiceOf(draft);
  const connection = connectionOf(draft);

  const save = useAction(async () => {
    const body = modelOf(draft);
    const model = await (saved
      ? callApi(api.updateModel, { params: { id: saved.id }, body })
      : callApi(api.createModel, { body: { ...body, owner } }));
    onSaved(model);
  });
  const test = useAction(
    async () => {
      setTested(null);
      const result = await (saved
        ? callApi(api.testModel, { params: { id: saved.id }, body: connection })
        : callApi(api.testConnection, { body: connection }));
      setTested({ connection: JSON.stringify(connection), result });
    },
    { refresh: false },
  );

  function change(next: Draft): void {
    setDraft(next);
    save.reset();
    test.reset();
  }
  const bind = (name: TextField): { value: string; onChange: (event: ChangeEvent<HTMLInputElement>) => void } => ({
    value: draft[name],
    onChange: (event) => change({ ...draft, [name]: event.target.value }),
  });
  const errorAt = (field: string): string | undefined => save.fieldError(field) ?? test.fieldError(field);
  const otherError = !FIELDS.some(errorAt) && (save.error ?? test.error);

  function keyHint(): string {
    if (!saved?.hasKey) return `${choice.hosted ? '' : 'Optional. '}Stored encrypted, and never shown again.`;
    return draft.baseUrl === saved.baseUrl
      ? 'Leave it empty to keep the saved key.'
      : 'A new base URL needs the key again.';
  }

  return (
    <form
      className="@container space-y-4"
      onSubmit={async (event) => {
        event.preventDefault();
        // React passes a portal's events up to any form that holds the dialog.
        event.stopPropagation();
        test.reset();
        await save.run();
      }}
    >
      <div className="grid gap-4 @lg:grid-cols-2">
        <Field label="Provider">
          <Select value={draft.choice} onChange={(event) => change(withChoice(draft, event.target.value))}>
            {CHOICES.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Base URL" error={errorAt('baseUrl')}>
          <Input required inputMode="url" placeholder="https://example.com/v1" {...VERBATIM} {...bind('baseUrl')} />
        </Field>
        <Field label="Model" hint="Its name at the endpoint." error={errorAt('model')}>
          <Input
            required
            placeholder={choice.modelHint && `e.g. ${choice.modelHint}`}
            {...VERBATIM}
            {...bind('model')}
          />
        </Field>
        <div className="space-y-2">
          <Field label="API key" hint={keyHint()} error={errorAt('apiKey')}>
            {/* Browsers ignore "off" here, and would fill in the hub's own password. */}
            <Input type="password" autoComplete="new-password" disabled={draft.removeKey} {...bind('apiKey')} />
          </Field>
          {saved?.hasKey && (
            <Checkbox
              label="Remove the saved key"
              checked={draft.removeKey}
              onChange={(event) => change({ ...draft, removeKey: event.target.checked })}
            />
          )}
        </div>
        <Field label="Label" hint="Optional. Results never show it." error={errorAt('label')}>
          <Input placeholder={draft.model} autoComplete="off" {...bind('label')} />
        </Field>
        <div className="space-y-1.5">
          <div className="grid grid-cols-2 gap-2">
            {RATES.map(([name, label]) => (
              <Field key={name} label={label} error={errorAt(`rateLimit.${name}`)}>
                <Input type="number" min={1} inputMode="numeric" {...bind(name)} />
              </Field>
            ))}
          </div>
          <p className="text-muted text-xs">Optional. All runs together stay within these.</p>
        </div>
        <div className="space-y-1.5 @lg:col-span-2">
          <div className="grid grid-cols-2 gap-2 @lg:grid-cols-4">
            {PRICES.map(([name, label]) => (
              <Field key={name} label={label} error={errorAt(`price.${name}`)}>
                <Input type="number" min={0} step="any" inputMode="decimal" {...bind(name)} />
              </Field>
            ))}
          </div>
          <p className="text-muted text-xs">Optional, in US dollars per million tokens. Costs and budgets need them.</p>
        </div>
      </div>

      {otherError && <Notice tone="fail">{otherError}</Notice>}
      {tested?.connection === JSON.stringify(connection) && <TestResult result={tested.result} />}

      <DialogFooter>
        <Button
          pending={test.pending}
          onClick={async () => {
            save.reset();
            await test.run();
          }}
        >
          <PlugZap /> Test connection
        </Button>
        <Button type="submit" variant="primary" pending={save.pending}>
          Save model
        </Button>
      </DialogFooter>
    </form>
  );
}
