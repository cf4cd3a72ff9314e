import { Download, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { exportHarborTasks } from '@/lib/core/api/harbor';
import { operationUrl } from '@/lib/core/api/operation';
import type { Environment } from '@/lib/core/api/registry';
import { formatCount, formatPercent, plural } from '@/lib/core/format';
import { exportable } from '@/lib/core/harbor';
import { DEFAULT_LIMITS, type Harness } from '@/lib/core/manifest';
import { meaningOf, VerdictBadge } from '../audits/verdict';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy';
import { Link } from '../ui/link';
import { OriginBadge } from '../ui/origin-badge';
import { Fact, Facts } from '../ui/stat';
import { Time } from '../ui/time';
import { harnessLabel, shortDigest } from './labels';
import { environmentHref, type Place } from './links';
import { Tag } from './tags';

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="space-y-2.5 py-5 first:pt-0">
      <h2 className="font-semibold">{title}</h2>
      {children}
    </section>
  );
}

function Limits({ harness: { limits, tools } }: { harness: Harness }): ReactNode {
  const seconds = (value: number): string => `${formatCount(value)} s`;
  return (
    <>
      {tools.length > 0 && <Fact label="Turns">{formatCount(limits.turns ?? DEFAULT_LIMITS.turns)}</Fact>}
      {tools.length > 0 && (
        <Fact label="Time per command">{seconds(limits.commandSeconds ?? DEFAULT_LIMITS.commandSeconds)}</Fact>
      )}
      <Fact label="Agent's time">
        {limits.seconds
          ? seconds(limits.seconds)
          : tools.some((part) => 'perTask' in part && part.perTask)
            ? 'Set by each task'
            : 'No limit'}
      </Fact>
      <Fact label="Output tokens">{limits.tokens ? formatCount(limits.tokens) : 'No limit'}</Fact>
    </>
  );
}

export function Sidebar({ place, environment }: { place: Place; environment: Environment }): ReactNode {
  const { owner, name, best, splits, digest, license, tags, visibility } = environment;
  return (
    <div className="min-w-0 divide-y">
      {best && (
        <Group title="Best score">
          <Link href={environmentHref(place, 'leaderboard')} className="group flex items-baseline gap-2">
            <span className="text-2xl font-semibold tracking-tight">{formatPercent(best.passRate)}</span>
            <bdi className="text-muted truncate group-hover:underline">{best.model}</bdi>
          </Link>
          <OriginBadge origin={best.origin} /> {best.substituted && <Badge>Image substituted</Badge>}
        </Group>
      )}
      {environment.audit && (
        <Group title="Audit">
          <VerdictBadge place={place} audit={environment.audit} />
          <p className="text-muted text-xs">{meaningOf(environment.audit)}</p>
        </Group>
      )}
      {splits.length > 0 && (
        <Group title="Splits">
          <ul className="space-y-2">
            {splits.map((split) => (
              <li key={split.name} className="flex items-center gap-2">
                <Link
                  href={environmentHref(place, 'tasks', { split: split.name })}
                  className="text-accent truncate hover:underline"
                >
                  {split.name}
                </Link>
                {split.hidden && (
                  <Badge>
                    <EyeOff /> Hidden
                  </Badge>
                )}
                <span className="ml-auto shrink-0 tabular-nums">{plural(split.tasks, 'task')}</span>
              </li>
            ))}
          </ul>
          {typeof exportable(environment.manifest) !== 'string' && (
            <Button asChild>
              <a href={operationUrl(exportHarborTasks, { owner, name }, { version: environment.version })}>
                <Download /> Harbor tasks
              </a>
            </Button>
          )}
        </Group>
      )}
      {!environment.resultsOnly && (
        <Group title="Harness and limits">
          <Facts>
            <Fact label="Harness">{harnessLabel(environment)}</Fact>
            <Limits harness={environment.manifest.harness} />
            <Fact label="Sandbox">{environment.needsSandbox ? 'Required' : 'Not needed'}</Fact>
          </Facts>
        </Group>
      )}
      <Group title="About">
        <Facts>
          <Fact label="Published">
            <Time value={environment.publishedAt} />
          </Fact>
          <Fact label="Digest">
            <span className="-my-1 -mr-1.5 flex items-center gap-0.5">
              <code className="text-xs">{shortDigest(digest)}</code>
              <CopyButton text={digest} label="Copy digest" />
            </span>
          </Fact>
          <Fact label="License">{license ? <bdi>{license}</bdi> : 'Not stated'}</Fact>
          <Fact label="Pulls">{formatCount(environment.pulls)}</Fact>
          <Fact label="Runs">{formatCount(environment.runs)}</Fact>
          {!environment.resultsOnly && (
            <Fact label="Forks">
              <Link href={environmentHref(place, 'forks')} className="text-accent hover:underline">
                {plural(environment.forks, 'fork')}
              </Link>
            </Fact>
          )}
          <Fact label="Visibility">{visibility === 'public' ? 'Public' : 'Private'}</Fact>
        </Facts>
        {tags.length > 0 && (
          <div className="flex flex-wrap gap-1 pt-1">
            {tags.map((tag) => (
              <Tag key={tag} tag={tag} />
            ))}
          </div>
        )}
      </Group>
    </div>
  );
}
