import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { Progress } from '../ui/progress';

export function RunProgress({ rollouts, className }: Pick<RunSummary, 'rollouts'> & { className?: string }): ReactNode {
  const { total, scored, passed, errored } = rollouts;
  return (
    <Progress
      label="Rollouts finished"
      max={total}
      className={className}
      value={[
        { value: passed, tone: 'pass' },
        { value: scored - passed, tone: 'fail' },
        { value: errored, tone: 'error' },
      ]}
    />
  );
}
