import fc from 'fast-check';
import { expect, it } from 'vitest';
import { foldOf } from '@/components/transcript/fold-of';

it('folds between words', () => {
  const { head, tail } = foldOf('several '.repeat(500).trim() + ' more')!;
  expect(new Set(`${head} ${tail}`.trim().split(/\s+/))).toEqual(new Set(['several', 'more']));
});

it('leaves a short text alone', () => {
  expect(foldOf('one\ntwo\nthree')).toBeNull();
});

it('loses nothing, and splits no character', () => {
  const texts = fc.string({
    unit: fc.constantFrom('a', '😀', ' ', '\n', 'x'.repeat(50)),
    minLength: 2200,
    maxLength: 2400,
  });
  const whole = fc.property(texts, (text) => {
    const { head, hidden, tail } = foldOf(text)!;
    expect(head + hidden + tail).toBe(text);
    expect([head, tail].filter((part) => /\p{Surrogate}/u.test(part))).toEqual([]);
  });
  fc.assert(whole, { seed: 1, numRuns: 50 });
});
