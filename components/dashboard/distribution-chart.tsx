import type { ReactNode } from 'react';
import type { Distribution } from '@/lib/core/api/dashboards';
import { binLabel, formatScore } from '@/lib/core/dashboard-text';
import { CountBars } from './count-bars';

interface DistributionChartProps {
  distribution: Distribution;
  /** Without it, the distribution is of rewards. */
  part?: { name: string; weight: number };
  height: number;
}

export function DistributionChart({
  distribution: { bins, mean, exact },
  part,
  height,
}: DistributionChartProps): ReactNode {
  const weight = part && (part.weight === 0 ? 'A metric only. ' : `Weight ${formatScore(part.weight)}. `);
  return (
    <CountBars
      title={part ? `Rubric: ${part.name}` : 'Rewards'}
      description={`${weight ?? ''}The mean over scored rollouts is ${formatScore(mean)}.`}
      height={height}
      noun="rollout"
      bars={bins.map((bin) => ({
        label: `${part?.name ?? 'Reward'} ${binLabel(bin)}`,
        tick: exact ? binLabel(bin) : `≥${formatScore(bin.from)}`,
        count: bin.rollouts,
        to: { part: part?.name, min: bin.min ?? undefined, max: bin.max ?? undefined },
      }))}
    />
  );
}
