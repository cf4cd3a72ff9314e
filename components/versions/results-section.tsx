import type { ReactNode } from 'react';
import type { RegradePlan } from '@/lib/core/api/versions';
import { KeepFresh } from '../keep-fresh';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Section } from '../ui/page';
import { hrefWith } from '../ui/query';
import { CarryTable } from './carry-table';
import { compareHref } from './links';
import { RegradeDialog } from './regrade-dialog';

/** `pages` leads through the runs, where there are more than it shows. */
export function ResultsSection({ plan, pages }: { plan: RegradePlan; pages: ReactNode }): ReactNode {
  const { from, to, obstacle, runsAt, allowed, judges, ready, runs } = plan;
  const next = (
    <Button asChild size="sm">
      <Link href={runsAt ? compareHref(runsAt, to) : hrefWith('/runs/new', { env: to })}>
        {runsAt ? 'Compare with that version' : 'Run a model'}
      </Link>
    </Button>
  );
  const listed = runs.length > 0 && !obstacle;
  return (
    <Section
      id="results"
      title="Results"
      description={
        listed && (
          <>
            Each change of score, in points, is split into the task mix and the grading.{' '}
            {ready.runs > 0 && !allowed && "The version's maintainers, or a run's owner, can bring runs over. "}
            <Link href="/docs/versions" className="link">
              How it is split
            </Link>
          </>
        )
      }
      actions={allowed && <RegradeDialog from={from} to={to} judges={judges} ready={ready} />}
    >
      {obstacle && <Notice title="No results carry over">{obstacle}</Notice>}
      {!obstacle && runs.length === 0 && (
        <Notice action={next}>
          {from} has no runs to bring over{runsAt && `, but ${runsAt} has`}.
        </Notice>
      )}
      {listed && <CarryTable runs={runs} />}
      {listed && pages}
      {runs.some(({ copy }) => copy?.status === 'running') && <KeepFresh />}
    </Section>
  );
}
