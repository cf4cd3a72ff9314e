import type { ReactNode } from 'react';
import type { ImageStatus } from '@/lib/core/api/images';
import { BUILD_LABELS, declarationLines, describeBuild, imagePath } from '@/lib/core/image-text';
import { parseRef } from '@/lib/core/names';
import { Badge, type BadgeTone } from '../ui/badge';
import { Link } from '../ui/link';

const TONES: Record<ImageStatus['status'], BadgeTone> = {
  unbuilt: 'neutral',
  queued: 'neutral',
  building: 'accent',
  ready: 'pass',
  failed: 'fail',
};

export function BuildBadge({ status }: Pick<ImageStatus, 'status'>): ReactNode {
  return <Badge tone={TONES[status]}>{BUILD_LABELS[status]}</Badge>;
}

export function Declaration({ declaration }: Pick<ImageStatus, 'declaration'>): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1">
      {declarationLines(declaration).map(([label, items]) => (
        <div key={label} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="user-text font-mono text-xs">{items.join(', ')}</dd>
        </div>
      ))}
    </dl>
  );
}

/** For an environment's overview. */
export function ImageSummary({ image }: { image: ImageStatus }): ReactNode {
  const { owner, name, version = '' } = parseRef(image.ref);
  return (
    <div className="space-y-2">
      {image.task && (
        <p className="text-muted">
          Each task has its own, built when it is first needed. That of <bdi>{image.task}</bdi>:
        </p>
      )}
      <p>
        <BuildBadge status={image.status} /> <span className="text-muted">{describeBuild(image)}</span>{' '}
        <Link href={imagePath({ owner, name, version }, image.task)} className="link whitespace-nowrap">
          Build log
        </Link>
      </p>
      <Declaration declaration={image.declaration} />
    </div>
  );
}
