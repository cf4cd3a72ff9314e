'use client';

import type { ReactNode } from 'react';
import { ErrorBar, ReferenceArea, ReferenceLine, Scatter, ScatterChart, Tooltip, XAxis, YAxis, ZAxis } from 'recharts';
import type { Comparison } from '@/lib/core/api/comparisons';
import { formatP, formatPointRange } from '@/lib/core/comparison-text';
import { formatPoints } from '@/lib/core/format';
import { ChartFrame } from '../charts/frame';
import { AXIS, AXIS_TITLE, CHART_COLORS, TOOLTIP } from '../charts/theme';
import { ChartTooltip } from '../charts/tooltip';

const STEPS = [0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5];

type Props = Pick<Comparison, 'difference' | 'detectable' | 'p'> & { interval: [number, number] };

export function DifferenceChart({ difference, interval, detectable, p }: Props): ReactNode {
  const [low, high] = [Math.max(-1, interval[0]), Math.min(1, interval[1])];
  const reach = Math.max(-low, high, detectable ?? 0);
  const step = STEPS.find((candidate) => 2 * candidate >= reach) ?? 0.5;
  const blind = Math.min(detectable ?? 0, 2 * step);
  const rows = [
    { label: 'Difference', value: formatPoints(difference) },
    { label: '95% interval', value: formatPointRange(interval) },
    { label: 'p', value: formatP(p) },
  ];
  return (
    <ChartFrame
      title="Difference in pass rate"
      height={150}
      legend={[
        { label: 'A − B, with its 95% interval', color: CHART_COLORS.primary },
        ...(blind > 0 ? [{ label: 'True differences that could well go unseen', color: 'var(--line-strong)' }] : []),
      ]}
    >
      <ScatterChart margin={{ top: 4, right: 28, bottom: 4, left: 28 }}>
        <XAxis
          {...AXIS}
          type="number"
          dataKey="difference"
          domain={[-2 * step, 2 * step]}
          ticks={[-2, -1, 0, 1, 2].map((steps) => steps * step)}
          tickFormatter={formatPoints}
          height={44}
          label={{ ...AXIS_TITLE, value: '← B is better · points · A is better →' }}
        />
        <YAxis hide type="number" dataKey="row" domain={[-1, 1]} />
        <ZAxis range={[110, 110]} />
        {blind > 0 && <ReferenceArea x1={-blind} x2={blind} fill="var(--line-strong)" fillOpacity={0.3} />}
        <ReferenceLine x={0} stroke="var(--muted)" />
        <Tooltip
          {...TOOLTIP}
          content={() => <ChartTooltip title="A − B, in points" rows={rows} hint="Click for the tasks" />}
        />
        <Scatter
          data={[{ difference, row: 0, spread: [difference - low, high - difference] }]}
          fill={CHART_COLORS.primary}
          isAnimationActive={false}
          className="cursor-pointer"
          onClick={() => document.getElementById('tasks')?.scrollIntoView()}
        >
          <ErrorBar
            dataKey="spread"
            direction="x"
            width={7}
            strokeWidth={2}
            stroke={CHART_COLORS.primary}
            isAnimationActive={false}
          />
        </Scatter>
      </ScatterChart>
    </ChartFrame>
  );
}
