// The tail areas and critical values that intervals and tests need. The tests hold them to SciPy's values.
import jStat from 'jstat';

export const Z_95 = 1.96;

/** Student's t that leaves 2.5% in each tail. */
export function criticalT(degreesOfFreedom: number): number {
  return jStat.studentt.inv(0.975, degreesOfFreedom);
}

/** P(|T| ≥ |t|), taken from the tail itself, since 1 − cdf would round a small p to zero. */
export function twoSidedT(t: number, degreesOfFreedom: number): number {
  return jStat.ibeta(degreesOfFreedom / (degreesOfFreedom + t * t), degreesOfFreedom / 2, 0.5);
}

/** The chance that a fair coin splits at least as unevenly as this. */
export function twoSidedSign(heads: number, tails: number): number {
  if (Math.abs(heads - tails) <= 1) return 1;
  const tosses = heads + tails;
  const fewer = Math.min(heads, tails);
  // Summed term by term: the library's continued fraction stops before it converges for very many tosses.
  const ways = jStat.gammaln(tosses + 1) - jStat.gammaln(fewer + 1) - jStat.gammaln(tosses - fewer + 1);
  let term = Math.exp(ways - tosses * Math.LN2);
  let tail = 0;
  for (let count = fewer; count >= 0 && term > tail * Number.EPSILON; count--) {
    tail += term;
    term *= count / (tosses - count + 1);
  }
  return Math.min(1, 2 * tail);
}
