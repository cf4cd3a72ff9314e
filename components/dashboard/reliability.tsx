import type { ReactNode } from 'react';
import type { Dashboard } from '@/lib/core/api/dashboards';
import { SOLVED } from '@/lib/core/dashboard-text';
import { formatCount, plural } from '@/lib/core/format';
import { CHART_COLORS } from '../charts/theme';
import { GridLink } from '../runs/links';
import { Card, CardHeader } from '../ui/card';
import { CountBars } from './count-bars';

const KINDS = [
  { solved: 'always', tick: 'Always', color: CHART_COLORS.pass },
  { solved: 'sometimes', tick: 'Sometimes', color: CHART_COLORS.primary },
  { solved: 'never', tick: 'Never', color: CHART_COLORS.fail },
] as const;

export function SolvedChart({ solved }: Pick<Dashboard, 'solved'>): ReactNode {
  return (
    <CountBars
      title="How often each task is solved"
      description="Tasks, by their scored trials."
      noun="task"
      height={320}
      bars={KINDS.map(({ solved: kind, ...bar }) => ({
        ...bar,
        label: SOLVED[kind],
        count: solved[kind],
        to: { solved: kind },
      }))}
      note={
        solved.unscored > 0 && (
          <GridLink to={{ solved: 'unscored' }} className="link">
            Not shown: {plural(solved.unscored, 'task')} with nothing scored.
          </GridLink>
        )
      }
    />
  );
}

export function BrittleTasks({ brittle, solved }: Pick<Dashboard, 'brittle' | 'solved'>): ReactNode {
  return (
    <Card role="region" aria-label="Brittle tasks" className="flex flex-col">
      <CardHeader
        title="Brittle tasks"
        description="Solved only sometimes; those nearest to half come first."
        actions={
          brittle.length > 0 && (
            <GridLink to={{ solved: 'sometimes', sort: 'brittle' }} className="link text-xs">
              All {formatCount(solved.sometimes)}
            </GridLink>
          )
        }
      />
      {brittle.length === 0 ? (
        <p className="text-muted m-auto px-4 py-12 text-center">No task has both a pass and a failure.</p>
      ) : (
        <ul className="divide-y">
          {brittle.map(({ id, preview, passed, scored }) => (
            <li key={id}>
              <GridLink
                to={{ task: id }}
                className="hover:bg-subtle flex h-8.25 items-center gap-3 px-4 -outline-offset-2"
              >
                <bdi className="w-1/4 shrink-0 truncate font-mono text-xs max-sm:w-2/5">{id}</bdi>
                <bdi className="text-muted min-w-0 truncate text-[13px]">{preview}</bdi>
                <span className="ml-auto text-xs tabular-nums">
                  {passed}/{scored}
                </span>
              </GridLink>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
