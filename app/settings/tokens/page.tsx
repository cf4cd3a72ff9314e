import { KeyRound } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { NewToken, RevokeToken } from '@/components/account/token-actions';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Command } from '@/components/ui/copy';
import { EmptyState } from '@/components/ui/empty-state';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Time } from '@/components/ui/time';
import type { ApiToken } from '@/lib/core/api/accounts';
import { hubUrl, readQuery, type SearchParams } from '@/lib/http/page';
import { signedInCaller } from '@/lib/http/session';
import { grantableScopes } from '@/lib/services/accounts/callers';
import { listTokens } from '@/lib/services/accounts/tokens';

export const metadata: Metadata = { title: 'API tokens' };

function TokenRow({ id, name, scopes, status, createdAt, lastUsedAt, expiresAt }: ApiToken): ReactNode {
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1 space-y-1">
        <div className="flex flex-wrap items-center gap-1.5">
          <bdi className="mr-1 font-medium wrap-anywhere">{name}</bdi>
          {status === 'expired' && <Badge tone="error">Expired</Badge>}
          {scopes.map((scope) => (
            <Badge key={scope} tone={scope === 'admin' ? 'accent' : 'neutral'}>
              {scope}
            </Badge>
          ))}
        </div>
        <p className="text-muted text-xs">
          Created <Time value={createdAt} />
          {lastUsedAt ? ' · Last used ' : ' · Never used'}
          {lastUsedAt && <Time value={lastUsedAt} />}
          {expiresAt ? ` · ${status === 'expired' ? 'Expired' : 'Expires'} ` : ' · Never expires'}
          {expiresAt && <Time value={expiresAt} />}
        </p>
      </div>
      <RevokeToken id={id} name={name} />
    </li>
  );
}

export default async function TokensPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await signedInCaller('/settings/tokens');
  const { cursor } = await readQuery(searchParams);
  const [{ tokens, nextCursor }, url] = await Promise.all([listTokens(caller, { cursor, limit: 50 }), hubUrl()]);
  return (
    <Section
      title="API tokens"
      description="A token lets the CLI or a script act as you, within its scopes."
      actions={<NewToken scopes={grantableScopes(caller)} hubUrl={url} />}
    >
      {tokens.length === 0 ? (
        <EmptyState icon={<KeyRound />} title="No tokens yet" action={<Command>{`envhub login ${url}`}</Command>}>
          Create one here for a script, or log the CLI in with your password.
        </EmptyState>
      ) : (
        <Card>
          <ul aria-label="API tokens" className="divide-y">
            {tokens.map((token) => (
              <TokenRow key={token.id} {...token} />
            ))}
          </ul>
        </Card>
      )}
      <Pagination nextCursor={nextCursor} />
    </Section>
  );
}
