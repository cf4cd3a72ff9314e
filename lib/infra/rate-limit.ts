// Limits that count failures only, so that people who get it right are never slowed. Counts are per process.
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { shared } from './shared';

export interface FailureLimit {
  /** Seconds until the key may try again; 0 when it may now. */
  waitSeconds(key: string): Promise<number>;
  fail(key: string): Promise<void>;
  forget(key: string): Promise<void>;
}

export function failureLimit(name: string, { failures, seconds }: { failures: number; seconds: number }): FailureLimit {
  const limiter = shared(`limit.${name}`, () => new RateLimiterMemory({ points: failures, duration: seconds }));
  return {
    async waitSeconds(key) {
      const state = await limiter().get(key);
      return state && state.consumedPoints >= failures ? Math.max(0, Math.ceil(state.msBeforeNext / 1000)) : 0;
    },
    async fail(key) {
      await limiter().penalty(key);
    },
    async forget(key) {
      await limiter().delete(key);
    },
  };
}
