import { Flag, Lock, ScanSearch } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { environmentHref } from '@/components/environment/links';
import { StartScan } from '@/components/flags/scan-actions';
import { AnswerList, ScanCard } from '@/components/flags/scan-card';
import { KeepFresh } from '@/components/keep-fresh';
import { runCrumbs } from '@/components/runs/crumbs';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { answerFilterSchema } from '@/lib/core/api/flags';
import { parseRef } from '@/lib/core/names';
import { isUnderWay } from '@/lib/core/under-way';
import { orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { listScanAnswers, listScans, reviewRights } from '@/lib/services/flags/scans';
import { getRun } from '@/lib/services/runs/read';
import { writableOwners } from '@/lib/services/teams/owners';

export const metadata: Metadata = { title: 'Scans' };

const ANSWERS = [
  { value: '', label: 'Every answer' },
  { value: 'yes', label: 'Yes' },
  { value: 'no', label: 'No' },
  { value: 'unreadable', label: 'Unreadable' },
];

export default async function ScansPage(props: {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const [{ id }, query, caller] = await Promise.all([props.params, readQuery(props.searchParams), currentCaller()]);
  const run = await orNotFound(getRun(caller, id));
  const rights = await reviewRights(caller, id);
  if (!rights.scans) {
    return (
      <Page width="medium">
        <PageHeader title="Scans" breadcrumbs={runCrumbs(run)} />
        <EmptyState icon={<Lock />} title="Scans are not open to you">
          They are for the environment&apos;s maintainers, and for the run&apos;s owner unless its split is hidden.
        </EmptyState>
      </Page>
    );
  }
  const [{ scans }, owners] = await Promise.all([listScans(caller, id), writableOwners(caller)]);
  const opened = scans.find((scan) => scan.id === query.scan);
  const page = opened && (await listScanAnswers(caller, opened.id, answerFilterSchema.safeParse(query).data));
  const { owner, name } = parseRef(run.environment);
  return (
    <Page width="medium">
      {scans.some(isUnderWay) && <KeepFresh />}
      <PageHeader
        title="Scans"
        breadcrumbs={runCrumbs(run)}
        description="A scan goes through the run's scored rollouts and flags some for review. It changes no reward."
        actions={
          rights.reviews && (
            <Button asChild>
              <Link href={environmentHref({ owner, name }, 'review', { run: run.id })}>
                <Flag /> Review flags
              </Link>
            </Button>
          )
        }
      />
      <StartScan runId={run.id} runOwner={run.owner} owners={owners.map((each) => each.name)} />
      {scans.map((scan) => (
        <ScanCard key={scan.id} scan={scan}>
          {scan === opened && page && (
            <>
              <FilterSelect name="answer" label="Answer" options={ANSWERS} className="w-44" />
              <AnswerList answers={page.answers} />
              <Pagination nextCursor={page.nextCursor} />
            </>
          )}
        </ScanCard>
      ))}
      {scans.length === 0 && (
        <EmptyState icon={<ScanSearch />} title="This run has not been scanned">
          Apply the rules to an imported or an older run; new rollouts meet them as they are scored. A model can look
          for what rules cannot see.
        </EmptyState>
      )}
    </Page>
  );
}
