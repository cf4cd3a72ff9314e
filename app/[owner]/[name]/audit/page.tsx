import { ShieldCheck, ShieldQuestionMark } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { AuditAgain, CancelAudit } from '@/components/audits/actions';
import { Grid } from '@/components/audits/grid';
import { cellHref } from '@/components/audits/links';
import { Legend } from '@/components/audits/outcomes';
import { Checks, Findings } from '@/components/audits/report';
import { History, UnderWay, VerdictCard } from '@/components/audits/status';
import { TroubledTasks } from '@/components/audits/task-marks';
import { environmentHref, taskHref, type Place } from '@/components/environment/links';
import { KeepFresh } from '@/components/keep-fresh';
import { BadgeDialog } from '@/components/leaderboard/badge-dialog';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterSelect } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import * as api from '@/lib/core/api/audits';
import { operationUrl } from '@/lib/core/api/operation';
import type { TaskKey } from '@/lib/core/audit';
import { overturnedText } from '@/lib/core/audit-status';
import { plural } from '@/lib/core/format';
import { judgesOf } from '@/lib/core/scoring';
import { isUnderWay } from '@/lib/core/under-way';
import { hubUrl, orFirstPage, orNotFound } from '@/lib/http/page';
import { getAuditGrid } from '@/lib/services/audits/cells';
import { listQuarantine } from '@/lib/services/audits/quarantine';
import { getAudit } from '@/lib/services/audits/read';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Audit' };

const TASKS_PER_PAGE = 25;

function Notices({ place, audit, viewed }: { place: Place; audit: api.Audit; viewed: number }): ReactNode {
  const { history, standing, summary } = audit;
  const link = (number: number, text: string): ReactNode => (
    <Link href={environmentHref(place, 'audit', { number })} className="link">
      {text}
    </Link>
  );
  if (standing !== null && viewed !== standing) {
    return (
      <Notice action={link(standing, `Go to audit ${standing}`)}>
        You are viewing audit {viewed}. The version is {summary.verdict}, by audit {standing}.
      </Notice>
    );
  }
  const [newest] = history;
  const flawed = history.find(({ verdict }) => verdict === 'flawed');
  const later = history.find(({ number, verdict }) => number > viewed && verdict !== null);
  return (
    <>
      {newest?.status === 'failed' && (
        <Notice tone="warning" title={`Audit ${newest.number} failed, which says nothing of the environment`}>
          {newest.error}
        </Notice>
      )}
      {flawed && summary.overturned > 0 && (
        <Notice tone="warning" action={link(flawed.number, `See audit ${flawed.number}`)}>
          {overturnedText(summary.overturned)}
        </Notice>
      )}
      {later && (
        <Notice action={link(later.number, `See audit ${later.number}`)}>
          Audit {later.number} found no flaw, and does not clear this one. That takes the same check, passed on at least
          as many tasks. Nothing but a new version clears a flaky task.
        </Notice>
      )}
    </>
  );
}

export default async function AuditPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  if (environment.resultsOnly) {
    return (
      <EmptyState icon={<ShieldQuestionMark />} title="There is nothing to audit">
        This environment holds imported results and no scorer. Publish its tasks and scoring to have them audited.
      </EmptyState>
    );
  }
  if (query.number && !/^[1-9]\d{0,8}$/.test(query.number)) notFound();
  const asked = query.number ? Number(query.number) : undefined;
  const audit = await orNotFound(getAudit(caller, ref, asked));
  const open = audit.history.findLast(isUnderWay);
  const viewed = asked ?? audit.standing ?? open?.number ?? audit.history[0]?.number;
  const { hit, cursor } = query;
  const here = environmentHref(place, 'audit', { number: asked, hit });
  const [grid, quarantine, hub] = await Promise.all([
    viewed
      ? orFirstPage(getAuditGrid(caller, ref, { number: viewed, hit, cursor, limit: TASKS_PER_PAGE }), here)
      : null,
    listQuarantine(caller, ref, { limit: api.MAX_QUARANTINED_AT_ONCE }),
    hubUrl(),
  ]);
  const hasCells = (check: string): boolean => grid?.checks.includes(check) ?? false;
  const hrefOf = (check: string, task: TaskKey): string =>
    grid && hasCells(check) && !grid.withheld.includes(check)
      ? cellHref(place, grid.number, check, task)
      : taskHref(place, task);
  const badge = operationUrl(api.getAuditBadge, { owner: ref.owner, name: ref.name }, { version: place.version });
  const requested = audit.history.some((entry) => isUnderWay(entry) && entry.reason === 'request');
  const filters = [
    { value: '', label: 'All audited tasks' },
    { value: 'any', label: 'With a hit or an error' },
    ...audit.checks.flatMap(({ id, name, hits }) =>
      hits > 0 && hasCells(id) ? { value: id, label: `Hit by: ${name}` } : [],
    ),
  ];

  return (
    <div className="space-y-5">
      {open && <KeepFresh />}
      {viewed && <Notices place={place} audit={audit} viewed={viewed} />}
      <VerdictCard
        audit={audit}
        actions={
          <>
            <Button asChild>
              <Link href={environmentHref(place, 'hacks')}>
                <ShieldCheck /> Hack controls
              </Link>
            </Button>
            {environment.visibility === 'public' && !environment.takedown && (
              <BadgeDialog
                shows="The audit's verdict"
                image={badge}
                markdown={`[![Envhub audit](${hub}${badge})](${hub}${environmentHref(place, 'audit')})`}
              />
            )}
            {audit.maintainer && !environment.takedown && !requested && (
              <AuditAgain environment={audit.ref} judges={judgesOf(environment.manifest.scoring)} />
            )}
          </>
        }
      />
      {open && (
        <UnderWay
          entry={open}
          actions={
            <>
              {viewed !== open.number && (
                <Link href={environmentHref(place, 'audit', { number: open.number })} className="link">
                  Watch it
                </Link>
              )}
              {audit.maintainer && requested && <CancelAudit environment={audit.ref} />}
            </>
          }
        />
      )}
      <Findings findings={audit.findings} checks={audit.checks} hrefOf={hrefOf} />
      <TroubledTasks place={place} audit={audit} quarantine={quarantine} />
      {audit.checks.length > 0 && (
        <Section title="Checks" description="What must hold, and on how many tasks it was tried.">
          <Checks
            checks={audit.checks}
            hitsHref={(id) =>
              hasCells(id) ? `${environmentHref(place, 'audit', { number: asked, hit: id })}#grid` : null
            }
          />
        </Section>
      )}
      {grid && grid.checks.length > 0 && (
        <Section
          id="grid"
          className="scroll-mt-20"
          title="Controls by task"
          description={[
            grid.withheld.length < grid.checks.length && 'A cell opens its transcript.',
            grid.withheld.length > 0 && 'Transcripts that could show something withheld are for maintainers.',
            grid.hiddenTasks > 0 && `Not shown: ${plural(grid.hiddenTasks, 'task')} of hidden splits.`,
          ]
            .filter(Boolean)
            .join(' ')}
          actions={<FilterSelect name="hit" label="Tasks to show" options={filters} />}
        >
          {grid.rows.length > 0 ? (
            <>
              <Legend />
              <Grid place={place} grid={grid} checks={audit.checks} manySplits={environment.splits.length > 1} />
              <Pagination nextCursor={grid.nextCursor} summary={plural(grid.total, 'task')} />
            </>
          ) : (
            <Notice>{hit ? 'No task that you can see had such a hit.' : 'Every audited task is hidden.'}</Notice>
          )}
        </Section>
      )}
      {audit.history.length > 1 && (
        <Section title="History" description="Every audit of this version. None can be deleted.">
          <History place={place} audit={audit} />
        </Section>
      )}
    </div>
  );
}
