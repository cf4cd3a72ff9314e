'use client';

import { Sprout } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactElement, ReactNode } from 'react';
import { GROWTH_DEFAULTS, GROWTH_LIMITS, growthRequestSchema, startGrowth } from '@/lib/core/api/growths';
import type { ModelChoice } from '@/lib/core/api/runs';
import type { Ref } from '@/lib/core/names';
import { callApi } from '../api';
import { environmentHref } from '../environment/links';
import { numberIn, textIn } from '../form-values';
import { BudgetField, KeyField, PayerField, PriceFields, priceIn } from '../models/spending-fields';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Input, Select } from '../ui/input';
import { Notice } from '../ui/notice';
import { Summary } from '../ui/summary';
import { useAction } from '../use-action';

interface StartFormProps {
  environment: Ref;
  split: string;
  band: string;
  /** The first is chosen at the start. A value is "run ID" or "setup HASH". */
  sources: { value: string; label: string }[];
  owners: string[];
  savedModels: string[];
}

const GRID = 'grid items-start gap-3 sm:grid-cols-2 lg:grid-cols-4';

function modelIn(form: FormData, role: string): ModelChoice {
  const [model = '', baseUrl, apiKey] = ['model', 'baseUrl', 'apiKey'].map((name) => textIn(form, `${role}.${name}`));
  return { model, baseUrl, apiKey, price: priceIn(form, role) };
}

function ModelFields({ of, label, hint }: { of: 'proposer' | 'checker'; label: string; hint: string }): ReactNode {
  return (
    <fieldset aria-label={`The ${of}`} className={GRID}>
      <Field label={label} hint={hint}>
        <Input name={`${of}.model`} required={of === 'proposer'} list="saved-models" autoComplete="off" />
      </Field>
      <Field label="Base URL" hint="Leave it empty for a saved model.">
        <Input name={`${of}.baseUrl`} type="url" autoComplete="off" />
      </Field>
      <KeyField name={`${of}.apiKey`} />
      <PriceFields of={of} />
    </fieldset>
  );
}

export function StartForm({ environment, split, band, sources, owners, savedModels }: StartFormProps): ReactNode {
  const router = useRouter();
  const { owner, name, version } = environment;
  const start = useAction(
    async (form: FormData) => {
      const [kind, source] = (textIn(form, 'source') ?? '').split(' ');
      const [variants, attempts, agree, trials, budgetUsd] = ['variants', 'attempts', 'agree', 'trials', 'budget'].map(
        (field) => numberIn(form, field),
      );
      const body = {
        ...{ split, variants, attempts, agree, trials, budgetUsd },
        ...(kind === 'run' ? { run: source } : { setup: source }),
        band: textIn(form, 'band'),
        direction: growthRequestSchema.shape.direction.parse(textIn(form, 'direction')),
        proposer: modelIn(form, 'proposer'),
        checker: textIn(form, 'checker.model') ? modelIn(form, 'checker') : undefined,
        setupPrice: priceIn(form, 'setup'),
        owner: textIn(form, 'owner'),
      };
      const { id } = await callApi(startGrowth, { params: { owner, name }, query: { version }, body });
      router.push(environmentHref(environment, 'grow', { growth: id }));
    },
    { refresh: false },
  );
  const count = (field: keyof typeof GROWTH_DEFAULTS, min: number): ReactElement => (
    <Input name={field} type="number" min={min} max={GROWTH_LIMITS[field]} defaultValue={GROWTH_DEFAULTS[field]} />
  );
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        void start.run(new FormData(event.currentTarget));
      }}
    >
      <div className={GRID}>
        <Field label="Profiled setup" hint="Called with the keys of its run.">
          <Select name="source">
            {sources.map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Band" hint="low:high, sweet-spot or has-signal.">
          <Input name="band" defaultValue={band} required />
        </Field>
        <Field label="Direction">
          <Select name="direction">
            <option value="auto">Towards the band</option>
            <option value="harder">Harder</option>
            <option value="easier">Easier</option>
          </Select>
        </Field>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Variants">{count('variants', 1)}</Field>
          <BudgetField />
        </div>
      </div>
      <ModelFields of="proposer" label="Proposer" hint="It is shown each parent with its answer." />
      <datalist id="saved-models">
        {savedModels.map((model) => (
          <option key={model}>{model}</option>
        ))}
      </datalist>
      <details className="space-y-4">
        <Summary className="font-medium">Checker, attempts and trials</Summary>
        <ModelFields of="checker" label="Checker" hint="Default: the proposer." />
        <div className={GRID}>
          <Field label="Independent attempts">{count('attempts', 2)}</Field>
          <Field label="Of which must agree" hint="Default: 4 in 5.">
            <Input name="agree" type="number" min={2} max={GROWTH_LIMITS.attempts} />
          </Field>
          <Field label="Trials by the setup">{count('trials', 2)}</Field>
          <fieldset>
            <legend className="sr-only">The price of the setup</legend>
            <PriceFields of="setup" />
            <p className="text-muted mt-1 text-xs">Of the setup, if its run has no price.</p>
          </fieldset>
        </div>
      </details>
      {start.error && <Notice tone="fail">{start.error}</Notice>}
      <div className="flex flex-wrap items-end gap-3">
        <PayerField owners={owners} usual={owner} />
        <Button type="submit" variant="primary" pending={start.pending}>
          <Sprout /> Start growing
        </Button>
      </div>
    </form>
  );
}
