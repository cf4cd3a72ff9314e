import type { ReactNode } from 'react';

interface ChartTooltipProps {
  title: ReactNode;
  subtitle?: ReactNode;
  rows: readonly { label: string; value: ReactNode }[];
  /** What a click does. */
  hint?: ReactNode;
}

/** The body of every chart's tooltip: return it from the `content` of recharts' Tooltip. */
export function ChartTooltip({ title, subtitle, rows, hint }: ChartTooltipProps): ReactNode {
  return (
    <div role="tooltip" className="bg-surface w-max max-w-64 rounded-lg border px-3 py-2 text-xs shadow-lg">
      <p className="text-sm font-medium wrap-anywhere">{title}</p>
      {subtitle && <p className="text-muted wrap-anywhere">{subtitle}</p>}
      <dl className="mt-1.5 space-y-0.5 tabular-nums">
        {rows.map(({ label, value }) => (
          <div key={label} className="flex justify-between gap-6">
            <dt className="text-muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {hint && <p className="text-muted mt-1.5 border-t pt-1.5">{hint}</p>}
    </div>
  );
}
