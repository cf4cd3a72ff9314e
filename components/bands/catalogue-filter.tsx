import type { ReactNode } from 'react';
import { BAND_PRESETS } from '@/lib/core/band';
import { bandTitle } from '@/lib/core/band-text';
import { FilterSelect } from '../ui/filters';

interface CatalogueBandFilterProps {
  models: string[];
  query: Partial<Record<'model' | 'band', string>>;
}

/** "Has tasks in this band for this model". What the URL holds is offered even where no list has it. */
export function CatalogueBandFilter({ models, query: { model, band } }: CatalogueBandFilterProps): ReactNode {
  const names = [...new Set([...models, ...(model ? [model] : [])])];
  if (names.length === 0) return null;
  const bands = Object.entries(BAND_PRESETS).map(([value, preset]) => ({ value, label: bandTitle(preset) }));
  if (band && !bands.some(({ value }) => value === band)) bands.push({ value: band, label: band });
  return (
    <div className="flex max-w-full flex-wrap items-center gap-2">
      <span aria-hidden className="text-muted">
        Has tasks in band for
      </span>
      <FilterSelect
        name="model"
        label="Has tasks in band for a model"
        className="w-48"
        options={[
          { value: '', label: model ? 'Clear this filter' : 'Choose a model…' },
          ...names.map((name) => ({ value: name, label: name })),
        ]}
      />
      {model && <FilterSelect name="band" label="Band" fallback="sweet-spot" options={bands} />}
    </div>
  );
}
