// Fields that the operations of several areas have.
import { z } from 'zod';

/** `missing` is the message for an empty one. */
export function oneLine(length: number, missing?: string): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, missing)
    .max(length)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'It may not hold control characters.');
}

export const versionQuery = z.object({
  version: z.string().max(200).optional().describe('A version or a digest. Default: the latest version.'),
});

export const budgetSchema = z.number().positive().max(1e9);
