import type { ReactNode } from 'react';
import { agreementDetails, agreementHeadline } from '@/lib/core/agreement-text';
import type { JudgeAgreement, Measurement } from '@/lib/core/api/judges';
import { formatReward } from '@/lib/core/format';
import { Badge } from '../ui/badge';
import { Card, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { hrefWith } from '../ui/query';
import { Summary } from '../ui/summary';

function MeasurementRow({ measurement }: { measurement: Measurement }): ReactNode {
  const { runId, judges, standard, verified, disagreements } = measurement;
  return (
    <li className="space-y-1">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Link href={`/runs/${runId}`} className="link tabular-nums">
          {agreementHeadline(measurement)}
        </Link>
        <bdi className="text-muted min-w-0 wrap-anywhere">{judges.join(', ')}</bdi>
        {!standard && <Badge>Not the rubric&apos;s judge</Badge>}
        {!verified && <Badge>Custom endpoint</Badge>}
      </div>
      <p className="text-muted text-xs tabular-nums">{agreementDetails(measurement).join(' · ')}</p>
      {disagreements.length > 0 && (
        <details className="text-xs">
          <Summary>Where they disagree</Summary>
          <ul className="mt-1 space-y-1">
            {disagreements.map(({ rolloutId, task, label, value }) => (
              <li key={rolloutId} className="wrap-anywhere">
                <Link href={`/rollouts/${rolloutId}`} className="link">
                  <bdi>{task}</bdi>
                </Link>
                : labelled {formatReward(label)}, judged {formatReward(value)}
              </li>
            ))}
          </ul>
        </details>
      )}
    </li>
  );
}

/** Nothing for a version without labels. */
export function AgreementCard({ agreement: { ref, scorers } }: { agreement: JudgeAgreement }): ReactNode {
  if (scorers.length === 0) return null;
  return (
    <Card>
      <CardHeader
        title="The judge against the author's labels"
        actions={
          <Link href={hrefWith('/runs/new', { env: ref, baseline: 'labelled' })} className="link text-xs">
            Measure a judge
          </Link>
        }
      />
      <ul className="divide-y">
        {scorers.map(({ name, measurements }) => (
          <li key={name} className="space-y-2 px-4 py-3">
            <bdi className="font-medium wrap-anywhere">{name}</bdi>
            {measurements.length === 0 && (
              <p className="text-muted">Not measured yet. A run of the labelled replies shows how far to trust it.</p>
            )}
            <ul className="space-y-3">
              {measurements.map((measurement) => (
                <MeasurementRow key={measurement.runId} measurement={measurement} />
              ))}
            </ul>
          </li>
        ))}
      </ul>
    </Card>
  );
}
