import { Library, Lock } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { NewCollection } from '@/components/leaderboard/collection-dialogs';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import type { Collection } from '@/lib/core/api/collections';
import { plural } from '@/lib/core/format';
import { orFirstPage, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { readCollections } from '@/lib/services/collections/collections';

export const metadata: Metadata = { title: 'Collections' };

export default async function CollectionsPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await currentCaller();
  const { owner, cursor } = await readQuery(searchParams);
  const { collections, nextCursor } = await orFirstPage(
    readCollections(caller, { owner, cursor, limit: 50 }),
    hrefWith('/collections', { owner }),
  );
  const create =
    caller.kind === 'user' ? (
      <NewCollection />
    ) : (
      <Button asChild>
        <Link href={hrefWith('/signin', { next: '/collections' })}>Sign in to make one</Link>
      </Button>
    );
  return (
    <Page>
      <PageHeader
        title={owner ? `Collections of ${owner}` : 'Collections'}
        description="Named sets of environments, each with one board over them."
        actions={collections.length > 0 && create}
      />
      {collections.length > 0 ? (
        <Card>
          <ul className="divide-y">
            {collections.map((collection) => (
              <CollectionItem key={`${collection.owner}/${collection.name}`} collection={collection} />
            ))}
          </ul>
        </Card>
      ) : (
        <EmptyState icon={<Library />} title="No collections yet" action={create}>
          Gather the environments that you care about, and see each model across all of them.
        </EmptyState>
      )}
      <Pagination nextCursor={nextCursor} />
    </Page>
  );
}

function CollectionItem({ collection }: { collection: Collection }): ReactNode {
  const { owner, name, description, visibility, environments, withheld } = collection;
  return (
    <li className="hover:bg-subtle/60 relative space-y-0.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2">
        <Link href={`/collections/${owner}/${name}`} className="font-medium wrap-anywhere after:absolute after:inset-0">
          <span className="text-muted font-normal">{owner}/</span>
          {name}
        </Link>
        {visibility === 'private' && (
          <Badge tone="outline">
            <Lock /> Private
          </Badge>
        )}
      </div>
      {description && <p className="user-text line-clamp-2">{description}</p>}
      <p className="text-muted truncate text-xs">
        {[plural(environments.length + withheld, 'environment'), ...environments].join(' · ')}
      </p>
    </li>
  );
}
