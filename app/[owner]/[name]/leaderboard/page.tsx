import { Play, Trophy } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { PreparingNotice } from '@/components/environment/package-cards';
import { elsewhere } from '@/components/leaderboard/elsewhere';
import { awaitsPreparing } from '@/lib/core/package';
import { AuditNotice } from '@/components/audits/verdict';
import { ExportMenu } from '@/components/export/export-menu';
import { BadgeDialog } from '@/components/leaderboard/badge-dialog';
import { MatchTable } from '@/components/leaderboard/match-table';
import { RankedEntries } from '@/components/leaderboard/ranked-entries';
import { UnrankedTable } from '@/components/leaderboard/unranked-table';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { pack } from '@/components/ui/packed';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import { compareHref } from '@/components/versions/links';
import { RANK_RULE, type Leaderboard } from '@/lib/core/api/leaderboards';
import { badgeLinks } from '@/lib/core/board-text';
import { plural } from '@/lib/core/format';
import { seatsOf } from '@/lib/core/parts/seats';
import { hubUrl, orFirstPage, orNotFound } from '@/lib/http/page';
import { imageSummary } from '@/lib/services/images/status';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { readMatches } from '@/lib/services/leaderboards/matches';
import { leftBehind, type LeftBehind } from '@/lib/services/versions/overview';
import { loadTab, type TabProps } from '../load';

const UNRANKED_PAGE = 25;

export const metadata: Metadata = { title: 'Leaderboard' };

export default async function LeaderboardPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  if (awaitsPreparing(environment.manifest)) return <PreparingNotice image={await imageSummary(caller, ref)} />;
  const { split, cursor } = query;
  const path = `/${ref.owner}/${ref.name}/leaderboard`;
  const { version } = place;
  const board = await orFirstPage(
    orNotFound(readLeaderboard(caller, ref, { split, cursor, limit: UNRANKED_PAGE })),
    hrefWith(path, { version, split }),
  );
  const { entries, uploads, baselines, unranked } = board;
  const behind = await leftBehind(caller, ref, board.split);
  const splitTabs = board.splits.map((label) => ({
    label,
    href: hrefWith(path, { version, split: label }),
    current: label === board.split,
  }));

  return (
    <div className="space-y-8">
      <Section
        title="Leaderboard"
        description={`Version ${ref.version}, split ${board.split}: ${plural(board.tasks, 'task')}.`}
        actions={
          <>
            {splitTabs.length > 1 && <SegmentedLinks label="Split" items={splitTabs} />}
            <ExportMenu of="leaderboard" owner={ref.owner} name={ref.name} filter={{ version, split }} />
            {board.visibility === 'public' && <BadgeDialog {...badgeLinks(await hubUrl(), place, { split })} />}
          </>
        }
      >
        <AuditNotice place={place} audit={environment.audit} />
        {behind && <EarlierRuns {...behind} />}
        {board.ownPrivateRuns > 0 && (
          <Notice>
            This board leaves out {plural(board.ownPrivateRuns, 'private run')} of yours. Only public runs count.
          </Notice>
        )}
        {entries.length + uploads.length === 0 && <NothingRanked board={board} />}
        {entries.length + baselines.length > 0 && (
          <RankedEntries
            label="Leaderboard"
            rows={pack({ entries, baselines })}
            note={entries.length > 0 && <RankRule board={board} />}
          />
        )}
        {uploads.length > 0 && entries.length + baselines.length === 0 && (
          <>
            {!board.resultsOnly && <Notice>{elsewhere(board.uploads).meaning}</Notice>}
            <Uploads board={board} />
          </>
        )}
      </Section>

      {seatsOf(environment.manifest.harness.tools) && (
        <MatchTable results={await readMatches(caller, ref, board.split)} />
      )}

      {uploads.length > 0 && entries.length + baselines.length > 0 && (
        <Section title={elsewhere(board.uploads).title} description={elsewhere(board.uploads).meaning}>
          <Uploads board={board} />
        </Section>
      )}

      {board.unrankedCount > 0 && (
        <Section
          id="unranked"
          title="Unranked runs"
          description="Only complete runs of the whole split, with the version's own limits and judge, rank. Bounds count every missing trial as failed, then as passed."
        >
          <UnrankedTable runs={unranked} />
          <Pagination
            nextCursor={board.nextCursor}
            summary={board.unrankedCount > UNRANKED_PAGE && plural(board.unrankedCount, 'run')}
          />
        </Section>
      )}
    </div>
  );
}

function EarlierRuns({ from, to, runs, scoringChanged }: LeftBehind): ReactNode {
  const action = (
    <Button asChild size="sm">
      <Link href={compareHref(from, to)}>Compare the versions</Link>
    </Button>
  );
  return (
    <Notice action={action}>
      This board lacks {plural(runs, 'run')} of {from}. Results of unchanged tasks can be{' '}
      {scoringChanged ? 'regraded' : 'carried over'} without calling the models again.
    </Notice>
  );
}

function Uploads({ board }: { board: Leaderboard }): ReactNode {
  const note = board.entries.length === 0 && <RankRule board={board} />;
  return <RankedEntries label={elsewhere(board.uploads).title} rows={pack({ entries: board.uploads })} note={note} />;
}

function RankRule({ board }: { board: Leaderboard }): ReactNode {
  return (
    <p className="text-muted max-w-4xl text-xs">
      {RANK_RULE} {board.visibility === 'private' && 'While the environment is private, private runs count too. '}
      <Link href="/docs/statistics" className="link">
        How the figures are made
      </Link>
    </p>
  );
}

function NothingRanked({ board }: { board: Leaderboard }): ReactNode {
  if (board.resultsOnly) {
    return (
      <EmptyState icon={<Trophy />} title="No ranked results yet">
        This environment holds only uploaded results. Upload a public set that covers every task.
      </EmptyState>
    );
  }
  const href = hrefWith('/runs/new', { env: board.ref, split: board.splits.length > 1 ? board.split : null });
  return (
    <EmptyState
      icon={<Trophy />}
      title="No model has a rank yet"
      className={board.baselines.length + board.unrankedCount > 0 ? 'py-8' : undefined}
      action={
        <Button asChild variant="primary">
          <Link href={href}>
            <Play /> Run a model
          </Link>
        </Button>
      }
    >
      A {board.visibility === 'public' && 'public '}run of the whole split appears here once every rollout is scored.
    </EmptyState>
  );
}
