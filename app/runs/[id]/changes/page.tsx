import { Equal, EyeOff, GitCompare } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { KeepFresh } from '@/components/keep-fresh';
import { runCrumbs } from '@/components/runs/crumbs';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import { FlipTable } from '@/components/versions/flip-table';
import { compareHref } from '@/components/versions/links';
import { ScoreSplit } from '@/components/versions/score-split';
import { runChangesQuerySchema, type RunChanges } from '@/lib/core/api/versions';
import { formatCount, plural } from '@/lib/core/format';
import { rewardChangeText } from '@/lib/core/version-text';
import { orFirstPage, orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { getRunChanges } from '@/lib/services/versions/run-changes';

export const metadata: Metadata = { title: 'Why the score changed' };

const FLIPS_PER_PAGE = 50;

function Flips({ changes: { flips, before, after, paired, toPass, toFail } }: { changes: RunChanges }): ReactNode {
  if (flips.length > 0) return <FlipTable flips={flips} />;
  if (toPass + toFail > 0 && !(before.tasksVisible && after.tasksVisible)) {
    return (
      <EmptyState icon={<EyeOff />} title={`The split ${after.split} is hidden`} className="py-8">
        Only the environment&apos;s maintainers see which verdicts flipped.
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={<Equal />}
      title={toPass + toFail > 0 ? 'None flipped that way' : 'No verdict flipped'}
      className="py-8"
    >
      Both runs have a score for {plural(paired, 'rollout')}.
    </EmptyState>
  );
}

export default async function RunChangesPage(props: {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const [{ id }, query, caller] = await Promise.all([props.params, readQuery(props.searchParams), currentCaller()]);
  const path = `/runs/${encodeURIComponent(id)}/changes`;
  const only = runChangesQuerySchema.shape.only.safeParse(query.only).data;
  const changes = await orFirstPage(
    orNotFound(getRunChanges(caller, id, { only, cursor: query.cursor, limit: FLIPS_PER_PAGE })),
    path,
  );
  const { before, after, passRate, meanReward, paired, toPass, toFail } = changes;
  const filters = [
    { label: 'All', value: undefined },
    { label: 'Now pass', count: toPass, value: 'pass' },
    { label: 'Now fail', count: toFail, value: 'fail' },
  ].map(({ value, ...item }) => ({ ...item, href: hrefWith(path, { only: value }), current: value === only }));
  const reward = rewardChangeText(passRate, meanReward);

  return (
    <Page>
      <PageHeader
        breadcrumbs={runCrumbs(after)}
        title="Why the score changed"
        description={
          <>
            The same rollouts as in{' '}
            <Link href={`/runs/${before.id}`} className="link">
              the run on {before.environment}
            </Link>
            . The parts are in points, and add up to the whole change.{' '}
            <Link href="/docs/versions" className="link">
              How it is split
            </Link>
          </>
        }
        actions={
          <Button asChild>
            <Link href={compareHref(before.environment, after.environment)}>
              <GitCompare /> Compare the versions
            </Link>
          </Button>
        }
      />
      {after.status === 'running' && <KeepFresh />}
      {after.status !== 'completed' && (
        <Notice tone="warning">
          The run is {after.status}. Its unfinished rollouts count as tasks that left, or as errors.
        </Notice>
      )}
      {passRate && (
        <ScoreSplit
          change={passRate}
          flips={`${formatCount(toPass + toFail)} of ${plural(paired, 'verdict')} flipped`}
        />
      )}
      {reward && <p className="text-muted">{reward}</p>}
      <Section
        title="Flipped verdicts"
        description="A task opens its transcript under both verdicts, side by side."
        actions={toPass + toFail > 0 && <SegmentedLinks label="Direction" items={filters} />}
      >
        <Flips changes={changes} />
        <Pagination nextCursor={changes.nextCursor} />
      </Section>
    </Page>
  );
}
