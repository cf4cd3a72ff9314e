'use client';

import type { ReactNode } from 'react';
import { SINGLE_TURN, type Facet, type FacetName, type Facets } from '@/lib/core/api/registry';
import { formatCount } from '@/lib/core/format';
import { FilterSelect } from '../ui/filters';
import { useUnpacked, type Packed } from '../ui/packed';

const NAMES: Record<FacetName, string> = { tag: 'Tag', harness: 'Harness', license: 'License', owner: 'Owner' };
const SORTS = [
  { value: 'recent', label: 'Recently updated' },
  { value: 'stars', label: 'Most stars' },
  { value: 'pulls', label: 'Most pulls' },
  { value: 'runs', label: 'Most runs' },
];

function FacetSelect({ name, values, chosen }: { name: FacetName; values: Facet[]; chosen?: string }): ReactNode {
  const isChosen = ({ value }: Facet): boolean => value.toLowerCase() === chosen?.toLowerCase();
  const options = values.map((facet) => ({
    value: chosen && isChosen(facet) ? chosen : facet.value,
    label: `${name === 'harness' && facet.value === SINGLE_TURN ? 'Single turn' : facet.value} (${formatCount(facet.count)})`,
  }));
  // What the URL holds is offered even where the list lacks it.
  const unlisted = chosen && !values.some(isChosen) ? [{ value: chosen, label: chosen }] : [];
  return (
    <FilterSelect
      name={name}
      label={NAMES[name]}
      className="flex-1 basis-36 sm:max-w-44"
      options={[{ value: '', label: `Any ${NAMES[name].toLowerCase()}` }, ...unlisted, ...options]}
    />
  );
}

interface FacetFiltersProps {
  facets: Packed<Facets>;
  names: FacetName[];
  query: Partial<Record<FacetName | 'q', string>>;
}

export function FacetFilters({ facets, names, query }: FacetFiltersProps): ReactNode {
  const values = useUnpacked(facets);
  return (
    <div className="flex flex-wrap items-center gap-2">
      {names.map((name) => (
        <FacetSelect key={name} name={name} values={values[name]} chosen={query[name]} />
      ))}
      <FilterSelect
        name="sort"
        label="Sort"
        fallback={query.q ? '' : 'recent'}
        options={query.q ? [{ value: '', label: 'Best match' }, ...SORTS] : SORTS}
        className="flex-1 basis-36 sm:ml-auto sm:max-w-44"
      />
    </div>
  );
}
