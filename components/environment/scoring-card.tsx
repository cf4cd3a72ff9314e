import Link from 'next/link';
import type { ReactNode } from 'react';
import { formatPercent } from '@/lib/core/format';
import { describeScorer } from '@/lib/core/scoring-text';
import type { ScorerSpec, Scoring } from '@/lib/core/scoring';
import { Badge } from '../ui/badge';
import { Card, CardHeader } from '../ui/card';
import { fileHref, type Place } from './links';

function share(scorer: ScorerSpec, rubric: ScorerSpec[]): string {
  if (scorer.weight === 0) return 'Metric only';
  const total = rubric.reduce((sum, { weight }) => sum + weight, 0);
  return `${formatPercent(scorer.weight / total).replace('.0%', '%')} of the reward`;
}

export function ScoringCard({ place, scoring }: { place: Place; scoring: Scoring }): ReactNode {
  return (
    <Card>
      <CardHeader title="How it is scored" description={`A rollout passes with a reward of ${scoring.pass} or more.`} />
      <ul className="divide-y">
        {scoring.rubric.map((scorer) => (
          <li key={scorer.name} className="space-y-1 px-4 py-3">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
              <bdi className="min-w-0 font-medium wrap-anywhere">{scorer.name}</bdi>
              <Badge className="font-mono">{scorer.type}</Badge>
              {scorer.type === 'script' && (
                <Link href={fileHref(place, scorer.file)} className="link text-xs">
                  Read the script
                </Link>
              )}
              <span className="text-muted ml-auto text-xs">{share(scorer, scoring.rubric)}</span>
            </div>
            <p className="user-text text-muted">{describeScorer(scorer)}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
