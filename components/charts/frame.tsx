'use client';

import type { ReactElement, ReactNode } from 'react';
import { ResponsiveContainer } from 'recharts';
import { Card, CardHeader } from '../ui/card';

interface ChartFrameProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  legend?: readonly { label: string; color: string }[];
  /** What the chart leaves out, and why. */
  note?: ReactNode;
  /** In pixels. It is held from the first paint, so that the page does not jump when the chart is drawn. */
  height?: number;
  /** One recharts chart. */
  children: ReactElement;
}

export function ChartFrame({ legend, note, height = 300, children, ...header }: ChartFrameProps): ReactNode {
  return (
    <Card role="figure" aria-label={header.title}>
      <CardHeader {...header} />
      <div className="px-2 pt-3 pb-2 [&_:focus:not(:focus-visible)]:outline-none">
        <ResponsiveContainer height={height}>{children}</ResponsiveContainer>
      </div>
      {(legend || note) && (
        <div className="text-muted flex flex-wrap gap-x-4 gap-y-1 border-t px-4 py-2 text-xs">
          {legend?.map(({ label, color }) => (
            <span key={label} className="flex items-center gap-1.5">
              <span aria-hidden className="size-2.5 rounded-full" style={{ background: color }} />
              {label}
            </span>
          ))}
          {note && <span className="sm:ml-auto">{note}</span>}
        </div>
      )}
    </Card>
  );
}
