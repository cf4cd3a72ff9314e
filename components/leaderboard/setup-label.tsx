import type { ReactNode } from 'react';
import type { BoardSetup } from '@/lib/core/api/leaderboards';
import { provenance } from '@/lib/core/board-text';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { OriginBadge } from '../ui/origin-badge';
import { modelHref } from './links';

type Described = Omit<BoardSetup, 'setupHash'>;

export function SetupOrigin({ setup }: { setup: Described }): ReactNode {
  return (
    <div className="text-muted flex flex-wrap items-center gap-x-2 gap-y-0.5 text-xs">
      <OriginBadge origin={setup.origin} />
      <bdi className="wrap-anywhere">{provenance(setup)}</bdi>
    </div>
  );
}

export function SetupTags({ tags }: { tags: string[] }): ReactNode {
  return tags.map((tag) => (
    <Badge key={tag} className="h-auto min-h-5 shrink font-normal wrap-anywhere whitespace-normal">
      {tag}
    </Badge>
  ));
}

/** A setup's name, what tells it from its namesakes, and where it ran. A baseline has no model page to lead to. */
export function SetupLabel({ setup }: { setup: Described }): ReactNode {
  return (
    <div className="min-w-36 space-y-1">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        {setup.origin === 'baseline' ? (
          <span className="text-muted italic">{setup.model}</span>
        ) : (
          <Link href={modelHref(setup.model)} className="font-medium wrap-anywhere hover:underline">
            <bdi>{setup.model}</bdi>
          </Link>
        )}
        <SetupTags tags={setup.differences} />
      </div>
      <SetupOrigin setup={setup} />
    </div>
  );
}
