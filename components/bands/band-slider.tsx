'use client';

// Either edge of the band is dragged by its handle or by its line through the chart, and the whole band by its middle.
import { Slider } from 'radix-ui';
import { useRef, type PointerEvent, type ReactNode } from 'react';
import { percentOf } from '@/lib/core/band-text';
import { PLOT } from './histogram';

export type Range = readonly [low: number, high: number];

/** In pixels. Radix keeps a handle inside the track, so the track is that much longer than the chart's scale. */
const HANDLE = 20;
const EDGES = ['Lowest pass rate', 'Highest pass rate'];

interface BandSliderProps {
  range: Range;
  /** While it moves. */
  onChange: (range: Range) => void;
  /** Once it is let go. */
  onCommit: (range: Range) => void;
}

function rangeOf([low = 0, high = 100]: number[]): Range {
  return [Number((low / 100).toFixed(4)), Number((high / 100).toFixed(4))];
}

export function BandSlider({ range, onChange, onCommit }: BandSliderProps): ReactNode {
  const track = useRef<HTMLSpanElement>(null);
  const grip = useRef<{ x: number; low: number; high: number }>(null);
  const moved = useRef<Range>(null);
  const [low, high] = [percentOf(range[0]), percentOf(range[1])];

  function move(values: number[]): void {
    moved.current = rangeOf(values);
    onChange(moved.current);
  }

  /** However a drag ends, even back where it began or cut short by the browser. A mere click changes nothing. */
  function release(): void {
    if (moved.current) onCommit(moved.current);
    moved.current = grip.current = null;
  }

  function grab(event: PointerEvent): void {
    // A band of everything has nowhere to go, so there a press moves the nearer edge instead.
    if (high - low === 100) return;
    event.stopPropagation();
    event.currentTarget.setPointerCapture(event.pointerId);
    grip.current = { x: event.clientX, low, high };
  }

  function slide(event: PointerEvent): void {
    if (!grip.current || !track.current) return;
    event.stopPropagation();
    const from = grip.current;
    const distance = Math.round((100 * (event.clientX - from.x)) / (track.current.offsetWidth - HANDLE));
    const shift = Math.min(100 - from.high, Math.max(-from.low, distance));
    move([from.low + shift, from.high + shift]);
  }

  return (
    <Slider.Root
      ref={track}
      value={[low, high]}
      onValueChange={move}
      onLostPointerCapture={release}
      onKeyUp={release}
      className="relative flex h-7 touch-none items-center select-none"
      style={{ marginLeft: PLOT.axis + PLOT.padding - HANDLE / 2, marginRight: PLOT.padding - HANDLE / 2 }}
    >
      <Slider.Track className="bg-hover relative h-2 grow rounded-full">
        <Slider.Range
          title="Drag to move the band"
          className="bg-chart-1 absolute h-full cursor-grab rounded-full before:absolute before:inset-x-0 before:-inset-y-2.5 active:cursor-grabbing"
          onPointerDown={grab}
          onPointerMove={slide}
        />
      </Slider.Track>
      {EDGES.map((label, edge) => (
        <Slider.Thumb
          key={label}
          aria-label={label}
          aria-valuetext={`${edge === 0 ? low : high}%`}
          className="border-chart-1 bg-surface relative block cursor-ew-resize rounded-full border-2 shadow-sm before:absolute before:-inset-2.5"
          style={{ width: HANDLE, height: HANDLE }}
        >
          {high - low < 100 && (
            <span
              className="after:bg-chart-1/60 absolute bottom-11.5 left-1/2 flex w-2.5 -translate-x-1/2 justify-center after:w-px"
              style={{ height: PLOT.height - PLOT.top - 26 }}
            />
          )}
        </Slider.Thumb>
      ))}
    </Slider.Root>
  );
}
