// Figures as pages and the CLI print them. What is unknown is never printed as zero.

export function formatCount(value: number): string {
  return value.toLocaleString('en-US');
}

/** "1 task", "1,319 tasks". */
export function plural(value: number, noun: string, many = `${noun}s`): string {
  return `${formatCount(value)} ${value === 1 ? noun : many}`;
}

/** Of one task: "8", or "3–32". */
export function formatTrials({ min, max }: { min: number; max: number }): string {
  return min === max ? formatCount(max) : `${formatCount(min)}–${formatCount(max)}`;
}

/** Rounding never turns a near miss into 100% or a rare pass into 0%. */
export function formatPercent(share: number | null): string {
  if (share === null) return '–';
  const text = (share * 100).toFixed(1);
  if (text === '100.0' && share < 1 - 1e-9) return '>99.9%';
  if (text === '0.0' && share > 1e-9) return '<0.1%';
  return `${text}%`;
}

export function formatInterval(range: readonly [number, number] | null): string {
  return range ? `${(range[0] * 100).toFixed(1)}–${(range[1] * 100).toFixed(1)}%` : '–';
}

// Making a formatter takes far longer than using one.
let dollars: Intl.NumberFormat | undefined;
let smallDollars: Intl.NumberFormat | undefined;

export function formatUsd(amount: number | null): string {
  if (amount === null) return 'unknown';
  dollars ??= new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
  smallDollars ??= new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });
  return (amount > 0 && amount < 0.1 ? smallDollars : dollars).format(amount);
}

/** Up to four digits, but never rounded to a 0 or a 1 that it is not. */
export function formatReward(value: number): string {
  const rounded = Number(value.toPrecision(4));
  return String(rounded === 1 && value !== 1 ? value : rounded);
}

export function formatSeconds(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toLocaleString('en-US', { maximumFractionDigits: 1 })} ${units[power]}`;
}

/** A difference of two shares, in percentage points and with its sign. */
export function formatPoints(difference: number): string {
  const text = Math.abs(difference * 100).toFixed(1);
  return `${difference < 0 ? '−' : difference > 0 ? '+' : ''}${text}`;
}
