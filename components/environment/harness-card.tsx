import type { ReactNode } from 'react';
import type { ImageStatus } from '@/lib/core/api/images';
import { describePart } from '@/lib/core/harness-text';
import type { Manifest } from '@/lib/core/manifest';
import { namedPaths } from '@/lib/core/named-paths';
import { ImageSummary } from '../images/status';
import { Badge } from '../ui/badge';
import { Card, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { fileHref, type Place } from './links';

/** A link to each file or folder that the manifest names under `field`. A template leads to the folder of all tasks. */
export function NamedFiles({
  place,
  manifest,
  field,
}: {
  place: Place;
  manifest: Manifest;
  field: (string | number)[];
}): ReactNode {
  const named = namedPaths(manifest).filter((one) => field.every((step, index) => one.field[index] === step));
  return [...new Set(named.map(({ path }) => path))].map((path) => (
    <Link
      key={path}
      href={fileHref(place, path.replace(/\/?[^/]*\{.*/, ''))}
      className="link min-w-0 font-mono text-xs wrap-anywhere"
    >
      {path}
    </Link>
  ));
}

export function Row({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid items-baseline gap-x-4 gap-y-1 px-4 py-3 sm:grid-cols-[6.5rem_minmax(0,1fr)]">
      <dt className="text-muted text-xs font-medium">{label}</dt>
      <dd className="min-w-0 space-y-1 wrap-anywhere">{children}</dd>
    </div>
  );
}

interface HarnessCardProps {
  place: Place;
  manifest: Manifest;
  image: ImageStatus | null;
  needsSandbox: boolean;
}

/** Nothing for a single turn that needs no image or secret. */
export function HarnessCard({ place, manifest, image, needsSandbox }: HarnessCardProps): ReactNode {
  const { harness, secrets = [] } = manifest;
  if (harness.tools.length === 0 && !image && secrets.length === 0) return null;
  return (
    <Card>
      <CardHeader title="Harness" description="What the agent works with, and where it runs." />
      <dl className="divide-y">
        {harness.tools.map((part, index) => (
          <Row key={index} label={<Badge className="font-mono">{part.type}</Badge>}>
            <p className="user-text">{describePart(part)}</p>
            <div className="flex flex-wrap gap-x-3 empty:hidden">
              <NamedFiles place={place} manifest={manifest} field={['harness', 'tools', index]} />
            </div>
          </Row>
        ))}
        {(needsSandbox || image) && (
          <>
            <Row label="Image">{image ? <ImageSummary image={image} /> : <p>The hub&apos;s default sandbox.</p>}</Row>
            <Row label="Network">
              {harness.network
                ? "On, where the hub's operator allows it."
                : harness.tools.some((part) => 'perTask' in part && part.perTask)
                  ? "As each task asks, where the hub's operator allows it."
                  : 'Off.'}
            </Row>
          </>
        )}
        {secrets.length > 0 && (
          <Row label="Secrets">
            <span className="font-mono text-xs">{secrets.join(', ')}</span>
          </Row>
        )}
      </dl>
    </Card>
  );
}
