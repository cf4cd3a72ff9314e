// The expected values are SciPy 1.17.1's: t.ppf(0.975, df), 2 * t.sf(t, df) and binomtest(a, a + b).pvalue.
import { expect, test } from 'vitest';
import { criticalT, twoSidedSign, twoSidedT } from '@/lib/stats/distributions';

test.each([
  [1, 12.706204736174694],
  [2, 4.302652729749462],
  [9, 2.262157162798205],
  [49, 2.0095752371292392],
  [189, 1.9725950790996682],
  [1318, 1.9617655127673146],
  [99999, 1.9599877077718442],
  [999999, 1.9599663568164791],
])('the critical t at %d degrees of freedom', (degrees, expected) => {
  expect(criticalT(degrees) / expected).toBeCloseTo(1, 6);
});

test.each([
  [0, 5, 1],
  [0.5, 1, 0.7048327646991335],
  [3.25, 9, 0.009997369084021572],
  [-2, 20, 0.05926553544657044],
  [0.01, 1318, 0.9920228007408042],
  [3, 1318, 0.0027504849838720456],
  [12, 1318, 1.4661157851631878e-31],
  [1.7, 99999, 0.08913403527976049],
  [1.96, 99999, 0.049998563222030994],
  [6, 999999, 1.9738498130290576e-9],
])('the p of t = %d at %d degrees of freedom', (t, degrees, expected) => {
  expect(twoSidedT(t, degrees) / expected).toBeCloseTo(1, 5);
});

test.each([
  [0, 0, 1],
  [9, 2, 0.0654296875],
  [0, 6, 0.03125],
  [209, 152, 0.003150656880360618],
  [499, 43, 1.6569333623969997e-99],
  [50100, 49900, 0.5291572940801981],
  [50500, 49500, 0.0015823598788515154],
  [500010, 499990, 0.9848411066730254],
])('the exact p of %d heads against %d tails', (heads, tails, expected) => {
  expect(twoSidedSign(heads, tails) / expected).toBeCloseTo(1, 7);
});
