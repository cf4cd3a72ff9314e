'use client';

// The band lives in the URL. While it is dragged, and until the page has caught up, a draft of it is shown.
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Bands } from '@/lib/core/api/bands';
import { BAND_PRESETS, bandText } from '@/lib/core/band';
import { bandRange, percentOf, PRESET_TITLES, presetOf, type PresetName } from '@/lib/core/band-text';
import { Card, CardHeader } from '../ui/card';
import { cn } from '../ui/cn';
import { useUrlFilters } from '../ui/filters';
import { Segmented } from '../ui/segmented';
import { BandSlider, type Range } from './band-slider';
import { Histogram } from './histogram';
import { NumberBox } from './number-box';

const PRESETS: PresetName[] = ['sweet-spot', 'has-signal'];
/** So that several presses of an arrow key load the page once. */
const PAUSE_MS = 200;

interface BandCardProps {
  bands: Pick<Bands, 'band' | 'histogram' | 'presets' | 'tasks'>;
  /** Whether a bar stands for a band of its own: not where tasks are placed under a prior. */
  pickable: boolean;
  description: ReactNode;
  actions: ReactNode;
}

export function BandCard({ bands, pickable, ...header }: BandCardProps): ReactNode {
  const { band, histogram, presets, tasks } = bands;
  const { query, setQuery, pending } = useUrlFilters();
  const [draft, setDraft] = useState<{ range: Range; sent: boolean } | null>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const range: Range = draft && (!draft.sent || pending) ? draft.range : [band.low, band.high];
  const [low, high] = range;

  function send(next: Range, text: string | null): void {
    clearTimeout(timer.current);
    setDraft({ range: next, sent: true });
    setQuery({ band: text });
  }

  function move(next: Range): void {
    clearTimeout(timer.current);
    setDraft({ range: next, sent: false });
  }

  function commit(next: Range): void {
    move(next);
    const text = bandText({ low: next[0], high: next[1], inclusive: true });
    timer.current = setTimeout(() => send(next, text === '0:1' ? null : text), PAUSE_MS);
  }

  const share = (percent: number): number => Number((percent / 100).toFixed(4));
  const box = { min: 0, max: 100, step: 'any' } as const;
  return (
    <Card role="figure" aria-label="Tasks by pass rate" aria-busy={pending} className="overflow-visible">
      <CardHeader title="Tasks by pass rate" {...header} />
      <div className="px-2 pt-2 pb-2 [&_svg_:focus]:outline-none">
        <div className={cn('transition-opacity', pending && 'opacity-70')}>
          <Histogram
            bins={histogram}
            range={range}
            onPick={
              pickable ? (bin) => commit([Math.floor(bin.low * 1e4) / 1e4, Math.ceil(bin.high * 1e4) / 1e4]) : undefined
            }
          />
        </div>
        <BandSlider range={range} onChange={move} onCommit={commit} />
      </div>
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2 border-t px-4 py-2">
        <Segmented<PresetName | 'all' | 'free'>
          label="Band"
          value={query.band ? (presetOf(band) ?? 'free') : 'all'}
          options={[
            { value: 'all', label: 'All', count: tasks.total },
            ...PRESETS.map((name) => ({
              value: name,
              label: <span title={bandRange(BAND_PRESETS[name])}>{PRESET_TITLES[name]}</span>,
              count: presets[name],
            })),
          ]}
          onChange={(name) => {
            if (name === 'all' || name === 'free') send([0, 1], null);
            else send([BAND_PRESETS[name].low, BAND_PRESETS[name].high], name);
          }}
        />
        <div className="text-muted flex items-center gap-1.5">
          {band.inclusive ? 'From' : 'Above'}
          <NumberBox
            {...box}
            label="Band from, in percent"
            value={percentOf(low)}
            onCommit={(percent) => commit([share(percent), Math.max(high, share(percent))])}
          />
          {band.inclusive ? 'to' : 'and below'}
          <NumberBox
            {...box}
            label="Band to, in percent"
            value={percentOf(high)}
            onCommit={(percent) => commit([Math.min(low, share(percent)), share(percent)])}
          />
          %
        </div>
      </div>
    </Card>
  );
}
