import type { ComponentProps, ReactNode } from 'react';
import type { Environment } from '@/lib/core/api/registry';
import { Card, CardBody, CardHeader } from '../../ui/card';
import { Field } from '../../ui/field';
import { Input } from '../../ui/input';
import { Summary } from '../../ui/summary';
import type { Draft, TextField } from './draft';

/** What each part of the form works with. */
export interface RunForm {
  environment: Environment;
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  /** What the hub finds wrong with a field. */
  faultOf: (field: TextField) => string | undefined;
}

export function FormCard({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <Card>
      <CardHeader title={title} actions={actions} />
      <CardBody className="space-y-4">{children}</CardBody>
    </Card>
  );
}

interface DraftFieldProps extends Omit<ComponentProps<'input'>, 'form'> {
  form: RunForm;
  name: TextField;
  label: string;
  hint?: string;
}

export function DraftField({ form, name, label, hint, type = 'number', ...input }: DraftFieldProps): ReactNode {
  return (
    <Field label={label} hint={hint} error={form.faultOf(name)}>
      <Input
        {...input}
        type={type}
        value={form.draft[name] ?? ''}
        onChange={(event) => form.change({ [name]: event.target.value })}
      />
    </Field>
  );
}

/** It opens whenever it holds a value, which must not be in force unseen. */
export function Folded({ title, open, children }: { title: string; open: boolean; children: ReactNode }): ReactNode {
  return (
    <details ref={(element) => void (element && open && (element.open = true))}>
      <Summary className="font-medium"> {title}</Summary>
      <div className="mt-3 space-y-3">{children}</div>
    </details>
  );
}
