import { Ban, CircleCheck, LoaderCircle, Pause, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { Badge } from '../ui/badge';

export const STATUSES = {
  running: { Icon: LoaderCircle, label: 'Running', tone: 'accent' },
  paused: { Icon: Pause, label: 'Paused', tone: 'error' },
  completed: { Icon: CircleCheck, label: 'Completed', tone: 'pass' },
  cancelled: { Icon: Ban, label: 'Cancelled', tone: 'neutral' },
} as const;

const WITH_ERRORS = { Icon: TriangleAlert, label: 'Completed with errors', tone: 'error' } as const;

export function StatusBadge({ run }: { run: Pick<RunSummary, 'status' | 'rollouts'> }): ReactNode {
  const { Icon, label, tone } =
    run.status === 'completed' && run.rollouts.errored > 0 ? WITH_ERRORS : STATUSES[run.status];
  return (
    <Badge tone={tone}>
      <Icon className={run.status === 'running' ? 'animate-spin' : undefined} /> {label}
    </Badge>
  );
}
