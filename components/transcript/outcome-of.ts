import type { RolloutSummary } from '@/lib/core/api/runs';
import type { OutcomeKind } from '../ui/outcome';

export function outcomeOf({ status, passed }: Pick<RolloutSummary, 'status' | 'passed'>): OutcomeKind {
  if (status === 'scored') return passed ? 'pass' : 'fail';
  if (status === 'errored') return 'error';
  return status === 'running' ? 'running' : 'pending';
}
