import fc from 'fast-check';
import { expect, test } from 'vitest';
import { costAxis } from '@/components/leaderboard/cost-axis';
import { modelHref } from '@/components/leaderboard/links';

test("a model's link keeps the slashes of its name, unless a browser would fold them", () => {
  expect(modelHref('Qwen/Qwen3 8B:q4?')).toBe('/models/Qwen/Qwen3%208B%3Aq4%3F');
  expect(modelHref('../weights//x.gguf')).toBe('/models/-?name=..%2Fweights%2F%2Fx.gguf');
});

test('the cost axis is logarithmic for a wide range, but not when a setup is free', () => {
  expect(costAxis([0.001, 0.5]).scale).toBe('log');
  expect(costAxis([0, 0.001, 0.5]).scale).toBe('linear');
  expect(costAxis([0.02, 0.07]).ticks).toEqual([0, 0.02, 0.04, 0.06, 0.08]);
});

test('the cost axis holds every cost, and has ticks to read it by', () => {
  const cost = fc.oneof(fc.constant(0), fc.double({ min: 1e-7, max: 1e4, noNaN: true }));
  const holds = fc.property(fc.array(cost, { minLength: 1 }), (costs) => {
    const { domain, ticks } = costAxis(costs);
    expect(domain[0]).toBeLessThanOrEqual(Math.min(...costs));
    expect(domain[1]).toBeGreaterThan(Math.max(...costs));
    expect(new Set(ticks).size).toBeGreaterThanOrEqual(3);
  });
  fc.assert(holds, { seed: 1 });
});
