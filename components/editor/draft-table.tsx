import type { ReactNode } from 'react';
import type { DraftSummary } from '@/lib/core/api/drafts';
import { Link } from '../ui/link';
import { Section } from '../ui/page';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { Time } from '../ui/time';
import { DeleteDraft } from './delete-draft';

export function DraftTable({ drafts }: { drafts: DraftSummary[] }): ReactNode {
  if (drafts.length === 0) return null;
  return (
    <Section title="Your drafts" description="Only you can see them.">
      <Table label="Drafts">
        <Thead>
          <Th>Draft</Th>
          <Th className="max-sm:hidden">Version</Th>
          <Th>Changed</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </Thead>
        <Tbody>
          {drafts.map(({ id, owner, name, version, basedOn, updatedAt }) => (
            <Tr key={id}>
              <Td className="w-full min-w-32 wrap-anywhere">
                <Link href={`/publish/${id}`} className="font-medium hover:underline">
                  {owner}/{name || 'untitled'}
                </Link>
                {basedOn && <span className="text-muted block text-xs">From {basedOn}</span>}
              </Td>
              <Td className="font-mono text-xs max-sm:hidden">{version}</Td>
              <Td className="text-muted whitespace-nowrap">
                <Time value={updatedAt} />
              </Td>
              <Td className="py-1">
                <DeleteDraft id={id} name={name || 'untitled'} />
              </Td>
            </Tr>
          ))}
        </Tbody>
      </Table>
    </Section>
  );
}
