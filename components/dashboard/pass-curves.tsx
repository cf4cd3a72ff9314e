'use client';

import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis, type DotItemDotProps } from 'recharts';
import type { Estimates } from '@/lib/core/figures';
import { formatPercent, plural } from '@/lib/core/format';
import { ChartFrame } from '../charts/frame';
import {
  AXIS,
  AXIS_TITLE,
  CHART_COLORS,
  CHART_MARGIN,
  GRID,
  PERCENT_AXIS,
  seriesColor,
  TOOLTIP,
} from '../charts/theme';
import { ChartTooltip } from '../charts/tooltip';
import { useGridHref } from '../runs/links';
import { Card, CardHeader } from '../ui/card';

const TITLE = 'Pass rate over k trials';
/** With more points than this, dots would hide the line. */
const MAX_DOTS = 32;

const CURVES = [
  { key: 'some', label: 'pass@k: at least one passes', color: seriesColor(0), dash: undefined, solved: 'ever' },
  { key: 'all', label: 'pass^k: all pass (dashed)', color: seriesColor(1), dash: '5 4', solved: 'always' },
] as const;

interface PassCurvesProps {
  curves: Pick<Estimates, 'passAtK' | 'passAllK'>;
  trials: number;
  /** Whether there is a grid to lead to. */
  linked: boolean;
}

export function PassCurves({ curves: { passAtK, passAllK }, trials, linked }: PassCurvesProps): ReactNode {
  const router = useRouter();
  const gridHref = useGridHref();
  const points = Object.entries(passAtK).map(([k, some]) => ({ k: Number(k), some, all: passAllK[k] ?? null }));
  const last = points.at(-1);
  if (!last || last.k < 2) {
    return (
      <Card className="flex flex-col">
        <CardHeader title={TITLE} description="pass@k and pass^k" />
        <p className="text-muted m-auto max-w-sm px-4 py-12 text-center">
          The curves need two scored trials of every task, since leaving a task out would bias them. Some task has{' '}
          {last ? 'only one' : 'none'}.
        </p>
      </Card>
    );
  }

  const step = 2 ** Math.max(0, Math.ceil(Math.log2(last.k / 8)));
  return (
    <ChartFrame
      title={TITLE}
      description={`pass@${last.k} is ${formatPercent(last.some)}, and pass^${last.k} is ${formatPercent(last.all)}.`}
      legend={CURVES}
      note={last.k < trials && `Some task has only ${last.k} scored trials.`}
    >
      <LineChart data={points} margin={CHART_MARGIN} title={TITLE}>
        <CartesianGrid {...GRID} />
        <XAxis
          {...AXIS}
          type="number"
          dataKey="k"
          domain={[1, last.k]}
          ticks={points.map(({ k }) => k).filter((k) => k === 1 || k % step === 0)}
          padding={{ left: 8 }}
          height={44}
          label={{ ...AXIS_TITLE, value: 'Trials (k)' }}
        />
        <YAxis {...PERCENT_AXIS} domain={[0, 1]} />
        <Tooltip
          {...TOOLTIP}
          content={({ label: k }) =>
            k !== undefined && (
              <ChartTooltip
                title={plural(Number(k), 'trial')}
                rows={[
                  { label: `pass@${k}`, value: formatPercent(passAtK[k] ?? null) },
                  { label: `pass^${k}`, value: formatPercent(passAllK[k] ?? null) },
                ]}
                hint={linked && 'A point opens the tasks solved at least once, or always'}
              />
            )
          }
        />
        {CURVES.map(({ key, color, dash, solved }) => (
          <Line
            key={key}
            dataKey={key}
            stroke={color}
            strokeWidth={2}
            strokeDasharray={dash}
            isAnimationActive={false}
            dot={
              last.k <= MAX_DOTS &&
              (({ cx, cy, index }: DotItemDotProps) => <circle key={index} cx={cx} cy={cy} r={3} fill={color} />)
            }
            activeDot={{
              r: 6,
              stroke: CHART_COLORS.surface,
              ...(linked && { cursor: 'pointer', onClick: () => router.push(gridHref({ solved })) }),
            }}
          />
        ))}
      </LineChart>
    </ChartFrame>
  );
}
