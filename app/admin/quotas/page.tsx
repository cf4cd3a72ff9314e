import { SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EditDefaultQuotas, EditQuotas } from '@/components/admin/quota-actions';
import { Badge } from '@/components/ui/badge';
import { EmptyState } from '@/components/ui/empty-state';
import { SearchInput } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Stat, Stats } from '@/components/ui/stat';
import { Table, Tbody, Td, Th, Thead, Tr } from '@/components/ui/table';
import { formatCount } from '@/lib/core/format';
import { ownerPath } from '@/lib/core/owner-path';
import { QUOTA_LABELS, QUOTA_NAMES, usageText } from '@/lib/core/quotas';
import { readQuery, type SearchParams } from '@/lib/http/page';
import { adminCaller } from '@/lib/http/session';
import { listQuotas } from '@/lib/services/admin/quotas';

export const metadata: Metadata = { title: 'Quotas' };

export default async function QuotasPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await adminCaller('/admin/quotas');
  const { q, cursor } = await readQuery(searchParams);
  const { defaults, owners, nextCursor } = await listQuotas(caller, { q, cursor, limit: 25 });
  return (
    <>
      <Section
        title="Default quotas"
        description="For each user and each team that has none of its own."
        actions={<EditDefaultQuotas defaults={defaults} />}
      >
        <Stats>
          {QUOTA_NAMES.map((name) => (
            <Stat
              key={name}
              label={QUOTA_LABELS[name]}
              value={defaults[name] === null ? 'No limit' : formatCount(defaults[name])}
            />
          ))}
        </Stats>
      </Section>
      <Section
        title="Users and teams"
        description="What each uses, beside its limit where it has one."
        actions={<SearchInput label="Find a user or team" className="w-60" />}
      >
        {owners.length === 0 ? (
          <EmptyState icon={<SearchX />} title="No user or team has such a name">
            Try a shorter part of it.
          </EmptyState>
        ) : (
          <Table label="Usage">
            <Thead>
              <Th>Name</Th>
              {QUOTA_NAMES.map((name) => (
                <Th key={name} numeric>
                  {QUOTA_LABELS[name]}
                </Th>
              ))}
              <Th>
                <span className="sr-only">Actions</span>
              </Th>
            </Thead>
            <Tbody>
              {owners.map(({ owner, kind, usage, limits, own }) => (
                <Tr key={owner}>
                  <Td className="space-x-2 whitespace-nowrap">
                    <Link
                      href={kind === 'team' ? `/teams/${owner}` : ownerPath(owner)}
                      className="font-medium hover:underline"
                    >
                      {owner}
                    </Link>
                    {kind === 'team' && <Badge tone="outline">Team</Badge>}
                    {Object.keys(own).length > 0 && <Badge tone="accent">Own quotas</Badge>}
                  </Td>
                  {QUOTA_NAMES.map((name) => (
                    <Td
                      key={name}
                      numeric
                      className={usage[name] >= (limits[name] ?? Infinity) ? 'text-fail font-medium' : ''}
                    >
                      {usageText(usage[name], limits[name])}
                    </Td>
                  ))}
                  <Td className="py-0 text-right">
                    <EditQuotas owner={owner} own={own} defaults={defaults} />
                  </Td>
                </Tr>
              ))}
            </Tbody>
          </Table>
        )}
        <Pagination nextCursor={nextCursor} />
      </Section>
    </>
  );
}
