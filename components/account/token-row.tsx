import type { ReactNode } from 'react';
import type { ApiToken } from '@/lib/core/api/accounts';
import type { TeamToken } from '@/lib/core/api/teams';
import { RoleBadge } from '../teams/role-badge';
import { Badge } from '../ui/badge';
import { Time } from '../ui/time';
import { RevokeToken } from './token-actions';

type TokenRowProps = ApiToken & Partial<Pick<TeamToken, 'role' | 'createdBy'>> & { team?: string };

export function TokenRow(props: TokenRowProps): ReactNode {
  const { id, name, scopes, status, createdAt, lastUsedAt, expiresAt, role, createdBy, team } = props;
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1 space-y-1">
        <div className="flex flex-wrap items-center gap-1.5">
          <bdi className="mr-1 font-medium wrap-anywhere">{name}</bdi>
          {status === 'expired' && <Badge tone="error">Expired</Badge>}
          {role && <RoleBadge role={role} />}
          {scopes.map((scope) => (
            <Badge key={scope} tone={scope === 'admin' ? 'accent' : 'neutral'}>
              {scope}
            </Badge>
          ))}
        </div>
        <p className="text-muted text-xs wrap-anywhere">
          Created <Time value={createdAt} />
          {createdBy && ` by ${createdBy}`}
          {lastUsedAt ? ' · Last used ' : ' · Never used'}
          {lastUsedAt && <Time value={lastUsedAt} />}
          {expiresAt ? ` · ${status === 'expired' ? 'Expired' : 'Expires'} ` : ' · Never expires'}
          {expiresAt && <Time upcoming={status !== 'expired'} value={expiresAt} />}
        </p>
      </div>
      <RevokeToken id={id} name={name} team={team} />
    </li>
  );
}
