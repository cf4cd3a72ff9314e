// The fields of a form that has a model called: on whose key, at what price and up to what sum.
import type { ReactNode } from 'react';
import type { Price } from '@/lib/core/model';
import { numberIn } from '../form-values';
import { Field } from '../ui/field';
import { Input, Select } from '../ui/input';

export function KeyField({ name = 'apiKey' }: { name?: string }): ReactNode {
  return (
    <Field label="API key">
      <Input name={name} type="password" autoComplete="new-password" />
    </Field>
  );
}

export function BudgetField({ hint }: { hint?: string }): ReactNode {
  return (
    <Field label="Budget (USD)" hint={hint}>
      <Input name="budget" type="number" min={0} step="any" />
    </Field>
  );
}

/** `of` tells one model's prices from another's in the same form. */
export function PriceFields({ of }: { of: string }): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field label="$ per 1M in">
        <Input name={`${of}.input`} type="number" min={0} step="any" />
      </Field>
      <Field label="$ per 1M out">
        <Input name={`${of}.output`} type="number" min={0} step="any" />
      </Field>
    </div>
  );
}

export function priceIn(form: FormData, of: string): Price | undefined {
  const [input, output] = [numberIn(form, `${of}.input`), numberIn(form, `${of}.output`)];
  return input === undefined || output === undefined ? undefined : { input, output };
}

/** Starts at `usual`, where the user may spend for it. Someone in no team has no choice, and sees nothing. */
export function PayerField({ owners, usual }: { owners: string[]; usual: string }): ReactNode {
  if (owners.length < 2) return null;
  return (
    <Field label="Paid by">
      <Select name="owner" defaultValue={owners.includes(usual) ? usual : undefined}>
        {owners.map((owner) => (
          <option key={owner}>{owner}</option>
        ))}
      </Select>
    </Field>
  );
}
