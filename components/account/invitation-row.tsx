import type { ReactNode } from 'react';
import type { Invitation } from '@/lib/core/api/accounts';
import type { TeamInvitation } from '@/lib/core/api/teams';
import { RoleBadge } from '../teams/role-badge';
import { Badge } from '../ui/badge';
import { Time } from '../ui/time';
import { RevokeInvitation } from './admin-actions';

const STATUSES = {
  pending: <Badge tone="accent">Pending</Badge>,
  used: <Badge tone="pass">Used</Badge>,
  expired: <Badge>Expired</Badge>,
  revoked: <Badge>Revoked</Badge>,
};

export function InvitationRow({
  invitation,
  team,
}: {
  invitation: Invitation | TeamInvitation;
  team?: string;
}): ReactNode {
  const { id, note, status, createdAt, expiresAt } = invitation;
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1 space-y-1">
        <div className="flex flex-wrap items-center gap-2">
          <bdi className="font-medium wrap-anywhere">{note || 'Invitation'}</bdi>
          {'role' in invitation && <RoleBadge role={invitation.role} />}
          {STATUSES[status]}
        </div>
        <p className="text-muted text-xs wrap-anywhere">
          Created <Time value={createdAt} />
          {'role' in invitation
            ? ` by ${invitation.createdBy} · ${invitation.uses} of ${invitation.maxUses} joined`
            : invitation.usedBy && ` · Used by ${invitation.usedBy}`}
          {status === 'pending' && ' · Expires '}
          {status === 'pending' && <Time upcoming value={expiresAt} />}
        </p>
      </div>
      {status === 'pending' && <RevokeInvitation id={id} team={team} />}
    </li>
  );
}
