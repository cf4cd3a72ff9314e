import { EyeOff } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { OutcomeMark, OUTCOMES } from '@/components/audits/outcomes';
import { Worded } from '@/components/audits/report';
import { environmentHref, taskHref } from '@/components/environment/links';
import { Conversation } from '@/components/transcript/conversation';
import { FoldedText } from '@/components/transcript/fold';
import { ScoreList } from '@/components/transcript/verdict';
import { Badge } from '@/components/ui/badge';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Breadcrumbs } from '@/components/ui/page';
import { getAuditCell as operation } from '@/lib/core/api/audits';
import { HubError } from '@/lib/core/errors';
import { formatReward } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { orNotFound, orRefusal } from '@/lib/http/page';
import { getAuditCell } from '@/lib/services/audits/cells';
import { loadTab, type TabProps } from '../../load';

export const metadata: Metadata = { title: 'Audit transcript' };

export default async function CellPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = await loadTab(props);
  const asked = operation.query.safeParse(query).data;
  if (!asked || environment.resultsOnly) notFound();
  const cell = await orRefusal(orNotFound(getAuditCell(caller, ref, asked)), 'hidden_split');
  if (cell instanceof HubError) {
    return (
      <EmptyState icon={<EyeOff />} title="This transcript is withheld">
        {cell.message}
      </EmptyState>
    );
  }
  const { number, name, rule, task, outcome, note, grade, events } = cell;
  return (
    <div className="max-w-4xl space-y-4">
      <div>
        <Breadcrumbs
          items={[{ href: `${environmentHref(place, 'audit', { number })}#grid`, label: `Audit ${number}` }]}
        />
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="min-w-0 text-base font-semibold wrap-anywhere">
            <bdi>{name}</bdi>, on{' '}
            <Link href={taskHref(place, task)} className="link font-mono">
              <bdi>{excerpt(task.id, 120)}</bdi>
            </Link>
          </h2>
          <Badge tone="outline">Control, not a model</Badge>
        </div>
        {rule && (
          <p className="text-muted mt-0.5">
            <Worded text={rule} />
          </p>
        )}
      </div>
      <Card>
        <div className="space-y-1.5 px-4 py-3">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <OutcomeMark outcome={outcome} />
            <h3 className="font-semibold">{OUTCOMES[outcome].label}</h3>
            {grade && (
              <span className="text-muted ml-auto">
                {grade.passed ? 'Passed' : 'Failed'} with reward {formatReward(grade.reward)}
              </span>
            )}
          </div>
          <FoldedText text={note} />
        </div>
        {grade && <ScoreList scores={grade.scores} />}
      </Card>
      <Card>
        <CardHeader title="Conversation" />
        {events.length > 0 ? (
          <Conversation events={events} anchor="m" />
        ) : (
          <CardBody className="text-muted">This cell has no transcript.</CardBody>
        )}
      </Card>
    </div>
  );
}
