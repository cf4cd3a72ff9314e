import type { HttpReply } from './transport';

const NUMBER = /^\d+(?:\.\d+)?$/;

function header(headers: HttpReply['headers'], name: string): string {
  return [headers[name]].flat()[0]?.trim() ?? '';
}

/** How long the provider asks to wait, or null. Gemini says so in the error's `words`, the others in a header. */
export function retryAfterMs(headers: HttpReply['headers'], words: string): number | null {
  const ms = header(headers, 'retry-after-ms');
  if (NUMBER.test(ms)) return Math.ceil(Number(ms));

  const after = header(headers, 'retry-after');
  if (NUMBER.test(after)) return Math.ceil(Number(after) * 1000);
  if (after.endsWith('GMT') && !Number.isNaN(Date.parse(after))) {
    // Measured on the server's clock where it tells the time, since ours may differ.
    return Math.max(0, Date.parse(after) - (Date.parse(header(headers, 'date')) || Date.now()));
  }

  const [, amount, unit] = /(?:"retryDelay":"|(?:retry|try again) in )(\d+(?:\.\d+)?)(ms|s)\b/i.exec(words) ?? [];
  return amount === undefined ? null : Math.ceil(Number(amount) * (unit === 'ms' ? 1 : 1000));
}
