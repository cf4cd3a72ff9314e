// Where to call a model whose name is already fixed, as fields of a dialog's form.
import type { ReactNode } from 'react';
import type { ModelChoice } from '@/lib/core/api/runs';
import { textIn } from '../form-values';
import { KeyField } from '../models/spending-fields';
import { Field } from '../ui/field';
import { Input } from '../ui/input';

interface EndpointFieldsProps {
  /** Tells this model's fields from another's in the same form. */
  prefix: string;
  legend: string;
  hint: string;
}

export function EndpointFields({ prefix, legend, hint }: EndpointFieldsProps): ReactNode {
  return (
    <fieldset className="min-w-0 space-y-3">
      <legend className="font-semibold wrap-anywhere">{legend}</legend>
      <Field label="Base URL" hint={hint}>
        <Input name={`${prefix}-url`} type="url" autoComplete="off" />
      </Field>
      <KeyField name={`${prefix}-key`} />
    </fieldset>
  );
}

/** Undefined when the fields were left empty. */
export function choiceOf(form: FormData, prefix: string, model: string): ModelChoice | undefined {
  const [baseUrl, apiKey] = ['url', 'key'].map((name) => textIn(form, `${prefix}-${name}`));
  return (baseUrl ?? apiKey) ? { model, baseUrl, apiKey } : undefined;
}
