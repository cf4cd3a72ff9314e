import { MailPlus } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewInvitation, RevokeInvitation, SignupModeForm } from '@/components/account/admin-actions';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Time } from '@/components/ui/time';
import type { Invitation } from '@/lib/core/api/accounts';
import { readQuery, type SearchParams } from '@/lib/http/page';
import { adminCaller } from '@/lib/http/session';
import { listInvitations } from '@/lib/services/accounts/invitations';
import { signupPolicy } from '@/lib/services/accounts/signup-policy';

export const metadata: Metadata = { title: 'Sign-up and invitations' };

const STATUSES = {
  pending: <Badge tone="accent">Pending</Badge>,
  used: <Badge tone="pass">Used</Badge>,
  expired: <Badge>Expired</Badge>,
  revoked: <Badge>Revoked</Badge>,
};

function InvitationRow({ id, note, status, usedBy, createdAt, expiresAt }: Invitation): ReactNode {
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1 space-y-1">
        <div className="flex flex-wrap items-center gap-2">
          <bdi className="font-medium wrap-anywhere">{note || 'Invitation'}</bdi>
          {STATUSES[status]}
        </div>
        <p className="text-muted text-xs wrap-anywhere">
          Created <Time value={createdAt} />
          {usedBy && ` · Used by ${usedBy}`}
          {status === 'pending' && ' · Expires '}
          {status === 'pending' && <Time value={expiresAt} />}
        </p>
      </div>
      {status === 'pending' && <RevokeInvitation id={id} />}
    </li>
  );
}

export default async function SignupAdminPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await adminCaller('/admin/signup');
  const { cursor } = await readQuery(searchParams);
  const [policy, { invitations, nextCursor }] = await Promise.all([
    signupPolicy(),
    listInvitations(caller, { cursor, limit: 50 }),
  ]);
  const closed = policy.mode === 'closed';
  const byDefault =
    'Until you choose, sign-up is open while only this machine can reach the hub, and else by invitation.';
  return (
    <>
      <Section
        title="Sign-up"
        description={
          policy.setBy === 'default' ? byDefault : 'This holds for passwords, GitHub and single sign-on alike.'
        }
      >
        <SignupModeForm key={policy.mode} policy={policy} />
      </Section>
      <Section
        title="Invitations"
        description={closed ? 'No link works while sign-up is closed.' : 'Each link lets one person sign up.'}
        actions={<NewInvitation disabled={closed} />}
      >
        {invitations.length === 0 ? (
          <EmptyState icon={<MailPlus />} title="No invitations yet">
            Create a link and send it yourself: the hub sends no e-mail.
          </EmptyState>
        ) : (
          <Card>
            <ul aria-label="Invitations" className="divide-y">
              {invitations.map((invitation) => (
                <InvitationRow key={invitation.id} {...invitation} />
              ))}
            </ul>
          </Card>
        )}
        <Pagination nextCursor={nextCursor} />
      </Section>
    </>
  );
}
