import type { ReactNode } from 'react';
import type { Dashboard } from '@/lib/core/api/dashboards';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCount, plural } from '@/lib/core/format';
import { errorKindSchema } from '@/lib/core/outcome';
import { OutcomeBadge } from '../ui/outcome';
import { Card, CardHeader } from '../ui/card';
import { GridLink } from './links';

const KINDS = {
  provider: { label: 'Provider', meaning: "The model's endpoint kept failing." },
  platform: { label: 'Platform', meaning: 'A worker or a sandbox of this hub failed.' },
  environment: { label: 'Environment', meaning: "The environment's set-up, judge or scorer failed." },
};

/** Without `groups`, as on a hidden split, it gives only the count of each kind. */
export function RunErrors({ run, groups }: { run: RunSummary; groups: Dashboard['errors'] | undefined }): ReactNode {
  if (run.rollouts.errored === 0) return null;
  const rows = errorKindSchema.options.flatMap((kind) => {
    const known = (groups ?? []).filter((group) => group.kind === kind);
    const rest = run.errors[kind] - known.reduce((sum, { rollouts }) => sum + rollouts, 0);
    const message = known.length > 0 ? 'Other messages.' : KINDS[kind].meaning;
    return run.errors[kind] === 0
      ? []
      : [...known, ...(rest > 0 ? [{ kind, message, rollouts: rest, examples: [] }] : [])];
  });
  return (
    <Card role="region" aria-label="Errors">
      <CardHeader
        title={plural(run.rollouts.errored, 'errored rollout')}
        description="An error is not the agent's doing. It gets no reward and is left out of the score."
      />
      <ul tabIndex={0} className="max-h-64 divide-y overflow-y-auto -outline-offset-2">
        {rows.map(({ kind, message, rollouts, examples }) => (
          <li key={`${kind} ${message}`} className="flex flex-wrap items-start gap-x-3 gap-y-1 px-4 py-2">
            <span className="flex w-28">
              <OutcomeBadge outcome="error">{KINDS[kind].label}</OutcomeBadge>
            </span>
            <span title={message} className="user-text line-clamp-3 min-w-0 flex-1 basis-64 max-sm:order-last">
              {message}
            </span>
            <span className="ml-auto tabular-nums">
              {groups ? (
                <GridLink
                  to={examples.length > 0 ? { errorLike: examples.join(',') } : { outcome: kind }}
                  className="link"
                >
                  {plural(rollouts, 'rollout')}
                </GridLink>
              ) : (
                formatCount(rollouts)
              )}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
