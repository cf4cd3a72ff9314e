import { SearchX } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ChangeRole } from '@/components/account/admin-actions';
import { Avatar } from '@/components/account/avatar';
import { ReinstateUser, ResetPassword, SuspendUser } from '@/components/admin/user-actions';
import { Badge } from '@/components/ui/badge';
import { EmptyState } from '@/components/ui/empty-state';
import { SearchInput } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Table, Tbody, Td, Th, Thead, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { SIGN_IN_LABELS } from '@/lib/core/api/accounts';
import { plural } from '@/lib/core/format';
import { ownerPath } from '@/lib/core/owner-path';
import { readQuery, type SearchParams } from '@/lib/http/page';
import { adminCaller } from '@/lib/http/session';
import { listUsers } from '@/lib/services/accounts/users';

export const metadata: Metadata = { title: 'Users' };

export default async function UsersPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await adminCaller('/admin');
  const { q, cursor } = await readQuery(searchParams);
  const { users, total, nextCursor } = await listUsers(caller, { q, cursor, limit: 50 });
  return (
    <Section
      title="Users"
      description={q ? `${plural(total, 'match', 'matches')}.` : `${plural(total, 'account')} on this hub.`}
      actions={<SearchInput label="Find a user" className="w-60" />}
    >
      {users.length === 0 ? (
        <EmptyState icon={<SearchX />} title="No user has such a name">
          Try a shorter part of it.
        </EmptyState>
      ) : (
        <Table label="Users">
          <Thead>
            <Th>Name</Th>
            <Th className="max-sm:hidden">Signs in with</Th>
            <Th className="max-sm:hidden">Joined</Th>
            <Th>
              <span className="sr-only">Actions</span>
            </Th>
          </Thead>
          <Tbody>
            {users.map(({ name, admin, signIn, suspension, createdAt }) => (
              <Tr key={name}>
                <Td>
                  <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
                    <Avatar name={name} />
                    <Link href={ownerPath(name)} className="font-medium wrap-anywhere hover:underline">
                      {name}
                    </Link>
                    {admin && <Badge tone="accent">Admin</Badge>}
                    {suspension && <Badge tone="fail">Suspended</Badge>}
                  </span>
                  {suspension && <p className="text-muted mt-1 text-xs wrap-anywhere">{suspension.reason}</p>}
                </Td>
                <Td className="text-muted max-sm:hidden">
                  {signIn.map((way) => SIGN_IN_LABELS[way]).join(', ') || 'API token only'}
                </Td>
                <Td className="text-muted whitespace-nowrap max-sm:hidden">
                  <Time value={createdAt} />
                </Td>
                <Td className="py-1.5 text-right">
                  {name === caller.name ? (
                    <span className="text-muted">You</span>
                  ) : suspension ? (
                    <ReinstateUser name={name} />
                  ) : (
                    <div className="flex flex-wrap justify-end gap-2">
                      <ResetPassword name={name} />
                      <ChangeRole name={name} admin={admin} />
                      {!admin && <SuspendUser name={name} />}
                    </div>
                  )}
                </Td>
              </Tr>
            ))}
          </Tbody>
        </Table>
      )}
      <Pagination nextCursor={nextCursor} />
    </Section>
  );
}
