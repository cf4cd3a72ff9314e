'use client';

import type { ReactNode } from 'react';
import {
  CartesianGrid,
  ErrorBar,
  ReferenceLine,
  Scatter,
  ScatterChart,
  Tooltip,
  useChartWidth,
  XAxis,
  YAxis,
} from 'recharts';
import { ORIGIN_NAMES, type Entry } from '@/lib/core/api/leaderboards';
import { formatTokens, provenance } from '@/lib/core/board-text';
import { formatInterval, formatPercent, formatUsd, plural } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { ChartFrame } from '../charts/frame';
import { AXIS, AXIS_TITLE, CHART_COLORS, CHART_MARGIN, GRID, PERCENT_AXIS, TOOLTIP } from '../charts/theme';
import { ChartTooltip } from '../charts/tooltip';
import { Link } from '../ui/link';
import { costAxis } from './cost-axis';

const LEGEND = [
  { label: 'On the frontier', color: CHART_COLORS.primary },
  { label: 'Another is better for the price', color: CHART_COLORS.quiet },
];

/** Below this width, names would cover the points. */
const LABELLED_WIDTH = 560;

export function CostChart({ entries }: { entries: Entry[] }): ReactNode {
  const points = entries.flatMap((entry) => {
    const { setupHash, costPerTask: cost, passRate: score, interval } = entry;
    return cost === null ? [] : [{ setupHash, cost, score, margin: [score - interval[0], interval[1] - score], entry }];
  });
  const frontier = points.filter(({ entry }) => entry.frontier).sort((a, b) => a.cost - b.cost);
  const unpriced = entries.length - points.length;
  const entryOf = (datum: unknown): Entry | undefined => {
    const hash = typeof datum === 'object' && datum !== null && 'setupHash' in datum ? datum.setupHash : null;
    return entries.find(({ setupHash }) => setupHash === hash);
  };
  const axis = costAxis(points.map(({ cost }) => cost));
  const top = Math.max(...points.map(({ entry }) => entry.interval[1]));
  const step = top > 0.5 ? 0.2 : top > 0.2 ? 0.1 : 0.05;
  const scoreTicks = Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);

  return (
    <ChartFrame
      title="Score against cost"
      description="Whiskers are 95% intervals. Select a point to open its run."
      legend={LEGEND}
      note={unpriced > 0 && `Not shown: ${plural(unpriced, 'setup')} of unknown cost.`}
    >
      <ScatterChart margin={CHART_MARGIN} accessibilityLayer={false}>
        <CartesianGrid {...GRID} />
        <XAxis
          {...AXIS}
          {...axis}
          type="number"
          dataKey="cost"
          height={44}
          tickFormatter={formatUsd}
          label={{ ...AXIS_TITLE, value: `Cost per task${axis.scale === 'log' ? ' (log scale)' : ''}` }}
        />
        <YAxis {...PERCENT_AXIS} dataKey="score" ticks={scoreTicks} domain={[0, scoreTicks.at(-1) ?? 1]} />
        <Tooltip {...TOOLTIP} content={({ payload }) => <PointTooltip entry={entryOf(payload[0]?.payload)} />} />
        {frontier.slice(1).map(({ setupHash, cost, score }, before) => (
          <ReferenceLine
            key={setupHash}
            segment={[
              { x: frontier[before]?.cost, y: frontier[before]?.score },
              { x: cost, y: score },
            ]}
            stroke={CHART_COLORS.primary}
            strokeDasharray="4 4"
          />
        ))}
        <Scatter
          data={points}
          isAnimationActive={false}
          shape={({ cx, cy, payload }) => <Point x={cx} y={cy} entry={entryOf(payload)} />}
        >
          <ErrorBar
            dataKey="margin"
            direction="y"
            width={3}
            stroke={CHART_COLORS.quiet}
            strokeWidth={1}
            opacity={0.6}
            pointerEvents="none"
            isAnimationActive={false}
          />
        </Scatter>
      </ScatterChart>
    </ChartFrame>
  );
}

function Point({ x, y, entry }: { x?: number; y?: number; entry?: Entry }): ReactNode {
  const width = useChartWidth() ?? 0;
  if (!entry?.runs[0] || x === undefined || y === undefined) return null;
  const name = [entry.model, ...entry.differences].join(', ');
  // Nothing lies above and to the left of a point on the frontier, so its name goes there if it fits.
  const label = excerpt(entry.model.replace(/.*\/(?=.)/, ''), 24);
  const fitsLeft = x - PERCENT_AXIS.width > 7 * label.length + 10;
  return (
    <Link
      href={`/runs/${entry.runs[0].id}`}
      aria-label={`${name}: ${formatPercent(entry.passRate)} at ${formatUsd(entry.costPerTask)} a task`}
    >
      <circle cx={x} cy={y} r={12} fill="transparent" />
      <circle
        cx={x}
        cy={y}
        r={entry.frontier ? 6 : 4.5}
        fill={entry.frontier ? CHART_COLORS.primary : CHART_COLORS.quiet}
        stroke={CHART_COLORS.surface}
        strokeWidth={1.5}
      />
      {entry.frontier && width >= LABELLED_WIDTH && (
        <text
          x={x + (fitsLeft ? -10 : 10)}
          y={fitsLeft ? Math.max(y - 6, 12) : y + 14}
          textAnchor={fitsLeft ? 'end' : 'start'}
          fontSize={12}
          fill={CHART_COLORS.text}
          pointerEvents="none"
        >
          {label}
        </text>
      )}
    </Link>
  );
}

function PointTooltip({ entry }: { entry?: Entry }): ReactNode {
  if (!entry) return null;
  return (
    <ChartTooltip
      title={entry.model}
      subtitle={[ORIGIN_NAMES[entry.origin], provenance(entry), ...entry.differences].filter(Boolean).join(' · ')}
      rows={[
        { label: 'Score', value: formatPercent(entry.passRate) },
        { label: '95% interval', value: formatInterval(entry.interval) },
        { label: 'Cost per task', value: formatUsd(entry.costPerTask) },
        { label: 'Tokens per task', value: formatTokens(entry.tokensPerTask) },
      ]}
      hint={entry.runs.length > 1 ? `Opens the newest of its ${entry.runs.length} runs` : 'Opens its run'}
    />
  );
}
