import Link from 'next/link';
import type { ReactNode } from 'react';
import type { VersionSummary } from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { formatRef } from '@/lib/core/names';
import { environmentHref } from '../../environment/links';
import { Button } from '../../ui/button';
import { Field } from '../../ui/field';
import { useUrlFilters } from '../../ui/filters';
import { Checkbox, Select } from '../../ui/input';
import { splitOf } from './draft';
import { DraftField, FormCard, type RunForm } from './form-parts';

const SUBSET = ':subset';

interface TaskFieldsProps {
  form: RunForm;
  versions: VersionSummary[];
  /** The subset that the page was opened with. */
  subset: string | undefined;
}

export function TaskFields({ form, versions, subset }: TaskFieldsProps): ReactNode {
  const { environment, draft, change } = form;
  const { owner, name, version, splits } = environment;
  const { setQuery } = useUrlFilters();
  const others = versions.filter((other) => other.version !== version && !other.yanked);
  const offered = versions.some((other) => other.version === version)
    ? versions.filter((other) => other.version === version || !other.yanked)
    : [{ version, latest: false }, ...others];

  return (
    <FormCard
      title="Tasks"
      actions={
        <Button asChild size="sm" variant="ghost">
          <Link href="/runs/new">Change environment</Link>
        </Button>
      }
    >
      <div>
        <Link href={environmentHref(environment)} className="font-medium wrap-anywhere hover:underline">
          {owner}/{name}
        </Link>
        <p className="text-muted line-clamp-2 wrap-anywhere">{environment.description}</p>
      </div>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Version">
          <Select
            key={version}
            defaultValue={version}
            onChange={(event) => {
              // A subset belongs to one version.
              change({ subset: undefined });
              setQuery({ env: formatRef({ owner, name, version: event.target.value }), subset: null });
            }}
          >
            {offered.map((option) => (
              <option key={option.version} value={option.version}>
                {option.version}
                {option.latest && ' (latest)'}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Split" error={form.faultOf('split')}>
          <Select
            value={draft.subset ? SUBSET : splitOf(draft, environment)}
            onChange={({ target: { value } }) =>
              change(value === SUBSET ? { subset } : { subset: undefined, split: value })
            }
          >
            {subset && <option value={SUBSET}>The subset {subset}</option>}
            {splits.map((split) => (
              <option key={split.name} value={split.name}>
                {split.name} ({plural(split.tasks, 'task')}
                {split.hidden && ', hidden'})
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <Checkbox
        label="Only a random sample"
        hint="A cheap first look. It does not rank."
        checked={draft.sampled}
        onChange={(event) => change({ sampled: event.target.checked })}
      />
      {draft.sampled && (
        <div className="grid gap-4 sm:grid-cols-2">
          <DraftField form={form} name="sample" label="Tasks in the sample" min={1} />
          <DraftField
            form={form}
            name="sampleSeed"
            label="Sample seed"
            placeholder="0"
            hint="The same seed draws the same tasks."
          />
        </div>
      )}
    </FormCard>
  );
}
