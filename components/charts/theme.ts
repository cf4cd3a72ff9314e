// Props to spread on recharts' parts. Colours are the page's own variables, so a chart follows the theme without a render.

export const CHART_COLORS = {
  primary: 'var(--chart-1)',
  quiet: 'var(--chart-6)',
  surface: 'var(--surface)',
  text: 'var(--fg)',
  pass: 'var(--pass)',
  fail: 'var(--fail)',
  error: 'var(--error)',
} as const;

const SERIES = 6;

export function seriesColor(index: number): string {
  return `var(--chart-${(index % SERIES) + 1})`;
}

export const CHART_MARGIN = { top: 12, right: 16, bottom: 4, left: 0 } as const;

const TEXT = { fill: 'var(--muted)', fontSize: 12 } as const;

export const AXIS = { tick: TEXT, tickLine: false, axisLine: { stroke: 'var(--line-strong)' }, tickMargin: 6 } as const;

/** For a y axis of shares from 0 to 1. */
export const PERCENT_AXIS = {
  ...AXIS,
  type: 'number',
  axisLine: false,
  width: 48,
  tickFormatter: (share: number): string => `${Number((share * 100).toFixed(1))}%`,
} as const;

/** Spread into an x axis's `label`, beside its `value`; the axis then needs a height of 44. */
export const AXIS_TITLE = { ...TEXT, position: 'insideBottom', offset: 0 } as const;

export const GRID = { stroke: 'var(--line)', vertical: false } as const;

export const TOOLTIP = {
  isAnimationActive: false,
  cursor: { stroke: 'var(--line-strong)', strokeDasharray: '3 3' },
  wrapperStyle: { outline: 'none', zIndex: 10 },
} as const;
