import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Split } from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { EmptyState } from '../ui/empty-state';

export function HiddenSplit({ split }: { split: Split }): ReactNode {
  return (
    <EmptyState icon={<EyeOff />} title={`The ${split.name} split is hidden`}>
      It holds {plural(split.tasks, 'task')}. Only maintainers see their prompts, answers and transcripts, which keeps
      them out of training data.
    </EmptyState>
  );
}
