import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCount } from '@/lib/core/format';
import { Link } from '../ui/link';
import { ExampleButtons } from './downloads';

export function RunExamples({ runs }: { runs: RunSummary[] }): ReactNode {
  if (runs.length === 0) {
    return (
      <p className="text-muted">
        No recent run of a model on this version has a passing transcript. Run one, with several trials for pairs.
      </p>
    );
  }
  return (
    <ul className="divide-y">
      {runs.map(({ id, model, split, rollouts, trials, origin, expiredTranscripts }) => (
        <li key={id} className="flex flex-wrap items-center gap-2 py-2 first:pt-0">
          <p className="mr-auto min-w-0">
            <Link href={`/runs/${id}`} className="link wrap-anywhere">
              {model}
            </Link>{' '}
            <span className="text-muted">
              on {split}: {formatCount(rollouts.passed)} of {formatCount(rollouts.scored)} passed
            </span>
          </p>
          <ExampleButtons run={{ id, rollouts, trials, origin, expiredTranscripts }} />
        </li>
      ))}
    </ul>
  );
}
