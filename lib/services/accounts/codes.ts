// Tokens and link codes are random enough that a fast hash is safe. Only the hash is stored.
import { createHash } from 'node:crypto';
import { customAlphabet } from 'nanoid';

/** 238 bits. Letters and digits only, so that a double click selects it whole. */
export const newCode: () => string = customAlphabet(
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz',
  40,
);

export function hashCode(code: string): string {
  return createHash('sha256').update(code).digest('hex');
}

export function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * 86_400_000);
}
