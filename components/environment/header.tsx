// A layout is not told the query, so the version that `?version=` names is picked out here, in the browser.
'use client';

import {
  Activity,
  BookOpen,
  Check,
  ChevronDown,
  Dumbbell,
  FileCode,
  Gamepad2,
  GitFork,
  MessagesSquare,
  Plus,
  Settings,
  ShieldCheck,
  Flag,
  History,
  ListChecks,
  Play,
  Trophy,
  Upload,
} from 'lucide-react';
import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import type { AuditSummary, Environment, VersionSummary } from '@/lib/core/api/registry';
import { formatRef, parseRef } from '@/lib/core/names';
import { ownerPath } from '@/lib/core/owner-path';
import { VerdictBadge } from '../audits/verdict';
import { ForkButton } from '../community/fork-button';
import { StarButton } from '../community/star-button';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { DropdownItem, DropdownMenu, DropdownSeparator } from '../ui/dropdown-menu';
import { Link } from '../ui/link';
import { LinkTabs } from '../ui/nav';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page';
import { PrivateBadge } from '../ui/private-badge';
import { hrefWith } from '../ui/query';
import { Tooltip } from '../ui/tooltip';
import { editorHref, environmentHref, type Place } from './links';

type Version = Pick<VersionSummary, 'version' | 'digest' | 'taskCount' | 'latest' | 'yanked' | 'yankReason'> & {
  description: string;
  audit: AuditSummary | undefined;
};

interface HeaderProps {
  /** At the version that a URL without `?version=` shows. */
  environment: Pick<
    Environment,
    | 'owner'
    | 'name'
    | 'version'
    | 'visibility'
    | 'resultsOnly'
    | 'maintainer'
    | 'stars'
    | 'starred'
    | 'forks'
    | 'forkedFrom'
    | 'takedown'
  >;
  versions: Version[];
  openThreads: number;
  /** Whom the reader can fork to. Empty for a visitor. */
  owners: string[];
}

const VERSIONS_IN_MENU = 12;

function isNamed({ version, digest, latest }: Version, wanted: string): boolean {
  if (wanted === 'latest') return latest;
  const digits = wanted.toLowerCase().replace('sha256:', '');
  return version === wanted.replace(/^v/, '') || (digits.length >= 12 && digest.startsWith(`sha256:${digits}`));
}

function VersionMenu({ place, versions, shown }: { place: Place; versions: Version[]; shown?: Version }): ReactNode {
  // A task or a file may be missing from another version, so only the tab is kept.
  const tab = usePathname().split('/')[3];
  return (
    <DropdownMenu
      trigger={
        <Button>
          <span className="text-muted font-normal">Version</span>
          <span className="max-w-32 truncate">{shown?.version ?? place.version}</span>
          <ChevronDown className="text-muted -mr-1" />
        </Button>
      }
    >
      {versions.slice(0, VERSIONS_IN_MENU).map((one) => (
        <DropdownItem key={one.version} asChild>
          <Link href={environmentHref({ ...place, version: one.latest ? undefined : one.version }, tab)}>
            <Check className={one === shown ? undefined : 'invisible'} />
            <span className="mr-auto truncate">{one.version}</span>
            {one.latest && <Badge tone="accent">Latest</Badge>}
            {one.yanked && <Badge tone="error">Yanked</Badge>}
          </Link>
        </DropdownItem>
      ))}
      <DropdownSeparator />
      <DropdownItem asChild>
        <Link href={environmentHref(place, 'versions')}>
          <History /> All versions
        </Link>
      </DropdownItem>
    </DropdownMenu>
  );
}

function VersionNotice({ place, shown, latest }: { place: Place; shown: Version; latest?: Version }): ReactNode {
  if (shown.latest) return null;
  const toLatest = latest && (
    <Link href={environmentHref({ ...place, version: undefined })} className="link">
      Go to the latest version
    </Link>
  );
  if (!shown.yanked) return <Notice action={toLatest}>You are viewing version {shown.version}.</Notice>;
  return (
    <Notice tone="warning" title={`Version ${shown.version} is yanked`} action={toLatest}>
      <p className="user-text">{shown.yankReason ?? 'Its maintainer advises against using it.'}</p>
    </Notice>
  );
}

function Origin({ origin }: { origin: string }): ReactNode {
  return (
    <p className="flex items-center gap-1 text-xs">
      <GitFork className="size-3" />
      <span className="min-w-0">
        Forked from{' '}
        <Link href={environmentHref(parseRef(origin))} className="link">
          {origin}
        </Link>
      </span>
    </p>
  );
}

/** For the pages that have no tab of their own. */
const PARENT_TABS = new Map([
  ['hacks', 'audit'],
  ['grow', 'train'],
]);

export function EnvironmentHeader({ environment, versions, openThreads, owners }: HeaderProps): ReactNode {
  const { owner, name, visibility, resultsOnly, maintainer, stars, starred, forks, forkedFrom, takedown } = environment;
  const place = { owner, name, version: useSearchParams().get('version') || undefined };
  const shown = versions.find((version) => isNamed(version, place.version ?? environment.version));
  const parentTab = PARENT_TABS.get(usePathname().split('/')[3] ?? '');
  const tabs = [
    { tab: '', label: 'Overview', icon: <BookOpen /> },
    { tab: 'leaderboard', label: 'Leaderboard', icon: <Trophy /> },
    { tab: 'tasks', label: 'Tasks', icon: <ListChecks />, count: shown?.taskCount },
    { tab: 'runs', label: 'Runs', icon: <Activity /> },
    ...(resultsOnly
      ? []
      : [
          { tab: 'audit', label: 'Audit', icon: <ShieldCheck /> },
          { tab: 'play', label: 'Play', icon: <Gamepad2 /> },
          { tab: 'train', label: 'Train', icon: <Dumbbell /> },
          { tab: 'files', label: 'Files', icon: <FileCode /> },
        ]),
    { tab: 'versions', label: 'Versions', icon: <History />, count: versions.length },
    { tab: 'discussions', label: 'Discussions', icon: <MessagesSquare />, count: openThreads || undefined },
    ...(maintainer
      ? [
          { tab: 'review', label: 'Review', icon: <Flag /> },
          { tab: 'settings', label: 'Settings', icon: <Settings /> },
        ]
      : []),
  ];
  const usable = shown && !resultsOnly && !takedown ? { owner, name, version: shown.version } : undefined;
  return (
    <div className="space-y-4">
      <PageHeader
        title={
          <>
            <Link href={ownerPath(owner)} className="text-muted hover:text-fg font-normal">
              {owner}
            </Link>
            <span className="text-muted mx-0.5 font-normal">/</span>
            {name}
          </>
        }
        badges={
          <>
            <VerdictBadge place={place} audit={shown?.audit} />
            {visibility === 'private' && (
              <Tooltip content="Only its owner, or the members of its team, and this hub's admins see it and its runs.">
                <PrivateBadge />
              </Tooltip>
            )}
          </>
        }
        description={
          <div className="space-y-1">
            {forkedFrom && <Origin origin={forkedFrom} />}
            {shown?.description && <p className="user-text whitespace-normal!">{shown.description}</p>}
          </div>
        }
        actions={
          <>
            <StarButton owner={owner} name={name} stars={stars} starred={starred} signedIn={owners.length > 0} />
            {usable && <ForkButton origin={{ ...usable, visibility }} owners={owners} forks={forks} />}
            <VersionMenu place={place} versions={versions} shown={shown} />
            {usable && maintainer && (
              <Button asChild>
                <Link href={editorHref(formatRef(usable))}>
                  <Plus /> New version
                </Link>
              </Button>
            )}
            {resultsOnly && (
              <Button asChild variant="primary">
                <Link href={hrefWith('/import', { env: formatRef({ owner, name }) })}>
                  <Upload className="size-3.5" /> Import results
                </Link>
              </Button>
            )}
            {usable && !shown?.yanked && (
              <Button asChild variant="primary">
                <Link href={hrefWith('/runs/new', { env: formatRef(usable) })}>
                  <Play className="size-3.5" /> Run
                </Link>
              </Button>
            )}
          </>
        }
      />
      <LinkTabs
        label="Environment"
        items={tabs.map(({ tab, ...item }) => ({
          ...item,
          href: environmentHref(place, tab),
          ...(parentTab && { current: tab === parentTab }),
        }))}
      />
      {takedown && (
        <Notice tone="fail" title="An admin has taken this environment down">
          <p className="user-text">{takedown.reason}</p>
          <p className="text-muted">
            Only its owners and admins see it. Until an admin restores it, it cannot be run, forked or published to.
          </p>
        </Notice>
      )}
      {resultsOnly && (
        <Notice title="Results only">
          It holds results that were made elsewhere and uploaded. There is nothing here to run or pull.
        </Notice>
      )}
      {shown && <VersionNotice place={place} shown={shown} latest={versions.find(({ latest }) => latest)} />}
    </div>
  );
}
