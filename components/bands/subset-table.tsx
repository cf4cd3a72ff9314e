import type { ReactNode } from 'react';
import type { Subset } from '@/lib/core/api/bands';
import { bandRange, sourceTitle } from '@/lib/core/band-text';
import { formatCount } from '@/lib/core/format';
import { Card, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { PrivateBadge } from '../ui/private-badge';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { Time } from '../ui/time';

/** `allHref` leads to the whole list, where this is only its start. */
export function SubsetTable({ subsets, allHref }: { subsets: Subset[]; allHref: string | null }): ReactNode {
  return (
    <Card>
      <CardHeader
        title="Subsets"
        actions={
          allHref && (
            <Link href={allHref} scroll={false} className="link text-xs">
              Show all
            </Link>
          )
        }
      />
      <Table label="Subsets" bare>
        <Thead>
          <Th>Subset</Th>
          <Th numeric>Tasks</Th>
          <Th>Band</Th>
          <Th className="max-md:hidden">Measured by</Th>
          <Th numeric className="max-sm:hidden">
            Frozen
          </Th>
        </Thead>
        <Tbody>
          {subsets.map(({ id, name, owner, visibility, tasks, quarantined, band, source, createdAt }) => (
            <Tr key={id} className="*:py-1.5">
              <Td>
                <div className="flex flex-wrap items-center gap-x-2 wrap-anywhere">
                  <Link href={`/subsets/${id}`} className="text-accent font-medium hover:underline">
                    {name}
                  </Link>
                  <span className="text-muted text-xs">by {owner}</span>
                  {visibility === 'private' && <PrivateBadge />}
                </div>
              </Td>
              <Td numeric>
                {formatCount(tasks - quarantined)}
                {quarantined > 0 && (
                  <span className="text-muted block text-xs">{formatCount(quarantined)} quarantined</span>
                )}
              </Td>
              <Td className="sm:whitespace-nowrap">{bandRange(band)}</Td>
              <Td className="wrap-anywhere max-md:hidden">
                <bdi>{sourceTitle(source)}</bdi>
              </Td>
              <Td numeric className="text-muted max-sm:hidden">
                <Time value={createdAt} />
              </Td>
            </Tr>
          ))}
        </Tbody>
      </Table>
    </Card>
  );
}
