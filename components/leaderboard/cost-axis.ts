export interface CostAxis {
  scale: 'log' | 'linear';
  ticks: number[];
  domain: [number, number];
}

function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** Logarithmic when the costs span more than a factor of ten, unless one is free, which a log scale cannot place. */
export function costAxis(costs: number[]): CostAxis {
  const least = Math.min(...costs);
  const most = Math.max(...costs) || 0.01;
  if (least > 0 && most / least > 10) {
    const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const domain: [number, number] = [least / 1.5, most * 1.5];
    const ticks = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index))
      .flatMap((power) => (most / least > 1000 ? [1] : [1, 2, 5]).map((digit) => rounded(digit * power)))
      .filter((tick) => tick >= domain[0] && tick <= domain[1]);
    return { scale: 'log', ticks, domain };
  }
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 5].find((digit) => digit * power * 5 >= most) ?? 10);
  const steps = Math.floor(rounded(most / step)) + 1;
  const ticks = Array.from({ length: steps + 1 }, (_, index) => rounded(index * step));
  return { scale: 'linear', ticks, domain: [0, rounded(steps * step)] };
}
