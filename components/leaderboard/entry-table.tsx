import type { ReactNode } from 'react';
import type { Entry } from '@/lib/core/api/leaderboards';
import { formatRank } from '@/lib/core/board-text';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { EntryCells, EntryHeads } from './entry-cells';
import { SetupLabel } from './setup-label';

interface EntryTableProps {
  label: string;
  entries: Entry[];
  /** Shown under the entries on the same scale, without a rank. */
  baselines?: Entry[];
}

export function EntryTable({ label, entries, baselines = [] }: EntryTableProps): ReactNode {
  return (
    <Table label={label}>
      <Thead>
        <Th className="w-px">Rank</Th>
        <Th>Setup</Th>
        <EntryHeads />
      </Thead>
      <Tbody>
        {[...entries, ...baselines].map((entry) => (
          <Tr key={entry.setupHash} className={entry.rank === null ? 'bg-subtle/60' : undefined}>
            <Td numeric className={entry.rank === 1 ? 'font-semibold' : 'text-muted'}>
              {formatRank(entry, entries)}
            </Td>
            <Td>
              <SetupLabel setup={entry} />
            </Td>
            <EntryCells entry={entry} />
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
