'use client';

import { startTransition, useOptimistic, type ReactNode } from 'react';
import { ALL_SETUPS, GROUP_SIZE, type Bands, type DifficultySource } from '@/lib/core/api/bands';
import { setupTitle, sourceTitle } from '@/lib/core/band-text';
import { plural } from '@/lib/core/format';
import { useUrlFilters } from '../ui/filters';
import { Select } from '../ui/input';
import { useUnpacked, type Packed } from '../ui/packed';
import { NumberBox } from './number-box';

const RUNS_OFFERED = 20;

interface SourceSelectProps {
  choice: Packed<Pick<Bands, 'setups' | 'split'> & { source: DifficultySource }>;
}

export function SourceSelect({ choice }: SourceSelectProps): ReactNode {
  const { source, setups, split } = useUnpacked(choice);
  const { setQuery } = useUrlFilters();
  const current =
    source.kind === 'run' ? `run=${source.runs.join()}` : `setup=${source.setup?.setupHash ?? ALL_SETUPS}`;
  const [value, show] = useOptimistic(current);
  const own = setups.find(({ setupHash }) => setupHash === source.setup?.setupHash);
  const options = [
    ...setups.map((setup) => ({
      value: `setup=${setup.setupHash}`,
      label: setups.length > 1 ? `${setupTitle(setup)} · ${plural(setup.scored, 'rollout')}` : setupTitle(setup),
    })),
    ...(setups.length > 1 ? [{ value: `setup=${ALL_SETUPS}`, label: 'All setups, pooled' }] : []),
    ...(own && own.runs.length > 1 ? own.runs.slice(0, RUNS_OFFERED) : []).map(({ id, createdAt }) => ({
      value: `run=${id}`,
      label: `${own?.model}, run ${id} of ${createdAt.slice(0, 10)}`,
    })),
  ];
  if (!options.some((option) => option.value === current)) options.push({ value: current, label: sourceTitle(source) });

  function choose(next: string): void {
    startTransition(() => {
      show(next);
      setQuery({ run: null, setup: null, split, ...Object.fromEntries(new URLSearchParams(next)) });
    });
  }
  return (
    <Select
      aria-label="Measured by"
      value={value}
      className="w-88 max-w-[calc(100vw-4.25rem)]"
      onChange={(event) => choose(event.target.value)}
    >
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </Select>
  );
}

export function GroupSize({ size }: { size: number }): ReactNode {
  const { setQuery } = useUrlFilters();
  const [value, show] = useOptimistic(size);
  return (
    <NumberBox
      label="Group size"
      value={value}
      min={GROUP_SIZE.least}
      max={GROUP_SIZE.most}
      step={1}
      onCommit={(group) =>
        startTransition(() => {
          show(group);
          setQuery({ group });
        })
      }
    />
  );
}
