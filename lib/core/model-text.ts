import { plural } from './format';
import type { Price, RateLimit } from './model';

/** A price is shown as it was entered: $0.125 is not $0.13. */
function dollars(amount: number): string {
  return amount.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 6 });
}

export function formatRateLimit(limit: RateLimit | null): string {
  const rates = [
    limit?.requestsPerMinute && plural(limit.requestsPerMinute, 'request'),
    limit?.tokensPerMinute && plural(limit.tokensPerMinute, 'token'),
  ].filter(Boolean);
  return rates.length > 0 ? `${rates.join(' and ')} a minute` : 'none';
}

/** Per million tokens. */
export function formatPrice(price: Price | null): string {
  if (!price) return 'unknown';
  const cached = price.cachedInput === undefined ? '' : `, ${dollars(price.cachedInput)} cached`;
  const written = price.cacheWrite === undefined ? '' : `, ${dollars(price.cacheWrite)} cache write`;
  return `${dollars(price.input)} in, ${dollars(price.output)} out${cached}${written}`;
}
