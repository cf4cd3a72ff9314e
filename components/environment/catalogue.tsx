// A client component, so that the page carries its rows' data, and not all of their markup a second time.
'use client';

import { Activity, Ban, Download, GitFork, ShieldAlert, Star } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EnvironmentSummary } from '@/lib/core/api/registry';
import { bandText } from '@/lib/core/band';
import { bandRange } from '@/lib/core/band-text';
import { formatCount, formatPercent, plural } from '@/lib/core/format';
import { VerdictBadge } from '../audits/verdict';
import { Badge } from '../ui/badge';
import { Card } from '../ui/card';
import { cn } from '../ui/cn';
import { Link } from '../ui/link';
import { useUnpacked, type Packed } from '../ui/packed';
import { PrivateBadge } from '../ui/private-badge';
import { IconShapes, RepeatedIcon } from '../ui/repeated-icon';
import { Time } from '../ui/time';
import { harnessLabel } from './labels';
import { environmentHref } from './links';
import { Tag } from './tags';

const COLUMNS = 'gap-x-6 px-4 lg:grid lg:grid-cols-[minmax(0,1fr)_9rem_4rem_9rem_6.5rem]';
const TAGS_SHOWN = 5;
const COUNT_ICONS = { 'star-icon': Star, 'pull-icon': Download, 'run-icon': Activity };

function Counts({ environment: { stars, pulls, runs } }: { environment: EnvironmentSummary }): ReactNode {
  const counts = [
    { count: stars, noun: 'star' },
    { count: pulls, noun: 'pull' },
    { count: runs, noun: 'run' },
  ];
  return counts
    .filter(({ count }) => count > 0)
    .map(({ count, noun }) => (
      <span key={noun} className="text-muted mr-2 flex items-center gap-1 text-xs tabular-nums">
        <RepeatedIcon id={`${noun}-icon`} className="size-3" />
        {plural(count, noun)}
      </span>
    ));
}

function Row({ environment }: { environment: EnvironmentSummary }): ReactNode {
  const { owner, name, version, description, tags, taskCount, best, inBand } = environment;
  return (
    <li className={cn(COLUMNS, 'hover:bg-subtle/60 relative flex flex-wrap items-baseline gap-y-2 py-3.5')}>
      <div className="w-full min-w-0">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <Link href={environmentHref({ owner, name })} className="min-w-0 wrap-anywhere after:absolute after:inset-0">
            <span className="text-muted">{`${owner}/`}</span>
            <span className="font-semibold">{name}</span>
          </Link>
          <span className="text-muted min-w-0 truncate font-mono text-xs">{version}</span>
          <VerdictBadge
            place={{ owner, name, version: environment.yanked ? version : undefined }}
            audit={environment.audit}
          />
          {environment.visibility === 'private' && <PrivateBadge />}
          {environment.takedown && (
            <Badge tone="fail">
              <ShieldAlert /> Taken down
            </Badge>
          )}
          {environment.yanked && (
            <Badge tone="error">
              <Ban /> Yanked
            </Badge>
          )}
        </div>
        {environment.forkedFrom && (
          <p className="text-muted mt-1 flex items-center gap-1 text-xs wrap-anywhere">
            <GitFork className="size-3" /> Forked from {environment.forkedFrom}
          </p>
        )}
        {description && <p className="user-text text-muted mt-1 line-clamp-2 whitespace-normal!">{description}</p>}
        {inBand && (
          <Link
            href={environmentHref({ owner, name }, 'tasks', {
              split: inBand.split,
              setup: inBand.setupHash,
              band: bandText(inBand.band),
            })}
            className="link relative mt-1 inline-block"
          >
            {formatCount(inBand.tasks)} of {plural(inBand.measured, 'measured task')} in the band{' '}
            {bandRange(inBand.band)}
          </Link>
        )}
        <div className="mt-2 flex flex-wrap items-center gap-1 empty:hidden">
          <Counts environment={environment} />
          {tags.slice(0, TAGS_SHOWN).map((tag) => (
            <Tag key={tag} tag={tag} />
          ))}
        </div>
      </div>
      <div className="text-muted lg:text-fg text-xs lg:text-sm">
        {harnessLabel(environment)}
        {!environment.resultsOnly && (
          <p className="text-muted mt-1 truncate text-xs max-lg:hidden">Scored by {environment.scorers.join(', ')}</p>
        )}
      </div>
      <div className="text-muted lg:text-fg text-xs tabular-nums lg:text-right lg:text-sm">
        {formatCount(taskCount)} <span className="lg:sr-only">{taskCount === 1 ? 'task' : 'tasks'}</span>
      </div>
      <div className={cn('min-w-0 text-xs lg:text-right lg:text-sm', !best && 'max-lg:hidden')}>
        {best ? (
          <Link href={environmentHref({ owner, name }, 'leaderboard')} className="group relative block">
            <span className="text-muted lg:sr-only">Best </span>
            <span className="font-semibold tabular-nums group-hover:underline">{formatPercent(best.passRate)}</span>
            <bdi className="text-muted mt-1 block truncate text-xs max-lg:hidden lg:text-right">{best.model}</bdi>
            {best.origin !== 'verified' && <span className="text-muted text-xs lg:block"> custom endpoint</span>}
            {best.substituted && <span className="text-muted text-xs lg:block"> image substituted</span>}
          </Link>
        ) : (
          <span className="text-muted text-xs">{environment.resultsOnly ? 'Uploads only' : '–'}</span>
        )}
      </div>
      <Time value={environment.updatedAt} className="text-muted text-right text-xs max-lg:hidden" />
    </li>
  );
}

export function Catalogue({ list }: { list: Packed<EnvironmentSummary[]> }): ReactNode {
  const environments = useUnpacked(list);
  return (
    <Card>
      <div aria-hidden className={cn(COLUMNS, 'bg-subtle text-muted hidden border-b py-2 text-xs font-medium')}>
        <span>Environment</span>
        <span>Harness</span>
        <span className="text-right">Tasks</span>
        <span className="text-right">Best score</span>
        <span className="text-right">Updated</span>
      </div>
      <IconShapes icons={COUNT_ICONS} />
      <ul aria-label="Environments" className="divide-y">
        {environments.map((environment) => (
          <Row key={environment.ref} environment={environment} />
        ))}
      </ul>
    </Card>
  );
}
