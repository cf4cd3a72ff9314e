import type { ReactNode } from 'react';
import type { Collection } from '@/lib/core/api/collections';
import { plural } from '@/lib/core/format';
import { Card } from '../ui/card';
import { Link } from '../ui/link';
import { PrivateBadge } from '../ui/private-badge';

function CollectionItem({ collection }: { collection: Collection }): ReactNode {
  const { owner, name, description, visibility, environments, withheld } = collection;
  return (
    <li className="hover:bg-subtle/60 relative space-y-0.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2">
        <Link href={`/collections/${owner}/${name}`} className="font-medium wrap-anywhere after:absolute after:inset-0">
          <span className="text-muted font-normal">{owner}/</span>
          {name}
        </Link>
        {visibility === 'private' && <PrivateBadge />}
      </div>
      {description && <p className="user-text line-clamp-2">{description}</p>}
      <p className="text-muted truncate text-xs">
        {[plural(environments.length + withheld, 'environment'), ...environments].join(' · ')}
      </p>
    </li>
  );
}

export function CollectionList({ collections }: { collections: Collection[] }): ReactNode {
  return (
    <Card>
      <ul aria-label="Collections" className="divide-y">
        {collections.map((collection) => (
          <CollectionItem key={`${collection.owner}/${collection.name}`} collection={collection} />
        ))}
      </ul>
    </Card>
  );
}
