'use client';

import type { ReactNode } from 'react';
import {
  Bar,
  BarChart,
  CartesianGrid,
  ReferenceArea,
  ResponsiveContainer,
  Tooltip,
  usePlotArea,
  useXAxisScale,
  XAxis,
  YAxis,
  type BarShapeProps,
} from 'recharts';
import type { Bands } from '@/lib/core/api/bands';
import { percentOf } from '@/lib/core/band-text';
import { formatCount, formatInterval, formatPercent } from '@/lib/core/format';
import { AXIS, CHART_COLORS, GRID, TOOLTIP } from '../charts/theme';
import { ChartTooltip } from '../charts/tooltip';

type Bin = Bands['histogram'][number];

/** In pixels. The slider lies under the chart, and lines up with it by these. */
export const PLOT = { height: 210, top: 18, axis: 36, padding: 24 } as const;

const WIDEST_BAR = 44;
/** One task among thousands must still be seen. */
const LEAST_HEIGHT = 2;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

interface BinBarProps {
  bin: Bin;
  /** To the nearest other bar, as a rate. */
  gap: number;
  base: number;
  height: number;
  onPick: ((bin: Bin) => void) | undefined;
}

function BinBar({ bin, gap, base, height, onPick }: BinBarProps): ReactNode {
  const [scale, plot] = [useXAxisScale(), usePlotArea()];
  const centre = scale?.(bin.rate);
  if (centre === undefined || !plot) return null;
  const width = Math.min(WIDEST_BAR, 0.82 * gap * (plot.width - 2 * PLOT.padding));
  const tall = Math.max(height, LEAST_HEIGHT);
  const inside = tall * (bin.inBand / bin.tasks);
  const column = { x: centre - width / 2, width };
  return (
    <g className={onPick && 'cursor-pointer'} onClick={() => onPick?.(bin)}>
      <rect {...column} y={0} height={Math.max(base, 0)} fill="transparent" />
      <rect {...column} y={base - tall} height={tall - inside} rx={2} fill={CHART_COLORS.quiet} opacity={0.55} />
      <rect {...column} y={base - inside} height={inside} rx={2} fill={CHART_COLORS.primary} />
      {width >= 24 && (
        <text x={centre} y={base - tall - 5} textAnchor="middle" fontSize={11} fill="var(--muted)">
          {compact.format(bin.tasks)}
        </text>
      )}
    </g>
  );
}

interface HistogramProps {
  bins: Bin[];
  range: readonly [number, number];
  onPick: BinBarProps['onPick'];
}

export function Histogram({ bins, range: [low, high], onPick }: HistogramProps): ReactNode {
  const total = bins.reduce((sum, { tasks }) => sum + tasks, 0);
  const gap = Math.min(1, ...bins.slice(1).map(({ rate }, index) => rate - (bins[index]?.rate ?? 0)));

  function shape({ y, height, index }: BarShapeProps): ReactNode {
    const bin = bins[index];
    return bin ? <BinBar bin={bin} gap={gap} base={y + height} height={height} onPick={onPick} /> : <g />;
  }

  function tooltip({ label }: { label?: string | number | undefined }): ReactNode {
    const bin = bins.find(({ rate }) => rate === label);
    if (!bin) return null;
    const rates = bin.high - bin.low < 5e-4 ? formatPercent(bin.low) : formatInterval([bin.low, bin.high]);
    const rows = [
      { label: 'Tasks', value: formatCount(bin.tasks) },
      { label: 'Share of the measured', value: formatPercent(bin.tasks / total) },
      { label: 'In the band', value: formatCount(bin.inBand) },
    ];
    return <ChartTooltip title={`Pass rate ${rates}`} rows={rows} hint={onPick && 'Shows only these tasks'} />;
  }

  return (
    <ResponsiveContainer height={PLOT.height}>
      <BarChart data={bins} margin={{ top: PLOT.top, right: 0, bottom: 0, left: 0 }} accessibilityLayer={false}>
        <CartesianGrid {...GRID} />
        <XAxis
          {...AXIS}
          type="number"
          dataKey="rate"
          domain={[0, 1]}
          ticks={[0, 0.25, 0.5, 0.75, 1]}
          height={26}
          padding={{ left: PLOT.padding, right: PLOT.padding }}
          tickFormatter={(rate: number) => `${percentOf(rate)}%`}
        />
        <YAxis
          {...AXIS}
          axisLine={false}
          width={PLOT.axis}
          tickSize={0}
          allowDecimals={false}
          tickFormatter={(tasks: number) => compact.format(tasks)}
        />
        {high - low < 1 && <ReferenceArea x1={low} x2={high} fill={CHART_COLORS.primary} fillOpacity={0.1} />}
        <Tooltip {...TOOLTIP} content={tooltip} />
        <Bar dataKey="tasks" barSize={1} isAnimationActive={false} shape={shape} />
      </BarChart>
    </ResponsiveContainer>
  );
}
