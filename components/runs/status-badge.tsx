import { Ban, CircleCheck, CircleDashed, LoaderCircle, Pause, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { Badge } from '../ui/badge';

export const STATUSES = {
  queued: { Icon: CircleDashed, label: 'Queued', tone: 'neutral' },
  running: { Icon: LoaderCircle, label: 'Running', tone: 'accent' },
  paused: { Icon: Pause, label: 'Paused', tone: 'error' },
  completed: { Icon: CircleCheck, label: 'Completed', tone: 'pass' },
  cancelled: { Icon: Ban, label: 'Cancelled', tone: 'neutral' },
} as const;

/** Also of a scan or a growth. */
export function WorkBadge({ status }: { status: keyof typeof STATUSES }): ReactNode {
  const { Icon, label, tone } = STATUSES[status];
  return (
    <Badge tone={tone}>
      <Icon className={status === 'running' ? 'animate-spin' : undefined} /> {label}
    </Badge>
  );
}

export function StatusBadge({
  run: { status, rollouts },
}: {
  run: Pick<RunSummary, 'status' | 'rollouts'>;
}): ReactNode {
  if (status !== 'completed' || rollouts.errored === 0) return <WorkBadge status={status} />;
  return (
    <Badge tone="error">
      <TriangleAlert /> Completed with errors
    </Badge>
  );
}
