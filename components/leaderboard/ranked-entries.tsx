// A client component, so that the page carries its entries' data, and not all of their markup a second time.
'use client';

import type { ReactNode } from 'react';
import type { Entry } from '@/lib/core/api/leaderboards';
import { useUnpacked, type Packed } from '../ui/packed';
import { CostChart } from './cost-chart';
import { EntryTable } from './entry-table';

interface RankedEntriesProps {
  label: string;
  rows: Packed<{ entries: Entry[]; baselines?: Entry[] }>;
  /** Stands between the table and the chart. */
  note: ReactNode;
}

function Chart({ entries }: { entries: Entry[] }): ReactNode {
  if (entries.some(({ costPerTask }) => costPerTask !== null)) return <CostChart entries={entries} />;
  if (entries.length < 2) return null;
  return (
    <p className="text-muted text-xs">No setup here has a known cost, so there is no chart of score against cost.</p>
  );
}

export function RankedEntries({ label, rows, note }: RankedEntriesProps): ReactNode {
  const { entries, baselines } = useUnpacked(rows);
  return (
    <>
      <EntryTable label={label} entries={entries} baselines={baselines} />
      {note}
      <Chart entries={entries} />
    </>
  );
}
