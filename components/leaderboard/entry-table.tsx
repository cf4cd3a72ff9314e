import { GitCompareArrows } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import type { Entry } from '@/lib/core/api/leaderboards';
import { formatRank } from '@/lib/core/board-text';
import { hasFlags } from '@/lib/core/flag';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { hrefWith } from '../ui/query';
import { IconShapes, RepeatedIcon } from '../ui/repeated-icon';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { EntryCells, EntryHeads } from './entry-cells';
import { SetupLabel } from './setup-label';

interface EntryTableProps {
  label: string;
  entries: Entry[];
  /** Shown under the entries on the same scale, without a rank. */
  baselines?: Entry[];
}

/** Leads to the newest run of each, since a comparison is between runs. */
function CompareCell({ entry, rival, icon }: { entry: Entry; rival: Entry | undefined; icon: string }): ReactNode {
  const label = `Compare ${entry.model} with ${rival?.model}`;
  const href = hrefWith('/compare', { a: entry.runs[0]?.id, b: rival?.runs[0]?.id });
  return (
    <Td className="py-0 pl-0">
      <Button asChild variant="ghost" size="icon">
        <Link href={href} aria-label={label} title={label}>
          <RepeatedIcon id={icon} />
        </Link>
      </Button>
    </Td>
  );
}

export function EntryTable({ label, entries, baselines = [] }: EntryTableProps): ReactNode {
  const icon = useId();
  const reviewed = [...entries, ...baselines].some((entry) => hasFlags(entry.reviewed));
  return (
    <Table label={label}>
      <Thead>
        <Th className="w-px">Rank</Th>
        <Th>Setup</Th>
        <EntryHeads reviewed={reviewed} />
        {entries.length > 1 && (
          <Th className="w-px">
            <span className="sr-only">Compare</span>
            <IconShapes icons={{ [icon]: GitCompareArrows }} />
          </Th>
        )}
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
            <EntryCells entry={entry} reviewed={reviewed} />
            {entries.length > 1 && (
              <CompareCell entry={entry} rival={entries[entry === entries[0] ? 1 : 0]} icon={icon} />
            )}
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
