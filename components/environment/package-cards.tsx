import type { ReactNode } from 'react';
import type { ImageStatus } from '@/lib/core/api/images';
import { describePart } from '@/lib/core/harness-text';
import { imagePath } from '@/lib/core/image-text';
import type { Manifest } from '@/lib/core/manifest';
import { parseRef } from '@/lib/core/names';
import { ownsLoop, type PackageSpec } from '@/lib/core/package';
import { describePackage, describeWeight } from '@/lib/core/package-text';
import { excerpt } from '@/lib/core/text';
import { BuildButton } from '../images/build-button';
import { BuildBadge } from '../images/status';
import { KeepFresh } from '../keep-fresh';
import { Button } from '../ui/button';
import { Card, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Row } from './harness-card';

const DESCRIPTION_CHARACTERS = 300;

function placeOf({ ref }: ImageStatus): { owner: string; name: string; version: string } {
  const { owner, name, version = '' } = parseRef(ref);
  return { owner, name, version };
}

/** In place of whatever needs the tasks of a package that has none yet. */
export function PreparingNotice({ image }: { image: ImageStatus | null }): ReactNode {
  if (!image) return null;
  const { status, error, maintainer } = image;
  const stopped = status === 'failed' || status === 'unbuilt';
  const action = (
    <>
      <Button asChild size="sm">
        <Link href={imagePath(placeOf(image))}>Open the log</Link>
      </Button>
      {stopped && maintainer && <BuildButton {...placeOf(image)} task={null} status={status} />}
    </>
  );
  if (stopped) {
    return (
      <Notice tone="fail" title="The package could not be prepared" action={action}>
        <span className="user-text">{error ?? 'Its preparation has not been started.'}</span>
      </Notice>
    );
  }
  return (
    <Notice title="The package is being prepared" action={action}>
      <KeepFresh />A worker installs it and loads it. It can be run as soon as that is done.
    </Notice>
  );
}

function Described({ text }: { text: string }): ReactNode {
  const [first = ''] = text.split(/\n\s*\n/);
  return first && <p className="user-text text-muted">{excerpt(first.replace(/\s+/g, ' '), DESCRIPTION_CHARACTERS)}</p>;
}

interface PackageCardsProps {
  manifest: Manifest;
  spec: PackageSpec;
  image: ImageStatus | null;
}

/** The harness and the scoring of a package, as preparing it found them. */
export function PackageCards({ manifest, spec, image }: PackageCardsProps): ReactNode {
  const { harness, scoring, secrets = [] } = manifest;
  const { prepared, args } = spec;
  if (!prepared) return <PreparingNotice image={image} />;
  const { tools, rewards, judges, capped } = prepared;
  return (
    <>
      <Card>
        <CardHeader
          title="Package"
          description={`It runs ${ownsLoop(manifest) ? 'its own loop,' : 'its server'} in a sandbox with no network.`}
        />
        <dl className="divide-y">
          <Row label="Runs">
            <p className="user-text">{describePackage(spec)}</p>
            {args && <p className="user-text font-mono text-xs">{JSON.stringify(args)}</p>}
          </Row>
          {harness.tools.length > 0 && (
            <Row label="Harness">
              {harness.tools.map((part, index) => (
                <p key={index} className="user-text">
                  {describePart(part)}
                </p>
              ))}
            </Row>
          )}
          <Row label="Tools">
            {tools.length === 0 && <p>None.</p>}
            {tools.map(({ name, description }) => (
              <div key={name}>
                <bdi className="font-mono text-xs font-medium">{name}</bdi>
                <Described text={description} />
              </div>
            ))}
          </Row>
          {judges.length > 0 && (
            <Row label="Judges">
              <p className="user-text">{judges.join(', ')}. A run says where to call each.</p>
            </Row>
          )}
          {capped.length > 0 && (
            <Row label="Tasks">
              <p>The package has more tasks than this version lists, in: {capped.join(', ')}.</p>
            </Row>
          )}
          {secrets.length > 0 && (
            <Row label="Secrets">
              <span className="font-mono text-xs">{secrets.join(', ')}</span>
            </Row>
          )}
          {image && (
            <Row label="Preparation">
              <BuildBadge status={image.status} />{' '}
              <Link href={imagePath(placeOf(image))} className="link">
                Log
              </Link>
            </Row>
          )}
        </dl>
      </Card>
      {ownsLoop(manifest) && (
        <Card>
          <CardHeader
            title="How it is scored"
            description={`The reward is the sum of the weighted functions. A rollout passes with ${scoring.pass} or more.`}
          />
          <ul className="divide-y">
            {rewards.length === 0 && (
              <li className="text-muted px-4 py-3">The package names its rewards only as it runs.</li>
            )}
            {rewards.map((reward, index) => (
              <li key={index} className="space-y-1 px-4 py-3">
                <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
                  <bdi className="min-w-0 font-medium wrap-anywhere">{reward.name}</bdi>
                  <span className="text-muted ml-auto text-xs">{describeWeight(reward)}</span>
                </div>
                <Described text={reward.description} />
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
