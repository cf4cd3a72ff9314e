// The key and the price of a model that a command's flags name.
import { HubError } from '@/lib/core/errors';
import type { Price } from '@/lib/core/model';

/** Keys are only ever read from a variable: an argument would stay in the shell's history and show in the process list. */
export function keyFromVariable(name: string): string {
  const key = process.env[name]?.trim();
  if (key) return key;
  // What was given may be the key itself, so only a conventional variable name is repeated.
  const subject = /^[A-Z_][A-Z0-9_]{0,63}$/.test(name) ? `The variable ${name}` : 'That variable';
  throw new HubError(
    'invalid_request',
    `${subject} is not set. --api-key-env takes the name of a variable that holds the key, not the key itself.`,
  );
}

/** Undefined where no variable is named. */
export function keyOf(variable: string | undefined): string | undefined {
  return variable === undefined ? undefined : keyFromVariable(variable);
}

export function priceOf(input?: number, output?: number, cachedInput?: number, cacheWrite?: number): Price | undefined {
  if (input !== undefined && output !== undefined) return { input, output, cachedInput, cacheWrite };
  if ((input ?? output ?? cachedInput ?? cacheWrite) === undefined) return undefined;
  throw new HubError('invalid_request', 'A price needs both an input price and an output price.');
}
