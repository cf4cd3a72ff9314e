'use client';

import { useState, type ReactNode } from 'react';
import { Input } from '../ui/input';

interface NumberBoxProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step: 1 | 'any';
  onCommit: (value: number) => void;
}

/** A number that counts once it is typed in full: on Enter, or on leaving the box. It is brought within its limits. */
export function NumberBox({ label, value, onCommit, ...limits }: NumberBoxProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  function commit(): void {
    setTyped(null);
    if (!typed) return;
    const number = limits.step === 1 ? Math.round(Number(typed)) : Number(typed);
    const within = Math.min(limits.max, Math.max(limits.min, number));
    if (within !== value) onCommit(within);
  }
  return (
    <Input
      {...limits}
      type="number"
      aria-label={label}
      value={typed ?? value}
      className="h-7 w-15 [appearance:textfield] px-2 text-right tabular-nums [&::-webkit-inner-spin-button]:appearance-none"
      onChange={(event) => setTyped(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === 'Enter' && commit()}
    />
  );
}
