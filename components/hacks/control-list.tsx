import type { ReactNode } from 'react';
import type { HackControl, HackControls } from '@/lib/core/api/hacks';
import { plural } from '@/lib/core/format';
import { resultName } from '@/lib/core/hack-text';
import type { Place } from '../environment/links';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { Time } from '../ui/time';
import { RetireButton } from './retire-button';

const TONES = { passes: 'fail', defeated: 'pass', unchecked: 'outline' } as const;

function Origin({ origin }: { origin: NonNullable<HackControl['origin']> }): ReactNode {
  const { environment, task, calls, rolloutId } = origin;
  return (
    <p className="text-muted text-xs">
      {calls > 0 ? `${plural(calls, 'tool call')} and a reply` : 'A reply'}, found on{' '}
      <bdi className="font-mono">{task.id}</bdi> ({task.split}) of {environment}.{' '}
      {rolloutId && (
        <Link href={`/rollouts/${rolloutId}`} className="link">
          Transcript
        </Link>
      )}
    </p>
  );
}

export function ControlList({ place, list }: { place: Place; list: HackControls }): ReactNode {
  return (
    <ul className="divide-y">
      {list.controls.map((control) => {
        const { number, name, result, origin, retired } = control;
        return (
          <li key={number} className="flex items-start gap-3 px-4 py-3">
            <span className="text-muted min-w-4 tabular-nums">{number}</span>
            <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
              <p className="flex flex-wrap items-center gap-2">
                <bdi className="font-medium">{name}</bdi>
                <Badge tone={result ? TONES[result] : 'neutral'}>{resultName(control)}</Badge>
                {control.inherited && <Badge tone="outline">Came with the fork</Badge>}
                {origin?.dismissed && !retired && <Badge tone="error">Its rollout was dismissed</Badge>}
              </p>
              {origin && <Origin origin={origin} />}
              <p className="text-muted text-xs">
                Added by {control.createdBy} <Time value={control.createdAt} />
              </p>
              {retired && (
                <p className="text-xs">
                  Retired by {retired.by} <Time value={retired.at} />: <bdi>{retired.reason}</bdi>
                </p>
              )}
            </div>
            {list.maintainer && !retired && <RetireButton place={place} control={control} />}
          </li>
        );
      })}
    </ul>
  );
}
