import type { ReactNode } from 'react';
import type { CollectionBoard, CollectionRow } from '@/lib/core/api/collections';
import { formatInterval, formatPercent } from '@/lib/core/format';
import { Link } from '../ui/link';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { boardHref } from './links';
import { RunLink } from './run-link';
import { SetupLabel } from './setup-label';

interface CollectionTableProps {
  label: string;
  columns: CollectionBoard['columns'];
  rows: CollectionRow[];
}

export function CollectionTable({ label, columns, rows }: CollectionTableProps): ReactNode {
  return (
    <Table label={label}>
      <Thead>
        <Th className="lg:w-96">Setup</Th>
        <Th numeric>Mean</Th>
        {columns.map(({ environment, version, split }) => (
          <Th key={environment} numeric>
            <Link href={boardHref(environment)} className="text-fg normal-nums hover:underline">
              {environment}
            </Link>
            <div className="font-normal">
              {version ? `${version} · ${split ?? 'not prepared'}` : 'every version yanked'}
            </div>
          </Th>
        ))}
      </Thead>
      <Tbody>
        {rows.map((row) => (
          <Tr key={row.agentHash}>
            <Td>
              <SetupLabel setup={row} />
            </Td>
            <Td numeric className="bg-subtle/60">
              <div className={row.mean === null ? 'text-muted' : 'font-semibold'}>
                {row.mean === null ? 'No mean' : formatPercent(row.mean)}
              </div>
              <div className="text-muted text-xs">
                {row.interval ? formatInterval(row.interval) : `${row.missing.length} of ${columns.length} missing`}
              </div>
            </Td>
            {row.cells.map((cell, column) => (
              <Td key={columns[column]?.environment} numeric>
                {cell ? (
                  <>
                    <RunLink runs={cell.runs}>{formatPercent(cell.passRate)}</RunLink>
                    <div className="text-muted text-xs">
                      rank {cell.rank} · {formatInterval(cell.interval)}
                    </div>
                  </>
                ) : (
                  <span className="text-muted text-xs">no ranked run</span>
                )}
              </Td>
            ))}
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
